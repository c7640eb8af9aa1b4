"""What a scan of a dump found, and the files that can be written from it."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import field
from pathlib import Path

from humourkit.audit.contamination.spool import Spool
from humourkit.corpora import Corpus, LabelKind, Missing, Row, pool
from humourkit.corpora.table import counted
from humourkit.corpora.writer import check_output, write_rows, write_table
from humourkit.errors import InputError
from humourkit.guards.paths import Unchecked
from humourkit.results import result

_HIT_COLUMNS = ("row", "part", "id", "file", "document", "start", "end", "similarity", "text")
_AT_ONCE = 1 << 14


@result
class Hit:
    """A `row`, and its closest copy in one document of a `file`."""

    row: Row
    file: str
    document: int
    """Its line in JSON Lines or its row in Parquet, from 1. A text file is one document."""
    start: int
    end: int
    """The copy is `text[start:end]`, in the characters of the document as it was before normalising."""
    similarity: float


@result
class FoundRow(Hit):
    """A row that was found: its closest copy in the whole dump, and how many `documents` hold one."""

    documents: int


@result
class Unread:
    """What could not be read: a `line` or Parquet row of a `file`, from 1, or with None the file itself."""

    file: str
    line: int | None
    reason: str


@result
class Contamination:
    """Which of a corpus's `rows` are in a dump: `found` of them, in the `documents` that were scanned."""

    rows: int
    found: int
    documents: int
    files: int
    bytes: int
    hit_count: int
    """How many `hits()` there are: one for each row and each document that holds it."""
    complete: bool
    """Whether all of the dump was read."""
    clean: bool
    """Whether all of the dump was read, and no row was found."""
    unread_lines: int
    unread_files: int
    """The files that could not be read to their end."""
    unread: tuple[Unread, ...]
    """Each of those files, and the first 20 unreadable lines of each file."""
    found_rows: tuple[FoundRow, ...]
    too_short: tuple[Row, ...]
    """The rows that were not sought, because so few words meet by chance."""
    skipped: tuple[Unchecked, ...]
    resumed_bytes: int
    """How much of the dump an earlier run had scanned."""
    threshold: float
    missing: tuple[Missing, ...]
    notes: tuple[str, ...]
    signature: str
    parts: tuple[Corpus[LabelKind], ...] = field(repr=False, compare=False)
    shards: tuple[Path, ...] = field(repr=False, compare=False)
    forget: Callable[[], None] = field(repr=False, compare=False)
    """Deletes what was kept for resuming this scan."""
    _spool: Spool = field(repr=False, compare=False)
    _rows_of: Sequence[Sequence[Row]] = field(repr=False, compare=False)

    def hits(self) -> Iterator[Hit]:
        """Yield every hit, by file and then by document."""
        for shard, hits in self._spool.hits():
            file = str(self.shards[shard])
            for at in range(0, len(hits), _AT_ONCE):
                for document, text, *place in hits[at : at + _AT_ONCE].tolist():
                    yield from (Hit(row, file, document, *place) for row in self._rows_of[text])

    def write_hits(self, out: Path | str, *, overwrite: bool = False) -> list[str]:
        """Write `hits()` in the format that the name ends with. Returns notes."""
        check_output(Path(out), inputs=self._inputs, overwrite=overwrite)
        rows = (
            (
                h.row.number,
                h.row.part,
                h.row.id,
                h.file,
                h.document,
                h.start,
                h.end,
                round(h.similarity, 6),
                h.row.text,
            )
            for h in self.hits()
        )
        return write_rows(_HIT_COLUMNS, rows, Path(out))

    def not_found(self, *, allow_unread: bool = False) -> Corpus[LabelKind]:
        """Return the rows that were not found, with those too short to judge.

        If some of the dump was not read, that is an InputError unless `allow_unread` is set.
        """
        if not self.complete and not allow_unread:
            raise InputError(
                "Some of the dump could not be read, so no row is known to be clean, and none was written. "
                "Mend it or pass --allow-unread. What was read will not be scanned again."
            )
        corpus, found = (
            pool(self.parts, merge=True),
            {(each.row.part, each.row.number) for each in self.found_rows},
        )
        rows = (part.row(at) for part in self.parts for at in range(len(part)))
        return corpus.take(
            [at for at, row in enumerate(rows) if (row.part, row.number) not in found], corpus.name
        )

    def write_clean(
        self, out: Path | str, *, overwrite: bool = False, allow_unread: bool = False
    ) -> list[str]:
        """Write the rows of `not_found`, with all their columns. Returns notes."""
        kept = self.not_found(allow_unread=allow_unread)
        notes = write_table(kept.table, out, inputs=self._inputs, overwrite=overwrite)
        unjudged = f"{out} keeps the {counted(len(self.too_short), 'row')} too short to judge."
        return notes + [unjudged] * bool(self.too_short)

    @property
    def _inputs(self) -> list[Path]:
        return [*(file for part in self.parts for file in part.files), *self.shards]
