"""Rows that repeat other rows of their task."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from humourkit.audit.context import Context, PartDuplicates
from humourkit.audit.findings import Finding, Severity


@dataclass(frozen=True)
class Duplication(Finding):
    check = "duplicates"

    rows: int
    redundant: int
    """Rows beyond the first of each joke."""
    identical_pairs: int
    near_pairs: int
    """Includes the identical."""
    retold_pairs: int | None
    fragment_pairs: int | None
    by_design: str | None


def ran(context: Context) -> set[str]:
    return {Duplication.check}


def check(context: Context) -> Iterator[Duplication]:
    copies = context.copies
    for task in context.tasks:
        counts = copies.counts(task.rows)
        jokes = np.unique(copies.components(copies.links_among(counts > 0, copies.kinds)[0])[counts > 0])
        if redundant := int(counts.sum()) - len(jokes):
            yield _finding(task.duplicates, redundant, task.corpus.copies_by_design)


def _finding(found: PartDuplicates, redundant: int, by_design: str | None) -> Duplication:
    share = redundant / found.rows
    return Duplication(
        found.name,
        Severity.WARNING if share >= 0.01 and not by_design else Severity.NOTE,
        share,
        found.rows,
        redundant,
        found.identical.pairs,
        found.near.pairs,
        found.retold.pairs if found.retold else None,
        found.fragment.pairs if found.fragment else None,
        by_design,
    )
