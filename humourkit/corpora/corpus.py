"""Texts with labels of one kind."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import accumulate, chain
from pathlib import Path
from typing import TYPE_CHECKING, Any, Generic, NamedTuple, TypeVar, cast

from humourkit.corpora.kinds import LabelKind, misuse
from humourkit.corpora.table import Skipped, Table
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
    part: str
    number: int
    """The row's place in its part, from 1. Unlike an id, it never repeats."""
    id: str
    text: str
    label: str | None

    @property
    def name(self) -> str:
        return f"{self.part}#{self.id}"


@dataclass(frozen=True, eq=False, repr=False)
class Corpus(Generic[Kind_co]):
    name: str
    kind: Kind_co
    texts: tuple[str, ...]
    labels: tuple[str | None, ...]
    """None is a missing label, never a class."""
    ids: tuple[str, ...]
    table: Table
    """Every column, as read."""
    task: str
    """Parts with one task are splits of one data set."""
    split: str | None = None
    judges: tuple[tuple[float, ...], ...] | None = None
    source: Source | None = None
    files: tuple[Path, ...] = ()
    notes: tuple[str, ...] = ()
    splits: tuple["Corpus[Any]", ...] = field(default=())
    """The parts that were pooled to make this corpus."""
    text_columns: tuple[str, ...] = ()
    """The columns of `table` that the texts were read from."""
    label_column: str | None = None
    id_column: str | None = None
    skipped: tuple[Skipped, ...] = ()
    """What its file holds besides these rows."""

    def __len__(self) -> int:
        return len(self.texts)

    def __repr__(self) -> str:
        return f"<Corpus {self.name}: {len(self):,} rows, {self.kind.name} labels>"

    @property
    def label_scale(self) -> tuple[str, str]:
        """Two parts' labels may be compared only if this is the same for both."""
        return self.task, self.kind.name

    @property
    def copies_by_design(self) -> str | None:
        return self.source.copies_by_design if self.source else None

    def row(self, index: int) -> Row:
        """The row at `index`, under the name of the part that it came from."""
        if self.splits:
            at = bisect_right(self._starts, index) - 1
            return self.splits[at].row(index - self._starts[at])
        return Row(self.name, index + 1, self.ids[index], self.texts[index], self.labels[index])

    @cached_property
    def _starts(self) -> list[int]:
        return list(accumulate(map(len, self.splits[:-1]), initial=0))

    @cached_property
    def normalised(self) -> Sequence[str]:
        if self.splits:
            return [text for split in self.splits for text in split.normalised]
        return normalise_all(self.texts)

    @cached_property
    def fingerprint(self) -> str:
        """Changes with any text or label, and not with the file's format."""
        return digest("\x1f".join(chain(self.texts, (label or "" for label in self.labels))))[:12]

    def require(self, kind: type[Kind]) -> "Corpus[Kind]":
        """This corpus, typed as having `kind` labels. Raises LabelKindError if it has another."""
        if not isinstance(self.kind, kind):
            raise LabelKindError(misuse(self.name, self.kind, kind))
        return cast("Corpus[Kind]", self)

    def take(self, rows: Sequence[int], name: str, split: str | None = None) -> "Corpus[Kind_co]":
        """Some of the rows, as a part of the same task."""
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
        return self.table.to_pandas()

    def to_dataset(self) -> Any:
        """A `datasets.Dataset` with every column."""
        import datasets

        return datasets.Dataset(self.table.to_arrow())


def pool(parts: Sequence[Corpus[Kind]]) -> Corpus[Kind]:
    """One corpus from parts whose labels mean the same thing. Any others raise LabelKindError."""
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
    table = Table.stacked([part.table for part in parts])
    return Corpus(
        name=name,
        kind=first.kind,
        texts=tuple(chain.from_iterable(part.texts for part in parts)),
        labels=tuple(chain.from_iterable(part.labels for part in parts)),
        ids=tuple(chain.from_iterable(part.ids for part in parts)),
        table=table.with_columns({"source_part": [part.name for part in parts for _ in part.texts]}),
        task=name,
        judges=tuple(chain.from_iterable(p.judges or [()] * len(p) for p in parts)) if judged else None,
        source=first.source if all(part.source == first.source for part in others) else None,
        files=tuple(chain.from_iterable(part.files for part in parts)),
        splits=tuple(parts),
    )


def tasks_of(parts: Iterable[Corpus[LabelKind]]) -> list[list[Corpus[LabelKind]]]:
    """Group the parts that are splits of one task, and so may be pooled."""
    tasks: dict[tuple[str, str], list[Corpus[LabelKind]]] = {}
    for part in parts:
        tasks.setdefault(part.label_scale, []).append(part)
    return list(tasks.values())


def fingerprint_of(parts: Sequence[Corpus[LabelKind]]) -> str:
    return joint_fingerprint([part.fingerprint for part in parts])


def joint_fingerprint(fingerprints: Sequence[str]) -> str:
    return fingerprints[0] if len(fingerprints) == 1 else digest(" ".join(fingerprints))[:12]


class Place(NamedTuple):
    part: int
    row: int


def drawing_order(parts: Sequence[Corpus[LabelKind]], seed: int) -> list[Place]:
    """The rows that have text. Each is placed by its hash, so a longer corpus keeps the earlier order."""
    seen: Counter[str] = Counter()
    lots = []
    for at, part in enumerate(parts):
        for row, text in enumerate(part.texts):
            if text.strip():
                seen[text] += 1
                lots.append((digest(f"{seed} {seen[text]} {text}"), Place(at, row)))
    return [place for _, place in sorted(lots)]


def drawn_rows(parts: Sequence[Corpus[LabelKind]], limit: int, seed: int) -> list[list[int]]:
    """For each part, the indices of its rows among the first `limit`."""
    drawn = drawing_order(parts, seed)[:limit]
    return [sorted(place.row for place in drawn if place.part == at) for at in range(len(parts))]
