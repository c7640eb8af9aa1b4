"""Held-out rows with a copy in an earlier split, and what copying that copy's label would gain."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self

import numpy as np

from humourkit.audit.baselines import Baselines
from humourkit.audit.checks.findings import Finding, Severity, Words
from humourkit.audit.checks.overlap import SHOWN_EXAMPLES, Overlap, closest_matches, overlap_of
from humourkit.audit.checks.tasks import Task
from humourkit.audit.copies import NO_MATCH, AnyCorpus, Match
from humourkit.audit.labels import exact_classes
from humourkit.results import result
from humourkit.wording import percent


@dataclass(frozen=True)
class CopyBaseline:
    """A baseline that gives every row the usual label, against one that copies a copy's label if it can."""

    metric: str
    """`accuracy`, or `mean absolute error` for labels on a fine scale."""
    constant: float
    copying: float


@result
class SplitLeak(Finding):
    """Held-out rows with a copy in an earlier split. `by_design` says why, if the corpus means it."""

    check = "split-leakage"
    needs = "two splits, such as train.csv and test.csv, or --split-column"
    in_duplicates = True

    overlap: Overlap
    baseline: CopyBaseline | None
    examples: tuple[Match, ...]
    by_design: str | None

    @classmethod
    def can_run(cls, task: Task) -> bool:
        """Say whether the task has two splits."""
        return len(task.splits) > 1

    @classmethod
    def find(cls, task: Task) -> Iterator[Self]:
        """Yield a finding for each split that shares a joke or a template with an earlier one."""
        by_design = task.corpus.copies_by_design
        for held_out, earlier in task.held_out():
            overlap = overlap_of(task.copies, [held_out], [earlier])
            if overlap.copied or overlap.template:
                share = overlap.copied / overlap.rows
                severity = Severity.PROBLEM if share >= 0.01 else Severity.WARNING
                examples = closest_matches(task.copies, [held_out], [earlier], SHOWN_EXAMPLES)
                baseline = _baseline(task, held_out, earlier) if overlap.copied else None
                yield cls(held_out.name, severity, share, overlap, baseline, examples, by_design)

    def words(self) -> Words:
        """Say how many rows leak, and what copying their labels would gain."""
        overlap, baseline = self.overlap, self.baseline
        detail = [overlap.breakdown, self.by_design or ""]
        if baseline and baseline.metric == "accuracy":
            detail.append(
                f"Copying the copy's label, and otherwise guessing the commonest, scores "
                f"{percent(baseline.copying)} accuracy against {percent(baseline.constant)} for the guess "
                f"alone: {100 * (baseline.copying - baseline.constant):+.1f} points."
            )
        elif baseline:
            detail.append(
                f"Copying the copy's label, and otherwise guessing the median, has a mean absolute error of "
                f"{baseline.copying:.3f} against {baseline.constant:.3f} for the guess alone."
            )
        advice = "`audit split` makes a split that no copy or template crosses."
        return Words(overlap.headline, " ".join(filter(None, detail)), advice, self.examples)


def _baseline(task: Task, held_out: AnyCorpus, earlier: AnyCorpus) -> CopyBaseline | None:
    copies, classes = task.copies, exact_classes(task.corpus)
    truth, known = (classes.codes[task.places_of(split)] for split in (held_out, earlier))
    rows, among = copies.rows_of(held_out)[truth >= 0], copies.rows_of(earlier)[known >= 0]
    truth, known = truth[truth >= 0], known[known >= 0]
    if not len(truth) or not len(known):
        return None
    closest, baselines = (
        copies.closest(rows, among, repeats_only=True),
        Baselines(copies, among, known, False),
    )
    copied = baselines.by_copy(closest, baselines.usual).astype(int)
    if classes.values is None or not classes.is_fine_scale:
        return CopyBaseline(
            "accuracy", *(float(np.mean(guess == truth)) for guess in (baselines.usual, copied))
        )
    values = classes.values
    middle = np.median(values[known])
    estimates = middle, np.where(closest.kind != NO_MATCH, values[copied], middle)
    return CopyBaseline("mean absolute error", *(float(np.abs(e - values[truth]).mean()) for e in estimates))
