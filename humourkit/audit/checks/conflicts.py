"""Copies of one joke with different labels."""

from collections.abc import Iterator
from typing import Self

from humourkit.audit.checks.findings import Finding, Severity, Words
from humourkit.audit.checks.tasks import Task
from humourkit.audit.copies import Match
from humourkit.audit.matches import MatchKind
from humourkit.audit.self_agreement import FEWEST_GROUPS, SelfAgreement, Verdict
from humourkit.corpora.table import counted
from humourkit.results import result
from humourkit.wording import p_value, percent

# Each verdict's short name, and what it means.
VERDICTS = {
    Verdict.NO_LABELS: ("no labels", "There are no labels to compare."),
    Verdict.ONE_LABEL: ("one label", "Every row has the same label, so agreement says nothing."),
    Verdict.TOO_FEW: (
        "too few",
        f"Too few pairs for a verdict, which takes {FEWEST_GROUPS} separate groups.",
    ),
    Verdict.BY_DESIGN: (
        "by design",
        "Near-copies here are different jokes by design, so there is no verdict.",
    ),
    Verdict.FINE_SCALE: (
        "fine scale",
        "These labels are on a fine scale and are seldom exactly equal, so read the difference instead.",
    ),
    Verdict.BELOW_CHANCE: (
        "below chance",
        "Copies agree less often than chance. Annotator noise cannot do that: it pulls agreement towards "
        "chance, never below. This is the mark of deduplication within each class, which removes the copies "
        "that agree and leaves those that do not. True annotator agreement cannot be recovered from it.",
    ),
    Verdict.AT_CHANCE: (
        "may be chance",
        "Copies cannot be shown to agree more often than unrelated rows do. The labels may depend little "
        "on the text, or the copies that agreed may have been removed.",
    ),
    Verdict.ABOVE_CHANCE: (
        "above chance",
        "Copies agree more often than chance, but not always, so no model that reads only the text can fit "
        "every label. This is not annotator agreement: a copy may have inherited its label.",
    ),
    Verdict.CONSISTENT: (
        "consistent",
        "Copies always carry the same label. That does not show that annotators agree: a copy may have "
        "inherited its label.",
    ),
}
_SEVERITY = {
    Verdict.BELOW_CHANCE: Severity.PROBLEM,
    Verdict.FINE_SCALE: Severity.NOTE,
    Verdict.TOO_FEW: Severity.NOTE,
}


@result
class Conflicts(Finding):
    """Copies whose labels differ. `among` is the loosest kind of copy that `agreement` counts."""

    check = "conflicts"
    needs = "labels"
    in_duplicates = True

    among: MatchKind
    agreement: SelfAgreement
    examples: tuple[Match, ...]

    @classmethod
    def can_run(cls, task: Task) -> bool:
        """Say whether the task has labels."""
        return bool(task.classes.names)

    @classmethod
    def find(cls, task: Task) -> Iterator[Self]:
        """Yield one finding if any copies in the task differ in their labels."""
        found = task.duplicates
        # Near-copies can hide the mark that deduplication leaves on identical ones.
        hidden = (
            found.identical.verdict is Verdict.BELOW_CHANCE and found.near.verdict is not Verdict.BELOW_CHANCE
        )
        exact = hidden or found.near.verdict is Verdict.BY_DESIGN
        among, agreement = (MatchKind.IDENTICAL, found.identical) if exact else (MatchKind.NEAR, found.near)
        if agreement.conflicting:
            share = agreement.conflicting / agreement.labelled_repeats
            severity = _SEVERITY.get(agreement.verdict, Severity.warning_if(share > 0.05))
            examples = tuple(match for match in found.conflicts if match.kind <= among)
            yield cls(task.name, severity, share, among, agreement, examples)

    def words(self) -> Words:
        """Say how often copies agree, and what that means."""
        agreement = self.agreement
        copies = "identical copies" if self.among is MatchKind.IDENTICAL else "copies"
        headline = (
            f"In {self.corpus}, {copies} of a joke agree on its label less often than chance"
            if agreement.verdict is Verdict.BELOW_CHANCE
            else f"In {self.corpus}, labels differ in {agreement.conflicting:,} of "
            f"{counted(agreement.labelled_repeats, 'pair')} of {copies}"
        )
        advice = "`audit dedupe` lists every conflict, and settles them only if asked to."
        detail = f"{agreement_figures(agreement)} {VERDICTS[agreement.verdict][1]}"
        return Words(headline, detail, advice, self.examples)


def agreement_figures(agreement: SelfAgreement) -> str:
    """Return a sentence or two on how often copies agree, against chance."""
    estimate = agreement.by_group
    if estimate is None:
        return "No two copies are both labelled."
    if agreement.verdict is Verdict.FINE_SCALE:
        return (
            f"Over {counted(agreement.labelled_repeats, 'pair')}, the labels of two copies differ by "
            f"{agreement.gap:.2f} (root mean square), against {agreement.chance_gap:.2f} for unrelated rows."
        )
    test = "" if agreement.p_value is None else f" ({p_value(agreement.p_value)})"
    chance = f"{percent(agreement.chance)} by chance"
    if (agreement.chance_among_copies or 1) < (agreement.chance or 0) - 0.005:
        chance += f", or {percent(agreement.chance_among_copies)} among the rows that have copies"
    return (
        f"{agreement.labelled_repeats - agreement.conflicting:,} of "
        f"{counted(agreement.labelled_repeats, 'pair')} agree. Over "
        f"{counted(estimate.groups, 'group')} the rate is {percent(estimate.rate)} (95% interval "
        f"{percent(estimate.low)} to {percent(estimate.high)}), against {chance}{test}."
    )
