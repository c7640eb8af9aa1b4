"""Held-out rows with a copy in an earlier split, and what copying that copy's label would gain."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from humourkit.audit.checks.context import Context, Task
from humourkit.audit.checks.findings import Finding, Severity
from humourkit.audit.checks.overlap import SHOWN_EXAMPLES, Overlap, closest_matches, overlap_of
from humourkit.audit.copies import NO_MATCH, AnyCorpus, Match
from humourkit.audit.labels import exact_classes


@dataclass(frozen=True)
class CopyBaseline:
    """A baseline that gives every row the usual label, against one that copies a copy's label if it can."""

    metric: str
    """`accuracy`, or `mean absolute error` for labels on a fine scale."""
    constant: float
    copying: float


@dataclass(frozen=True)
class SplitLeak(Finding):
    check = "split-leakage"

    overlap: Overlap
    baseline: CopyBaseline | None
    examples: tuple[Match, ...]
    by_design: str | None


def ran(context: Context) -> set[str]:
    return {SplitLeak.check} if any(len(task.splits) > 1 for task in context.tasks) else set()


def check(context: Context) -> Iterator[SplitLeak]:
    for task in context.tasks:
        by_design = task.corpus.copies_by_design
        for held_out, earlier in task.held_out():
            overlap = overlap_of(context.copies, [held_out], [earlier])
            if overlap.copied or overlap.template:
                share = overlap.copied / overlap.rows
                severity = Severity.PROBLEM if share >= 0.01 else Severity.WARNING
                examples = closest_matches(context.copies, [held_out], [earlier], SHOWN_EXAMPLES)
                baseline = _baseline(task, held_out, earlier) if overlap.copied else None
                yield SplitLeak(held_out.name, severity, share, overlap, baseline, examples, by_design)


def _baseline(task: Task, held_out: AnyCorpus, earlier: AnyCorpus) -> CopyBaseline | None:
    copies, classes = task.copies, exact_classes(task.corpus)
    truth, known = (classes.codes[task.places_of(split)] for split in (held_out, earlier))
    rows, among = copies.rows_of(held_out)[truth >= 0], copies.rows_of(earlier)[known >= 0]
    truth, known = truth[truth >= 0], known[known >= 0]
    if not len(truth) or not len(known):
        return None
    # Each text's commonest label in the earlier split.
    cells, counts = np.unique(copies.text_of[among] * len(classes.names) + known, return_counts=True)
    texts, labels = np.divmod(cells[np.argsort(-counts, kind="stable")], len(classes.names))
    texts, first = np.unique(texts, return_index=True)
    label_of = np.zeros(len(copies.texts), int)
    label_of[texts] = labels[first]
    closest = copies.closest(rows, among, repeats_only=True)
    has_copy, copied = closest.kind != NO_MATCH, label_of[closest.text]
    if classes.values is None or not classes.is_fine_scale:
        usual = np.bincount(known).argmax()
        guesses = usual, np.where(has_copy, copied, usual)
        return CopyBaseline("accuracy", *(float(np.mean(guess == truth)) for guess in guesses))
    values = classes.values
    middle = np.median(values[known])
    estimates = middle, np.where(has_copy, values[copied], middle)
    return CopyBaseline("mean absolute error", *(float(np.abs(e - values[truth]).mean()) for e in estimates))
