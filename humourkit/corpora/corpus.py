"""A corpus, which is texts with labels of one kind, and ways to pool its parts and draw from them."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import accumulate, chain, repeat
from pathlib import Path, PurePath
from typing import TYPE_CHECKING, Any, Generic, NamedTuple, TypeVar, cast

from humourkit.corpora.kinds import LabelKind, misuse
from humourkit.corpora.table import Skipped, Table, as_text, unique_names
from humourkit.errors import InputError, LabelKindError
from humourkit.signature import digest
from humourkit.text import normalise_all

if TYPE_CHECKING:
    import pandas

Kind = TypeVar("Kind", bound=LabelKind)
Kind_co = TypeVar("Kind_co", bound=LabelKind, covariant=True)


@dataclass(frozen=True)
class Source:
    """Who made a public corpus, and on what terms."""

    title: str
    citation: str
    licence: str
    repository: str | None = None
    commit: str | None = None
    synthetic: bool = False
    copies_by_design: str | None = None
    """Why near-copies in this corpus are meant to differ in label."""


@dataclass(frozen=True)
class Row:
    """One text with its label, and the name of the `part` that it is in."""

    part: str
    number: int
    """The row's place in its part, from 1. Unlike an id, it never repeats."""
    id: str
    text: str
    label: str | None

    @property
    def name(self) -> str:
        """How messages refer to the row, as in `demo/test#17`."""
        return f"{self.part}#{self.id}"


@dataclass(frozen=True, eq=False, repr=False)
class Corpus(Generic[Kind_co]):
    """Texts with labels of one `kind`. Get one from `load` or `from_frame`.

    Attributes:
        texts, labels, ids: One of each for every row. A label of None is missing, and is never a class.
        table: Every column, as it was read.
        task: The name that this part shares with the other splits of its data set.
        split: Which split of that task it is, such as `train`.
        judges: For each row, the grades that its judges gave.
        source: Who made it, if it is a public corpus.
        files: The files that it was read from.
        notes: What reading it skipped or assumed.
        splits: The parts that were pooled to make it.
        text_columns, label_column, id_column: The columns of `table` that were read for each role.
        skipped: What its file holds besides these rows.
    """

    name: str
    kind: Kind_co
    texts: tuple[str, ...]
    labels: tuple[str | None, ...]
    ids: tuple[str, ...]
    table: Table
    task: str
    split: str | None = None
    judges: tuple[tuple[float, ...], ...] | None = None
    source: Source | None = None
    files: tuple[Path, ...] = ()
    notes: tuple[str, ...] = ()
    splits: tuple["Corpus[Any]", ...] = ()
    text_columns: tuple[str, ...] = ()
    label_column: str | None = None
    id_column: str | None = None
    skipped: tuple[Skipped, ...] = ()

    def __len__(self) -> int:
        return len(self.texts)

    def __repr__(self) -> str:
        return f"<Corpus {self.name}: {len(self):,} rows, {self.kind.name} labels>"

    @property
    def label_scale(self) -> tuple[str, str]:
        """The task and the kind's name. Two parts' labels may be compared only if both are the same."""
        return self.task, self.kind.name

    @property
    def copies_by_design(self) -> str | None:
        """Why near-copies in this corpus are meant to differ in label, or None if they are not."""
        return self.source.copies_by_design if self.source else None

    def row(self, index: int) -> Row:
        """Return the row at `index`, counted from 0, under the name of the part that it came from."""
        if self.splits:
            at = bisect_right(self._starts, index) - 1
            return self.splits[at].row(index - self._starts[at])
        return Row(self.name, index + 1, self.ids[index], self.texts[index], self.labels[index])

    @cached_property
    def _starts(self) -> list[int]:
        return list(accumulate(map(len, self.splits[:-1]), initial=0))

    @cached_property
    def normalised(self) -> Sequence[str]:
        """Each text in the form in which texts are compared."""
        if self.splits:
            return [text for split in self.splits for text in split.normalised]
        return normalise_all(self.texts)

    @cached_property
    def fingerprint(self) -> str:
        """A short hash that changes with any text or label, and not with the file's format."""
        return digest("\x1f".join(chain(self.texts, (label or "" for label in self.labels))))[:12]

    def require(self, kind: type[Kind]) -> "Corpus[Kind]":
        """Return this corpus, typed as having `kind` labels. Raises LabelKindError if it has another."""
        if not isinstance(self.kind, kind):
            raise LabelKindError(misuse(self.name, self.kind, kind))
        return cast("Corpus[Kind]", self)

    def take(self, rows: Sequence[int], name: str, split: str | None = None) -> "Corpus[Kind_co]":
        """Return the `rows` at these places as a part of the same task, with its own `name` and `split`."""
        return replace(
            self,
            name=name,
            split=split,
            texts=tuple(self.texts[row] for row in rows),
            labels=tuple(self.labels[row] for row in rows),
            ids=tuple(self.ids[row] for row in rows),
            table=self.table.take(rows),
            judges=self.judges and tuple(self.judges[row] for row in rows),
            splits=(),
        )

    def to_pandas(self) -> "pandas.DataFrame":
        """Return a DataFrame with the source's own columns, and `text` and `label` whatever it called them.

        A source's own `text` or `label` that is not the one that was read becomes `source_text` or
        `source_label`. Without labels, `label` is empty.

        >>> import pandas
        >>> from humourkit.corpora import from_frame
        >>> from_frame(pandas.DataFrame({"joke": ["One."], "grade": [5]})).to_pandas()
           joke  grade  text label
        0  One.      5  One.     5
        """
        return self._with_text_and_label().to_pandas()

    def to_dataset(self) -> Any:
        """Return a `datasets.Dataset` with the columns that `to_pandas` gives."""
        import datasets

        return datasets.Dataset(self._with_text_and_label().to_arrow())

    def _with_text_and_label(self) -> Table:
        columns = dict(self.table.columns)
        roles = ("text", self.texts, self.text_columns), ("label", self.labels, (self.label_column,))
        for name, values, read_from in roles:
            if name not in columns:
                columns[name] = values
            elif read_from != (name,) and list(map(as_text, columns[name])) != list(map(as_text, values)):
                displaced = unique_names([*columns, f"source_{name}"])[-1]
                columns |= {name: values, displaced: columns[name]}
        return Table(columns, index=self.table.index)


def pool(parts: Sequence[Corpus[Kind]], *, merge: bool = False) -> Corpus[Kind]:
    """Return one corpus with the rows of all the `parts`, whose table names them in `source_part`.

    Parts whose labels mean different things raise LabelKindError. `merge` makes the table fit to be
    written out: a role whose column the parts name differently becomes one `text`, `label` or `id`,
    and ids that two parts share gain their part's name, while `source_id` keeps each as it was.
    """
    if not parts:
        raise InputError("There is nothing to pool.")
    first, *others = parts
    for other in others:
        if other.kind != first.kind:
            raise LabelKindError(
                f"{first.name} and {other.name} cannot be pooled: the labels of one record "
                f"{first.kind.explain()}, and of the other {other.kind.explain()}. Name one of them."
            )
    if not others:
        return first
    # Files that are splits of one task have only a pattern in common, which makes a poor name.
    named = "*" not in first.task and all(part.task == first.task for part in others)
    name = first.task if named else " + ".join(part.name for part in parts)
    judged = any(part.judges for part in parts)
    corpus = Corpus(
        name=name,
        kind=first.kind,
        texts=tuple(chain.from_iterable(part.texts for part in parts)),
        labels=tuple(chain.from_iterable(part.labels for part in parts)),
        ids=tuple(chain.from_iterable(part.ids for part in parts)),
        table=Table.stacked([part.table for part in parts]),
        task=name,
        judges=tuple(chain.from_iterable(p.judges or [()] * len(p) for p in parts)) if judged else None,
        source=first.source if all(part.source == first.source for part in others) else None,
        files=tuple(chain.from_iterable(part.files for part in parts)),
        splits=tuple(parts),
        text_columns=first.text_columns if len({part.text_columns for part in parts}) == 1 else (),
        label_column=first.label_column if len({part.label_column for part in parts}) == 1 else None,
    )
    corpus = _merged(corpus) if merge else corpus
    names = [part.name for part in parts for _ in part.texts]
    return replace(corpus, table=corpus.table.with_columns({"source_part": names}))


def _merged(pooled: Corpus[Kind]) -> Corpus[Kind]:
    """The pooled corpus with unique ids, and a table with one column for each role."""
    parts, ids = pooled.splits, pooled.ids
    uses = Counter(name for part in parts for name in set(part.ids))
    if any(part.id_column for part in parts) and max(uses.values()) > 1:
        prefixes = unique_names(PurePath(part.name).stem for part in parts)
        ids = tuple(f"{to}-{name}" for to, part in zip(prefixes, parts, strict=True) for name in part.ids)
    sources = [{"id": (p.id_column,), "text": p.text_columns, "label": (p.label_column,)} for p in parts]
    columns = {
        role: values
        for role, values in {"id": ids, "text": pooled.texts, "label": pooled.labels}.items()
        if len({source[role] for source in sources}) > 1 or (role == "id" and ids != pooled.ids)
    }
    # Columns that were joined into the text stay, since joining them cannot be undone.
    moved = [{source[role] for role in columns} for source in sources]
    kept = {}
    for name, cells in pooled.table.columns.items():
        stays = [name in p.table.columns and (name,) not in m for p, m in zip(parts, moved, strict=True)]
        if any(stays):
            by_row = chain.from_iterable(map(repeat, stays, map(len, parts)))
            kept[name] = [cell if stay else None for cell, stay in zip(cells, by_row, strict=True)]
    table = replace(pooled.table, columns=columns).with_columns(kept)
    table = table.with_columns({"source_id": pooled.ids} if ids != pooled.ids else {})
    return replace(pooled, ids=ids, table=table)


def tasks_of(parts: Iterable[Corpus[LabelKind]]) -> list[list[Corpus[LabelKind]]]:
    """Return the parts in groups, each of which holds the splits of one task and so may be pooled."""
    tasks: dict[tuple[str, str], list[Corpus[LabelKind]]] = {}
    for part in parts:
        tasks.setdefault(part.label_scale, []).append(part)
    return list(tasks.values())


def fingerprint_of(parts: Sequence[Corpus[LabelKind]]) -> str:
    """Return one short hash of all the parts' texts and labels."""
    return joint_fingerprint([part.fingerprint for part in parts])


def joint_fingerprint(fingerprints: Sequence[str]) -> str:
    """Return one fingerprint for several. A single one stays as it is."""
    return fingerprints[0] if len(fingerprints) == 1 else digest(" ".join(fingerprints))[:12]


class Place(NamedTuple):
    """The index of a part among several, and of a row within it."""

    part: int
    row: int


def drawing_order(parts: Sequence[Corpus[LabelKind]], seed: int) -> list[Place]:
    """Return the rows that have text, shuffled by hash so that a longer corpus keeps the earlier order."""
    seen: Counter[str] = Counter()
    lots = []
    for at, part in enumerate(parts):
        for row, text in enumerate(part.texts):
            if text.strip():
                seen[text] += 1
                lots.append((digest(f"{seed} {seen[text]} {text}"), Place(at, row)))
    return [place for _, place in sorted(lots)]


def drawn_rows(parts: Sequence[Corpus[LabelKind]], limit: int, seed: int) -> list[list[int]]:
    """Return, for each part, the indices of its rows among the first `limit` in the drawing order."""
    drawn = drawing_order(parts, seed)[:limit]
    return [sorted(place.row for place in drawn if place.part == at) for at in range(len(parts))]
