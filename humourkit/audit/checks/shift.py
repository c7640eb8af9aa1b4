"""Splits whose labels are distributed differently."""

from collections.abc import Iterator
from typing import Self

from humourkit.arrays import Ints
from humourkit.audit.checks.findings import Finding, Severity, Words
from humourkit.audit.checks.tasks import Task
from humourkit.audit.copies import AnyCorpus
from humourkit.results import result
from humourkit.stats import family_counts, homogeneity_p, total_variation
from humourkit.wording import p_value, percent


@result
class Shift(Finding):
    """Labels unlike an earlier split's. `share` of them would have to change to match it."""

    check = "shift"
    needs = "labels in two splits"

    earlier: str
    p_value: float
    shares: dict[str, tuple[float, float]]
    """Each label's share of the earlier split, and of this one."""

    @classmethod
    def can_run(cls, task: Task) -> bool:
        """Say whether two of the task's splits have labels."""
        return any(_comparable(task))

    @classmethod
    def find(cls, task: Task) -> Iterator[Self]:
        """Yield each split that surely differs from an earlier one by 5% of its labels or more."""
        for earlier, later, before, after in _comparable(task):
            distance = total_variation(before, after)
            if distance >= 0.05 and (p := _p_value(task, earlier, later)) < 0.01:
                pairs = zip((before / before.sum()).tolist(), (after / after.sum()).tolist(), strict=True)
                shares = dict(zip(task.classes.names, pairs, strict=True))
                severity = Severity.PROBLEM if distance >= 0.2 else Severity.WARNING
                yield cls(later.name, severity, distance, earlier.name, p, shares)

    def words(self) -> Words:
        """Say how far the labels move, and which moves most."""
        label, (before, after) = max(self.shares.items(), key=lambda item: abs(item[1][0] - item[1][1]))
        return Words(
            f"The labels of {self.corpus} are distributed unlike those of {self.earlier}",
            f"{percent(self.share)} of them would have to change to match ({p_value(self.p_value)}). "
            f"Label {label} moves most, from {percent(before)} to {percent(after)}.",
            "`audit split` makes a stratified split.",
        )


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
