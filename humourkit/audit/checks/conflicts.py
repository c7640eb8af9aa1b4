"""Copies of one joke with different labels."""

from collections.abc import Iterator
from dataclasses import dataclass

from humourkit.audit.checks.context import Context
from humourkit.audit.checks.findings import Finding, Severity
from humourkit.audit.copies import Match
from humourkit.audit.matches import MatchKind
from humourkit.audit.self_agreement import SelfAgreement, Verdict

_SEVERITY = {
    Verdict.BELOW_CHANCE: Severity.PROBLEM,
    Verdict.FINE_SCALE: Severity.NOTE,
    Verdict.TOO_FEW: Severity.NOTE,
}


@dataclass(frozen=True)
class Conflicts(Finding):
    check = "conflicts"

    among: MatchKind
    agreement: SelfAgreement
    examples: tuple[Match, ...]


def ran(context: Context) -> set[str]:
    return {Conflicts.check} if any(task.classes.names for task in context.tasks) else set()


def check(context: Context) -> Iterator[Conflicts]:
    for task in context.tasks:
        found = task.duplicates
        # Near-copies can hide the mark that deduplication leaves on identical ones.
        hidden = (
            found.identical.verdict is Verdict.BELOW_CHANCE and found.near.verdict is not Verdict.BELOW_CHANCE
        )
        exact = hidden or found.near.verdict is Verdict.BY_DESIGN
        among, agreement = (MatchKind.IDENTICAL, found.identical) if exact else (MatchKind.NEAR, found.near)
        if agreement.conflicting:
            share = agreement.conflicting / agreement.labelled_repeats
            severity = _SEVERITY.get(agreement.verdict, Severity.WARNING if share > 0.05 else Severity.NOTE)
            examples = tuple(match for match in found.conflicts if match.kind <= among)
            yield Conflicts(task.name, severity, share, among, agreement, examples)
