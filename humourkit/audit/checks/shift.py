"""Splits whose labels are distributed differently."""

from collections.abc import Iterator
from dataclasses import dataclass

from humourkit.arrays import Ints
from humourkit.audit.checks.context import Context, Task
from humourkit.audit.checks.findings import Finding, Severity
from humourkit.audit.copies import AnyCorpus
from humourkit.stats import family_counts, homogeneity_p, total_variation


@dataclass(frozen=True)
class Shift(Finding):
    """`share` is the total variation distance: the share of labels that would have to change."""

    check = "shift"

    earlier: str
    p_value: float
    shares: dict[str, tuple[float, float]]
    """Each label's share of the earlier split, and of this one."""


def _comparable(task: Task) -> Iterator[tuple[AnyCorpus, AnyCorpus, Ints, Ints]]:
    for later, earlier in task.held_out():
        before, after = (task.classes.counts(task.places_of(split)) for split in (earlier, later))
        if before.any() and after.any():
            yield earlier, later, before, after


def _p_value(task: Task, *splits: AnyCorpus) -> float:
    """Copies are not fresh evidence, so each family counts once."""
    codes, families, labels = task.classes.codes, task.copies.family_of[task.rows], len(task.classes.names)
    return homogeneity_p(
        *(family_counts(codes[at], families[at], labels) for at in map(task.places_of, splits))
    )


def ran(context: Context) -> set[str]:
    return {Shift.check for task in context.tasks for _ in _comparable(task)}


def check(context: Context) -> Iterator[Shift]:
    for task in context.tasks:
        for earlier, later, before, after in _comparable(task):
            distance = total_variation(before, after)
            if distance >= 0.05 and (p_value := _p_value(task, earlier, later)) < 0.01:
                pairs = zip((before / before.sum()).tolist(), (after / after.sum()).tolist(), strict=True)
                shares = dict(zip(task.classes.names, pairs, strict=True))
                severity = Severity.PROBLEM if distance >= 0.2 else Severity.WARNING
                yield Shift(later.name, severity, distance, earlier.name, p_value, shares)
