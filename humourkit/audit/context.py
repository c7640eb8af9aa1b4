"""What the checks are given."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from humourkit.audit.classes import Classes, coarse_classes, exact_classes
from humourkit.audit.copies import AnyCorpus, Copies, Match
from humourkit.audit.matches import CLOSE_KINDS, MatchKind
from humourkit.audit.self_agreement import LabelledCopies, SelfAgreement
from humourkit.corpora import LabelKind, Source, pool, tasks_of
from humourkit.text.arrays import Ints

SHOWN_CONFLICTS = 10


@dataclass(frozen=True)
class PartDuplicates:
    name: str
    rows: int
    label_kind: LabelKind
    identical: SelfAgreement
    near: SelfAgreement
    """Includes the identical."""
    retold: SelfAgreement | None
    fragment: SelfAgreement | None
    conflicts: tuple[Match, ...]
    """The worst few."""
    source: Source | None
    notes: tuple[str, ...]


def duplicates_within(copies: Copies, corpus: AnyCorpus) -> PartDuplicates:
    labelled = LabelledCopies(copies, corpus, exact_classes(corpus))
    retold, fragment = (
        labelled.agreement([kind]) if kind in copies.kinds else None
        for kind in (MatchKind.RETOLD, MatchKind.FRAGMENT)
    )
    return PartDuplicates(
        name=corpus.name,
        rows=len(corpus),
        label_kind=corpus.kind,
        identical=labelled.agreement([MatchKind.IDENTICAL]),
        near=labelled.agreement(CLOSE_KINDS),
        retold=retold,
        fragment=fragment,
        conflicts=labelled.worst_conflicts(CLOSE_KINDS, SHOWN_CONFLICTS),
        source=corpus.source,
        notes=corpus.notes,
    )


class Task:
    """The splits of one task, pooled."""

    def __init__(self, copies: Copies, splits: Sequence[AnyCorpus]) -> None:
        self.copies, self.splits, self.corpus = copies, tuple(splits), pool(splits)
        self.name, self.rows = self.corpus.name, copies.rows_of(splits)

    @cached_property
    def classes(self) -> Classes:
        return coarse_classes(self.corpus)

    @cached_property
    def duplicates(self) -> PartDuplicates:
        return duplicates_within(self.copies, self.corpus)

    def places_of(self, split: AnyCorpus) -> slice:
        """Where a split's rows lie in the pooled corpus."""
        start = sum(map(len, self.splits[: self.splits.index(split)]))
        return slice(start, start + len(split))

    def held_out(self) -> list[tuple[AnyCorpus, AnyCorpus]]:
        """Each split with each one that a model meets before it: train, then dev, then test."""
        order = {"train": 0, "dev": 1, "test": 3}
        splits = sorted(self.splits, key=lambda split: order.get(split.split or "", 2))
        return [(later, earlier) for at, later in enumerate(splits) for earlier in splits[:at]]


class Context:
    def __init__(self, copies: Copies) -> None:
        self.copies = copies
        self.tasks = [Task(copies, splits) for splits in tasks_of(copies.parts)]

    def rows_outside(self, task: Task) -> Ints:
        return self.copies.rows_of([part for part in self.copies.parts if part not in task.splits])
