"""One label on so many rows that accuracy flatters any model."""

from collections.abc import Iterator
from dataclasses import dataclass

from humourkit.audit.checks.context import Context
from humourkit.audit.checks.findings import Finding, Severity


@dataclass(frozen=True)
class Imbalance(Finding):
    check = "imbalance"

    label: str
    counts: dict[str, int]


def ran(context: Context) -> set[str]:
    return {Imbalance.check} if any(task.classes.names for task in context.tasks) else set()


def check(context: Context) -> Iterator[Imbalance]:
    for task in context.tasks:
        names, counts = task.classes.names, task.classes.counts()
        if names and (share := float(counts.max() / counts.sum())) >= 0.65:
            severity = Severity.WARNING if share >= 0.85 else Severity.NOTE
            listed = dict(zip(names, counts.tolist(), strict=True))
            yield Imbalance(task.name, severity, share, names[counts.argmax()], listed)
