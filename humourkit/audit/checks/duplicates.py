"""Rows that repeat other rows of their task."""

from collections.abc import Iterator
from typing import Self

import numpy as np

from humourkit.arrays import Ints
from humourkit.audit.checks.findings import Finding, Severity, Words, by_kind
from humourkit.audit.checks.tasks import Task
from humourkit.audit.copies import Copies
from humourkit.audit.matches import MatchKind
from humourkit.audit.self_agreement import SelfAgreement
from humourkit.corpora.table import counted
from humourkit.results import result
from humourkit.wording import percent


@result
class Duplication(Finding):
    """Rows that add no new joke, and the pairs of each kind. A kind that was not sought has None."""

    check = "duplicates"
    in_duplicates = True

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

    @classmethod
    def find(cls, task: Task) -> Iterator[Self]:
        """Yield one finding if the task repeats any joke."""
        found = task.duplicates
        if redundant := _redundant(task.copies, task.copies.counts(task.rows)):
            share, looser = redundant / found.rows, (found.retold, found.fragment)
            retold, fragment = (_repeats(kind) if kind else None for kind in looser)
            templates = sum(kind.template_pairs for kind in (found.near, *looser) if kind)
            pairs = found.identical.pairs, _repeats(found.near), retold, fragment, templates
            yield cls(found.name, Severity.warning_if(share >= 0.01), share, found.rows, redundant, *pairs)

    def words(self) -> Words:
        """Say how many rows are repeats, and of which kinds."""
        listed = by_kind(self.identical_pairs, self.near_pairs, self.retold_pairs, self.fragment_pairs)
        detail = f"Pairs: {listed}. A repeated joke counts more than once in any score."
        if pairs := self.template_pairs:
            verb = "is" if pairs == 1 else "are"
            detail += f" {counted(pairs, 'pair')} of different jokes on one template {verb} left out."
        rows = counted(self.redundant, "row")
        headline = f"In {self.corpus}, copies add {rows} but no new joke ({percent(self.share)})"
        return Words(headline, detail, "`audit dedupe` drops the close ones, or with `--kinds all`, all.")


def _repeats(found: SelfAgreement) -> int:
    return found.pairs - found.template_pairs


def _redundant(copies: Copies, counts: Ints) -> int:
    links, kinds = copies.repeats_among(counts > 0, copies.kinds)
    # A bare set-up lies inside many jokes, and must not make them one.
    chosen, fragments = kinds != MatchKind.FRAGMENT, np.flatnonzero(kinds == MatchKind.FRAGMENT)
    chosen[fragments[np.unique(links.left[fragments], return_index=True)[1]]] = True
    return int(counts.sum()) - len(np.unique(copies.components(links, chosen)[counts > 0]))
