"""Rows that repeat other rows of their task."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from humourkit.arrays import Ints
from humourkit.audit.checks.context import Context
from humourkit.audit.checks.findings import Finding, Severity
from humourkit.audit.copies import Copies
from humourkit.audit.matches import MatchKind
from humourkit.audit.self_agreement import SelfAgreement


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
    template_pairs: int
    """Pairs of different jokes on one template, which none of the other figures count."""


def ran(context: Context) -> set[str]:
    return {Duplication.check}


def check(context: Context) -> Iterator[Duplication]:
    for task in context.tasks:
        found = task.duplicates
        if redundant := _redundant(context.copies, context.copies.counts(task.rows)):
            share = redundant / found.rows
            retold, fragment = (_repeats(kind) if kind else None for kind in (found.retold, found.fragment))
            yield Duplication(
                found.name,
                Severity.WARNING if share >= 0.01 else Severity.NOTE,
                share,
                found.rows,
                redundant,
                found.identical.pairs,
                _repeats(found.near),
                retold,
                fragment,
                sum(kind.template_pairs for kind in (found.near, found.retold, found.fragment) if kind),
            )


def _repeats(found: SelfAgreement) -> int:
    return found.pairs - found.template_pairs


def _redundant(copies: Copies, counts: Ints) -> int:
    links, kinds = copies.repeats_among(counts > 0, copies.kinds)
    # A bare set-up lies inside many jokes, and must not make them one.
    chosen, fragments = kinds != MatchKind.FRAGMENT, np.flatnonzero(kinds == MatchKind.FRAGMENT)
    chosen[fragments[np.unique(links.left[fragments], return_index=True)[1]]] = True
    return int(counts.sum()) - len(np.unique(copies.components(links, chosen)[counts > 0]))
