"""What a check is given: a task, which is the splits of one corpus pooled, with its copies."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

from rapidfuzz.distance import Prefix

from humourkit.audit.copies import AnyCorpus, Copies, Match
from humourkit.audit.labels import Classes, coarse_classes, exact_classes
from humourkit.audit.matches import CLOSE_KINDS, MatchKind
from humourkit.audit.self_agreement import LabelledCopies, SelfAgreement
from humourkit.corpora import LabelKind, Source, pool
from humourkit.errors import InputError
from humourkit.results import result

_SHOWN_CONFLICTS = 10
MOST_APART, MOST_PARTS = 20, 200


@result
class PartDuplicates:
    """One part's copies of each kind, and how their labels agree. A kind that was not sought has None."""

    name: str
    rows: int
    label_kind: LabelKind
    identical: SelfAgreement
    near: SelfAgreement
    """Includes the identical."""
    retold: SelfAgreement | None
    fragment: SelfAgreement | None
    conflicts: tuple[Match, ...]
    """The worst few pairs of copies whose labels differ."""
    source: Source | None
    notes: tuple[str, ...]


def duplicates_within(copies: Copies, corpus: AnyCorpus) -> PartDuplicates:
    """Count the copies within one of the searched corpora, and test their labels against chance."""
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
        conflicts=labelled.worst_conflicts(CLOSE_KINDS, _SHOWN_CONFLICTS),
        source=corpus.source,
        notes=corpus.notes,
    )


class Task:
    """The `splits` of one task, pooled as `corpus`. `rows` are its rows' places among all of `copies`."""

    def __init__(self, copies: Copies, splits: Sequence[AnyCorpus]) -> None:
        self.copies, self.splits, self.corpus = copies, tuple(splits), pool(splits)
        self.name, self.rows = self.corpus.name, copies.rows_of(splits)
        self.other_parts = [part for part in copies.parts if part not in self.splits]

    @cached_property
    def classes(self) -> Classes:
        """The labels, as a few classes."""
        return coarse_classes(self.corpus)

    @cached_property
    def duplicates(self) -> PartDuplicates:
        """The copies within the task."""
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


def gathered(parts: Sequence[AnyCorpus]) -> Sequence[AnyCorpus]:
    """With more than `MOST_APART` of the user's files, those of one shape and split become one part."""
    shapes: dict[object, dict[str | None, list[AnyCorpus]]] = defaultdict(lambda: defaultdict(list))
    own = [part for part in parts if part.source is None and len(part.files) == 1]
    for part in own if len({part.files for part in own}) > MOST_APART else ():
        shapes[part.kind.name, part.text_columns, part.label_column][part.split].append(part)
    instead: dict[AnyCorpus, AnyCorpus] = {}
    for splits in shapes.values():
        files = [file for split in splits.values() for file in split]
        if len(files) == 1:
            continue
        task = _name(files)
        for split, members in splits.items():
            whole = replace(pool(members), task=task, split=split)
            if len(members) > 1:
                whole = replace(whole, name=f"{task}/{split}" if split else task, notes=_notes(members))
            instead |= dict.fromkeys(members, whole)
    kept = list(dict.fromkeys(instead.get(part, part) for part in parts))
    if len(kept) > MOST_PARTS:
        raise InputError(
            f"These corpora have {len(kept):,} parts, and the limit is {MOST_PARTS}. Each value of "
            "--split-column makes a part, and so does each set of files with columns of its own."
        )
    return kept


def _name(files: Sequence[AnyCorpus]) -> str:
    names = [file.name for file in files]
    start = _common_start(names)
    end = _common_start([name[len(start) :][::-1] for name in names])[::-1]
    return f"{start}…{end} ({len({file.files for file in files}):,} files)"


def _common_start(names: Sequence[str]) -> str:
    return names[0][: Prefix.similarity(min(names), max(names))]


def _notes(files: Sequence[AnyCorpus]) -> tuple[str, ...]:
    """Each different note once, and the first few only."""
    noted: dict[str, list[str]] = defaultdict(list)
    for file in files:
        for note in file.notes:
            noted[note].append(file.name)
    notes = [
        f"{names[0]}{f' and {len(names) - 1:,} more' if names[1:] else ''}: {note}"
        for note, names in noted.items()
    ]
    more = [f"There are {len(notes) - MOST_APART:,} more such notes."] if len(notes) > MOST_APART else []
    return (f"More than {MOST_APART} files are audited as one part.", *notes[:MOST_APART], *more)
