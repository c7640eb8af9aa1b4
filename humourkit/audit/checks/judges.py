"""Real agreement, where each judge's grade is given, and the ceiling that it puts on any correlation."""

from collections.abc import Iterator
from dataclasses import dataclass

from humourkit.audit.checks.context import Context
from humourkit.audit.checks.findings import Finding, Severity
from humourkit.stats import Reliability, reliability


@dataclass(frozen=True)
class JudgeAgreement(Finding):
    check = "judges"

    reliability: Reliability


def ran(context: Context) -> set[str]:
    return {JudgeAgreement.check for task in context.tasks if task.corpus.judges}


def check(context: Context) -> Iterator[JudgeAgreement]:
    for task in context.tasks:
        if found := reliability(task.corpus.judges or ()):
            noisy = found.ceiling is not None and found.ceiling < 0.9
            severity = Severity.WARNING if noisy else Severity.NOTE
            yield JudgeAgreement(task.name, severity, found.items / len(task.corpus), found)
