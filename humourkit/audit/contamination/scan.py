"""A whole scan: choose the rows and the shards, share out the work, and add up what comes back."""

import logging
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from functools import partial
from pathlib import Path

import numpy as np

from humourkit.arrays import cores
from humourkit.audit.contamination.result import Contamination, FoundRow, Unread
from humourkit.audit.contamination.scanner import Search
from humourkit.audit.contamination.spool import Spool
from humourkit.audit.contamination.state import ScanState
from humourkit.audit.contamination.workers import on_this_machine
from humourkit.corpora import Corpora, Row, Selection, as_selection, fingerprint_of
from humourkit.corpora.storage import cache_folder
from humourkit.corpora.streaming import DumpOptions, Piece, pieces_of
from humourkit.corpora.streaming.batches import MOST_NAMED
from humourkit.defaults import NEAR_THRESHOLD
from humourkit.errors import InputError
from humourkit.guards.paths import Files
from humourkit.guards.quotations import CJK_RULES, OTHER_RULES
from humourkit.guards.setups import long_enough
from humourkit.progress import progress_bar
from humourkit.signature import digest, sign
from humourkit.text import letters_of, normaliser_name

Dump = Iterable[Path | str] | Path | str
TOO_SHORT = f"under {CJK_RULES.buried} Chinese characters or {OTHER_RULES.buried} letters"
# Past these, a worker's index would outgrow its gigabyte.
MOST_ROWS, MOST_LETTERS = 250_000, 25_000_000
_MOST_SHARDS, _LEAST_THRESHOLD = 2_000_000, 0.7


def find_contamination(
    corpus: Corpora,
    dump: Dump,
    threshold: float = NEAR_THRESHOLD,
    *,
    options: DumpOptions | None = None,
    workers: int | None = None,
    ray: str | None = None,
    state: Path | None = None,
    keep_state: bool = False,
    progress: bool = False,
) -> Contamination:
    """Find the rows of a corpus that occur inside the documents of a dump, word for word or edited.

    A scan that was stopped resumes when it is run again, if its rows, options and shards are the same.

    Args:
        corpus: A name, a path, a `Corpus`, a DataFrame, or a list of those.
        dump: Files, folders or patterns, of JSON Lines, Parquet or text.
        threshold: The least similarity between a row and a stretch of a document, from 0.7 to 1.
        options: Which fields hold a document, and the files' encoding.
        workers: The most processes to use. By default, one for each core.
        ray: The address of a running Ray cluster to scan on.
        state: The folder for what resuming needs. By default, `scans` in humourkit's cache.
        keep_state: Keep that even after all was read, until the result's `forget` is called.
        progress: Show a bar on standard error.

    >>> from humourkit.corpora import load
    >>> _ = Path("page.txt").write_text(f"Heard today: {load('demo/test').texts[0]} Ha!", "utf-8")
    >>> next(find_contamination("demo/test", "page.txt").hits()).start
    13
    """
    if not _LEAST_THRESHOLD <= threshold <= 1:
        raise InputError(f"A scan's threshold must be from {_LEAST_THRESHOLD} to 1. Got {threshold:g}.")
    if workers is not None and workers < 1:
        raise InputError(f"A scan needs at least one worker. Got {workers}.")
    selection, options, files = as_selection(corpus), options or DumpOptions(), shards_of(dump)
    sought, too_short = _sought(selection)
    search = Search(tuple(sought), tuple(rows[0].text for rows in sought.values()), threshold, options)
    pieces = [piece for path in files.found for piece in pieces_of(path, options)]
    method = partial(
        sign,
        corpus=fingerprint_of(selection.parts),
        normaliser=normaliser_name(),
        threshold=threshold,
        fields="+".join(options.fields),
        encoding=None if options.is_utf8 else options.encoding,
    )
    # The fingerprint is short, so the state goes by the rows themselves.
    kept = ScanState(state or cache_folder() / "scans", method() + repr(search))
    spool, resumed = _scanned(search, pieces, kept, workers, ray, progress)

    tallies = [spool.tally(at) for at in range(len(pieces))]
    unread, documents = tuple(_unread(spool, files.found)), sum(tally.documents for tally in tallies)
    if not unread and not (documents and any(piece.size for piece in pieces)):
        raise InputError("The dump holds no document, so nothing was checked.")
    order = {part.name: at for at, part in enumerate(selection.parts)}
    found = list(_found_rows(spool, files.found, list(sought.values())))
    found.sort(key=lambda each: (order.get(each.row.part, 0), each.row.number))
    if not unread and not keep_state:
        kept.forget(pieces)
    # Times differ between copies of one dump, so a shard is signed by its size and by what was met in it.
    met = [
        (piece.stop, t.documents, t.lines, t.characters, t.unread)
        for piece, t in zip(pieces, tallies, strict=True)
    ]
    hits = [digest(hits.tobytes().hex()) for _, hits in spool.hits()]
    return Contamination(
        rows=sum(map(len, selection.parts)),
        found=len(found),
        documents=documents,
        files=len(files.found),
        bytes=sum(piece.stop - piece.start for piece in pieces),
        hit_count=sum(each.documents for each in found),
        complete=not unread,
        clean=not unread and not found,
        unread_lines=sum(tally.unread for tally in tallies),
        unread_files=len({each.file for each in unread if each.line is None}),
        unread=unread,
        found_rows=tuple(found),
        too_short=too_short,
        skipped=tuple(dict.fromkeys(files.unchecked)),
        resumed_bytes=resumed,
        threshold=threshold,
        missing=selection.missing,
        notes=(*selection.notes, *_own_files(selection, files.found)),
        signature=method(dump=digest(repr((met, hits, len(unread))))[:12]),
        parts=selection.parts,
        shards=tuple(files.found),
        forget=partial(kept.forget, pieces),
        _spool=spool,
        _rows_of=list(sought.values()),
    )


def shards_of(dump: Dump) -> Files:
    """Return the files that a dump's paths, folders and patterns stand for."""
    paths = [dump] if isinstance(dump, Path | str) else list(dump)
    if not paths:
        raise InputError("Name the dump's files, as in --in 'dump/*.jsonl.gz'.")
    return Files(paths, "file of a dump at", _MOST_SHARDS)


def _sought(selection: Selection) -> tuple[dict[str, list[Row]], tuple[Row, ...]]:
    """The rows of each normalised text, and the rows that are too short to judge."""
    sought, too_short = dict[str, list[Row]](), list[Row]()
    for part in selection.parts:
        letters = letters_of(part.texts)
        for at, (text, judged) in enumerate(zip(letters, long_enough(letters), strict=True)):
            (sought.setdefault(text, []) if judged else too_short).append(part.row(at))
    if not sought:
        raise InputError(f"Every row is too short to judge, being {TOO_SHORT}.")
    if len(sought) > MOST_ROWS or sum(map(len, sought)) > MOST_LETTERS:
        raise InputError(
            f"The corpus is over the limit of {MOST_ROWS:,} distinct rows or {MOST_LETTERS:,} letters for "
            "one scan. Scan for a part of it at a time."
        )
    return sought, tuple(too_short)


def _scanned(
    search: Search,
    pieces: Sequence[Piece],
    kept: ScanState,
    workers: int | None,
    ray: str | None,
    shown: bool,
) -> tuple[Spool, int]:
    """Every piece's outcome, and how many bytes of them an earlier run had done."""
    spool, left = Spool(pieces), []
    for at, piece in enumerate(pieces):
        if earlier := kept.load(piece):
            spool.add(at, earlier)
        else:
            left.append(at)
    waiting = [pieces[at] for at in left]
    total, remaining = (sum(piece.stop - piece.start for piece in some) for some in (pieces, waiting))
    if remaining < total:
        share = (total - remaining) * 100 // total
        logging.getLogger("humourkit").info("Resuming: an earlier run scanned %d%% of this dump.", share)
    if waiting:
        with progress_bar("Scanning", remaining, "B", shown=shown) as bar:
            if ray is None:
                outcomes = on_this_machine(search, waiting, workers or cores(), bar.update)
            else:
                from humourkit.audit.contamination.cluster import on_ray

                outcomes = on_ray(search, waiting, ray, workers, bar.update)
            with closing(outcomes):
                for at, scanned in outcomes:
                    kept.save(waiting[at], scanned)
                    spool.add(left[at], scanned)
    return spool, total - remaining


def _unread(spool: Spool, shards: Sequence[Path]) -> Iterator[Unread]:
    for path, indices in zip(shards, spool.shards(), strict=True):
        tallies, first, lines = list(map(spool.tally, indices)), 1, list[Unread]()
        for tally in tallies:
            lines += (Unread(str(path), first + line, reason) for line, reason in sorted(tally.named))
            first += tally.lines
        yield from lines[:MOST_NAMED]
        failures = dict.fromkeys(tally.failure for tally in tallies)
        yield from (Unread(str(path), None, reason) for reason in failures if reason)


def _found_rows(spool: Spool, shards: Sequence[Path], rows_of: Sequence[Sequence[Row]]) -> Iterator[FoundRow]:
    documents, highest, closest = np.zeros(len(rows_of), np.int64), np.zeros(len(rows_of)), {}
    for shard, hits in spool.hits():
        np.add.at(documents, hits["text"], 1)
        closer = hits[hits["similarity"] > highest[hits["text"]]]
        closer = closer[np.argsort(-closer["similarity"], kind="stable")]
        for document, text, start, end, score in closer[
            np.unique(closer["text"], return_index=True)[1]
        ].tolist():
            closest[text], highest[text] = (str(shards[shard]), document, start, end, score), score
    for text, place in closest.items():
        yield from (FoundRow(row, *place, int(documents[text])) for row in rows_of[text])


def _own_files(selection: Selection, shards: Sequence[Path]) -> Iterator[str]:
    own = {file.name: file.resolve() for file in selection.files}
    for shard in shards:
        if shard.name in own and shard.resolve() == own[shard.name]:
            yield f"{shard} is the corpus's own file, and was scanned as part of the dump."
