"""What every check returns, and how chosen findings fail a build."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from enum import IntEnum
from typing import ClassVar, Protocol

from humourkit.corpora import Missing
from humourkit.errors import InputError

# Each check's name for --fail-on, and what it needs in order to run.
CHECKS = {
    "duplicates": "",
    "conflicts": "labels",
    "split-leakage": "two splits, such as train.csv and test.csv, or --split-column",
    "overlap": "two corpora or tasks",
    "imbalance": "`audit report`, and labels",
    "shift": "`audit report`, and labels in two splits",
    "shortcuts": "`audit report`, and two or more distinct labels",
    "empty": "`audit report`",
    "unlabelled": "`audit report`, and labels",
    "garbled": "`audit report`",
    "repeated-ids": "`audit report`",
    "label-meaning": "",
    "judges": "each judge's grade",
}


class Severity(IntEnum):
    PROBLEM = 0
    WARNING = 1
    NOTE = 2

    def __str__(self) -> str:
        return self.name.lower()


@dataclass(frozen=True)
class Finding:
    check: ClassVar[str]

    corpus: str
    severity: Severity
    share: float
    """How much of the corpus it touches, which orders findings of one severity."""


class Audited(Protocol):
    @property
    def findings(self) -> Sequence[Finding]: ...
    @property
    def checks_run(self) -> Collection[str]: ...
    @property
    def missing(self) -> Sequence[Missing]: ...


def worst_first(findings: Iterable[Finding]) -> tuple[Finding, ...]:
    return tuple(sorted(findings, key=lambda finding: (finding.severity, -finding.share)))


def gate_names(fail_on: str | Iterable[str]) -> set[str]:
    given = [fail_on] if isinstance(fail_on, str) else fail_on
    names = {name.strip().lower() for listed in given for name in listed.split(",")}
    if unknown := names - {*CHECKS, *map(str, Severity)}:
        raise InputError(
            f"--fail-on does not know {min(unknown)!r}. Name a check ({', '.join(CHECKS)}) "
            f"or a least severity ({', '.join(map(str, Severity))})."
        )
    return names


def failing(result: Audited, fail_on: str | Iterable[str]) -> tuple[Finding, ...]:
    """The findings of the named checks, or of the named severity and worse.

    If there are none but something could not be checked, this raises rather than passing.
    """
    names = gate_names(fail_on)
    least = max((severity for severity in Severity if str(severity) in names), default=-1)
    found = tuple(
        finding for finding in result.findings if finding.check in names or finding.severity <= least
    )
    if names and not found:
        if idle := sorted((names & CHECKS.keys()) - set(result.checks_run)):
            raise InputError(
                f"The check {idle[0]} did not run, so it cannot pass. It needs {CHECKS[idle[0]]}."
            )
        if result.missing:
            raise InputError(f"The gate cannot pass, because {result.missing[0].name} is missing.")
    return found
