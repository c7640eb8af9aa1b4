"""Rows of one corpus that have a copy in another."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations
from typing import Self

import numpy as np

from humourkit.arrays import Ints, Mask, lengths_of
from humourkit.audit.checks.findings import Finding, Severity, Words, by_kind, rows_have
from humourkit.audit.checks.tasks import Task
from humourkit.audit.copies import NO_MATCH, AnyCorpus, Copies, Match
from humourkit.audit.matches import MatchKind
from humourkit.corpora.files.content import SCAN_INSTEAD
from humourkit.results import result
from humourkit.wording import percent

SHOWN_EXAMPLES = 5
# More corpora than this are each compared with all the others at once, not two by two.
_MOST_PAIRED = 8
# Rows this much longer than the other side's are documents that may hold them.
_TIMES_LONGER = 3


@dataclass(frozen=True)
class Overlap:
    """The rows of corpus `a` that have a copy in corpus `b`, each counted under its closest copy's kind."""

    a: str
    b: str
    rows: int
    identical: int
    near: int
    """Includes the identical."""
    retold: int | None
    fragment: int | None
    template: int
    """Those of the rows above that match only different jokes on their template."""

    @property
    def copied(self) -> int:
        """The rows whose joke is in `b`."""
        return self.near + (self.retold or 0) + (self.fragment or 0) - self.template

    @property
    def headline(self) -> str:
        """How many rows have a copy or, failing that, share a template, in words."""
        if not self.copied:
            return f"{rows_have(self.template, self.a)} the template of another joke in {self.b}"
        return f"{rows_have(self.copied, self.a)} a copy in {self.b} ({percent(self.copied / self.rows)})"

    @property
    def breakdown(self) -> str:
        """Those rows by their kind of copy, in words."""
        less = f", less {self.template:,} that share only a template" if self.template and self.copied else ""
        return f"By closest match: {by_kind(self.identical, self.near, self.retold, self.fragment)}{less}."


@result
class SharedRows(Finding):
    """Rows of one task that have a copy in another task, or in another of many gathered files."""

    check = "overlap"
    needs = "two corpora or tasks"
    in_duplicates = True

    overlap: Overlap
    examples: tuple[Match, ...]

    @classmethod
    def can_run(cls, task: Task) -> bool:
        """Say whether there is another task or file to compare with."""
        return bool(task.other_parts) or any(part.splits for part in task.splits)

    @classmethod
    def find_all(cls, tasks: Sequence[Task]) -> Iterator[Self]:
        """Yield a finding for each task that has rows in a larger one."""
        copies, corpora = tasks[0].copies, sorted((task.corpus for task in tasks), key=len)
        sides = (
            [([a], [b]) for a, b in combinations(corpora, 2)]
            if len(corpora) <= _MOST_PAIRED
            else [([a], [b for b in corpora if b is not a]) for a in corpora]
        )
        for a, b in sides:
            if (overlap := overlap_of(copies, a, b)).copied:
                yield cls._of(overlap, closest_matches(copies, a, b, SHOWN_EXAMPLES))
        for part in copies.parts:
            if part.splits and (overlap := _between_files(copies, part)).copied:
                yield cls._of(overlap, ())

    @classmethod
    def _of(cls, overlap: Overlap, examples: tuple[Match, ...]) -> Self:
        share = overlap.copied / overlap.rows
        return cls(overlap.a, Severity.warning_if(share >= 0.05), share, overlap, examples)

    def words(self) -> Words:
        """Say how many rows are shared, and why that matters."""
        why = "On these rows, neither is an independent test or control for the other."
        detail = f"{self.overlap.breakdown} {why}"
        return Words(self.overlap.headline, detail, "`audit overlap` lists them.", self.examples)


def overlap_of(copies: Copies, a: Sequence[AnyCorpus], b: Sequence[AnyCorpus]) -> Overlap:
    """Count the rows of the parts `a` that have a copy in the parts `b`."""
    return overlaps_with(copies, [a], b)[0]


def overlaps_with(
    copies: Copies, each: Sequence[Sequence[AnyCorpus]], b: Sequence[AnyCorpus]
) -> list[Overlap]:
    """Return the overlap of each of several corpora with `b`, for the price of one."""
    closest, overlaps = copies.closest(np.arange(len(copies.text_of)), copies.rows_of(b)), []
    for a in each:
        rows = copies.rows_of(a)
        overlaps.append(_counted(copies, _name(a), _name(b), closest.kind[rows], closest.repeated[rows]))
    return overlaps


def _name(parts: Sequence[AnyCorpus]) -> str:
    return " + ".join(part.name for part in parts) if len(parts) <= _MOST_PAIRED else f"{len(parts):,} parts"


def _counted(copies: Copies, a: str, b: str, kinds: Ints, repeated: Mask) -> Overlap:
    counts = np.bincount(kinds, minlength=NO_MATCH).tolist()
    retold, fragment = (
        counts[k] if k in copies.kinds else None for k in (MatchKind.RETOLD, MatchKind.FRAGMENT)
    )
    template = int(np.count_nonzero((kinds != NO_MATCH) & ~repeated))
    return Overlap(a, b, len(kinds), counts[0], counts[0] + counts[1], retold, fragment, template)


def documents_note(a: Sequence[AnyCorpus], b: Sequence[AnyCorpus], overlap: Overlap) -> tuple[str, ...]:
    """Return a pointer to the scan if either side's rows look like documents, or if nothing was found."""
    of_a, of_b = (np.concatenate([lengths_of(part.texts) for part in side]) for side in (a, b))
    for jokes, documents, name in ((of_a, of_b, overlap.b), (of_b, of_a, overlap.a)):
        if 2 * documents[documents > _TIMES_LONGER * np.median(jokes)].sum() > documents.sum():
            return (f"The rows of {name} are long, and this cannot see inside a document. {SCAN_INSTEAD}",)
    return () if overlap.copied else (f"This compares whole rows. {SCAN_INSTEAD}",)


def closest_matches(
    copies: Copies, a: Sequence[AnyCorpus], b: Sequence[AnyCorpus], most: int | None = None
) -> tuple[Match, ...]:
    """Each row of `a` with its closest match in `b`, if any. With `most`, a few repeats of each kind."""
    rows, among = copies.rows_of(a), copies.rows_of(b)
    closest = copies.closest(rows, among, repeats_only=most is not None)
    held, first = np.unique(copies.text_of[among], return_index=True)
    found = np.flatnonzero(closest.kind != NO_MATCH)
    if most is not None:
        each_kind = [found[closest.kind[found] == kind][:most].tolist() for kind in MatchKind]
        found = np.array(
            [places[at] for at in range(most) for places in each_kind if at < len(places)][:most], int
        )
    partners = among[first[np.searchsorted(held, closest.text[found])]]
    return tuple(
        Match(
            copies.row(rows[at]),
            copies.row(partner),
            MatchKind(closest.kind[at]),
            float(closest.score[at]),
            bool(closest.on_template[at]),
        )
        for at, partner in zip(found, partners, strict=True)
    )


def _between_files(copies: Copies, part: AnyCorpus) -> Overlap:
    """The rows of a part that was gathered from many files, which have a repeat in another of them."""
    texts = copies.text_of[copies.rows_of(part)]
    file = np.repeat(np.arange(len(part.splits)), list(map(len, part.splits)))
    first, last = np.full(len(copies.texts), len(part.splits)), np.full(len(copies.texts), -1)
    np.minimum.at(first, texts, file)
    np.maximum.at(last, texts, file)
    kind = np.where(first < last, MatchKind.IDENTICAL, NO_MATCH)
    (left, right, _), kinds = copies.repeats_among(last >= 0, copies.kinds)
    apart = (first[left] != last[right]) | (last[left] != first[right])
    for side in (left, right):
        np.minimum.at(kind, side[apart], kinds[apart])
    kind[0] = NO_MATCH
    return _counted(copies, part.name, "another of those files", kind[texts], kind[texts] != NO_MATCH)
