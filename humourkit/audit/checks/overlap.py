"""Rows of one corpus that have a copy in another."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from humourkit.audit.context import Context
from humourkit.audit.copies import NO_MATCH, AnyCorpus, Copies, Match
from humourkit.audit.findings import Finding, Severity
from humourkit.audit.matches import MatchKind

SHOWN_EXAMPLES = 5


@dataclass(frozen=True)
class Overlap:
    """Every figure counts rows of `a`, each under the kind of its closest copy in `b`."""

    a: str
    b: str
    rows: int
    identical: int
    near: int
    """Includes the identical."""
    retold: int | None
    fragment: int | None

    @property
    def copied(self) -> int:
        return self.near + (self.retold or 0) + (self.fragment or 0)


@dataclass(frozen=True)
class SharedRows(Finding):
    check = "overlap"

    overlap: Overlap
    examples: tuple[Match, ...]


def overlap_of(copies: Copies, a: Sequence[AnyCorpus], b: Sequence[AnyCorpus]) -> Overlap:
    rows = copies.rows_of(a)
    counts = np.bincount(copies.closest(rows, copies.rows_of(b)).kind, minlength=NO_MATCH).tolist()
    retold, fragment = (
        counts[k] if k in copies.kinds else None for k in (MatchKind.RETOLD, MatchKind.FRAGMENT)
    )
    names = (" + ".join(part.name for part in side) for side in (a, b))
    return Overlap(next(names), next(names), len(rows), counts[0], counts[0] + counts[1], retold, fragment)


def closest_matches(
    copies: Copies, a: Sequence[AnyCorpus], b: Sequence[AnyCorpus], most: int | None = None
) -> tuple[Match, ...]:
    """Each row of `a` that has a copy in `b`, with its closest one. With `most`, a few of each kind."""
    rows, among = copies.rows_of(a), copies.rows_of(b)
    closest = copies.closest(rows, among)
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
            copies.row(rows[at]), copies.row(partner), MatchKind(closest.kind[at]), float(closest.score[at])
        )
        for at, partner in zip(found, partners, strict=True)
    )


def ran(context: Context) -> set[str]:
    return {SharedRows.check} if len(context.tasks) > 1 else set()


def check(context: Context) -> Iterator[SharedRows]:
    for tasks in combinations(context.tasks, 2):
        smaller, larger = ([task.corpus] for task in sorted(tasks, key=lambda task: len(task.corpus)))
        overlap = overlap_of(context.copies, smaller, larger)
        if overlap.copied:
            share = overlap.copied / overlap.rows
            severity = Severity.WARNING if share >= 0.05 else Severity.NOTE
            examples = closest_matches(context.copies, smaller, larger, SHOWN_EXAMPLES)
            yield SharedRows(overlap.a, severity, share, overlap, examples)
