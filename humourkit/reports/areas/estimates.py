"""What figures say that people's labels have corrected, in `label estimate` and in the other reports."""

from collections.abc import Iterator, Mapping, Sequence
from typing import TYPE_CHECKING

from humourkit.corpora.table import counted
from humourkit.labelling.trust.corrections import Basis, Corrected, Prevalence
from humourkit.reports.areas.phrases import NOT_ASSESSED, interval, lines, records, withheld
from humourkit.reports.blocks import Blocks, Card, Group, Line, Listing, Title
from humourkit.stats import Interval
from humourkit.wording import Shown, figure, percent

if TYPE_CHECKING:  # The label report does without the study's libraries.
    from humourkit.study import ClaimEstimate, Estimates

_DIGITS = 3
_KEY = (
    "Estimate is what people would find on every row, with its 95% interval. A joke family counts once. "
    "Worth is how many labels, drawn with equal chances, people alone would need for as narrow an interval."
)
_FIGURES = "estimate low high uncorrected people_only reliance worth wanted_width more_labels"


def estimates(result: "Estimates") -> Blocks:
    """Say each category's corrected share, each corrected claim, and what they rest on."""
    who = result.labelled_by.partition(":")[2]
    yield Title("estimate", "Corrected by people's labels")
    yield Line(
        f"{result.made_by.capitalize()}{f' by {who}' * bool(who)}, under the taxonomy {result.taxonomy}."
    )
    yield from rests_on(result.basis)
    yield Group("Shares", shares(result.prevalence))
    for task in dict.fromkeys(each.task for each in result.claims):
        cards = (
            Card(f"{each.id} is {each.verdict}: {each.statement}", lines(evidence(each)), each.verdict)
            for each in result.claims
            if each.task == task
        )
        yield Group(f"Claims in {task}", cards)
    yield records("claims", result.claims, f"task id statement verdict {_FIGURES}")


def not_allowed_for(what: str, why_not: str | None) -> Blocks:
    """Yield the caution that `what` takes a model's labels as true, if there is a reason `why_not`."""
    if why_not:
        yield Line(f"Model error is not allowed for in {what}. {why_not}", "caution")


def rests_on(basis: Basis) -> Blocks:
    """Say whose labels correct which rows, and all that is left out or assumed."""
    by = f", drawn by the uncertainty of {' and '.join(basis.by_uncertainty)}" * bool(basis.by_uncertainty)
    families = counted(basis.families, "joke family", "joke families")
    yield Line(
        f"{counted(basis.rows, 'row')} in {families}, corrected by {counted(basis.labels, 'label')}{by}. "
        f"Labelled by {basis.people}."
    )
    yield from lines(_cautions(basis), "caution")


def _cautions(basis: Basis) -> Iterator[str]:
    if rows := basis.learnt_rows:
        yield f"The figures leave out {counted(rows, 'row')} in families that the labeller learnt from."
    if rows := basis.undrawable_rows:
        yield f"The figures leave out {counted(rows, 'row')} that people's sample was not drawn from."
    if labels := basis.unused_labels:
        yield f"Not used, being on rows that are left out or not in the run: {counted(labels, 'label')}."
    if labels := basis.assumed_random:
        yield f"The draw of {counted(labels, 'label')} is not recorded, and is assumed to be random."
    if rows := basis.unanswered_rows:
        yield f"The run has no answer for {counted(rows, 'row')}. People's labels alone speak for those."
    if stopped := basis.unlabelled - basis.skipped:
        yield f"People have yet to reach {counted(stopped, 'drawn row')}. Stopping early biases nothing."
    if basis.skipped:
        most = percent(basis.skipped / (basis.skipped + basis.labels))
        yield (
            f"People skipped {counted(basis.skipped, 'drawn row')}, {most} of the sample so far. If those "
            "differ from the rest, a share can be off by about that much. Label them."
        )
    if basis.set_aside:
        rulings = counted(basis.set_aside, "ruling")
        yield f"Set aside {rulings} made in sight of this labeller's answers. The annotators' vote stands."
    if basis.tied:
        yield (
            f"People's votes tie on {counted(basis.tied, 'row')}, where each vote counts for an equal share. "
            "`label review --adjudicate` on people's runs alone settles them."
        )


def shares(prevalence: Sequence[Prevalence], about: Mapping[str, str] | None = None) -> Blocks:
    """Say each category's corrected share, beside the uncorrected one and people's own."""
    rows = [
        {
            "Label": each.label,
            "Estimate": _share(each.interval),
            "Uncorrected": Shown(None, NOT_ASSESSED)
            if each.uncorrected is None
            else _points(each.uncorrected),
            "People only": _share(each.people_only),
            "Worth": each.worth,
            "More labels": Shown(each.more_labels, _more(each)),
            "_reliance": each.reliance,
        }
        for each in prevalence
    ]
    yield Listing("prevalence", rows, about=about or {})
    yield from withheld((each.label, each.interval) for each in prevalence)
    points = 100 * (prevalence[0].wanted_width or 0)
    yield Line(f"{_KEY} More labels is about how many would make it {points:g} points wide.", "aside")


def _points(share: float) -> Shown:
    return Shown(share, f"{share:.1%}")


def _share(found: Interval) -> Shown:
    if found.value is None or found.low is None or found.high is None:
        return Shown(found, NOT_ASSESSED)
    return Shown(found, f"{found.value:.1%} [{100 * found.low:.1f}, {100 * found.high:.1f}]")


def _more(found: Corrected) -> str:
    return (
        "" if found.low is None else "out of reach" if found.more_labels is None else f"{found.more_labels:,}"
    )


def evidence(claim: "ClaimEstimate") -> Iterator[str]:
    """Yield the sentences that give a claim's corrected difference, and what more labels would buy."""
    raw = NOT_ASSESSED if claim.uncorrected is None else figure(claim.uncorrected, _DIGITS)
    sides = (
        f"People put {claim.sides[0]:,} joke families on the higher side and {claim.sides[1]:,} on the lower."
    )
    if claim.low is None:
        yield f"{sides} No corrected interval: {claim.why_not}. Uncorrected, the difference is {raw}."
        return
    yield (
        f"The corrected difference in mean grade is {interval(claim.interval, _DIGITS)}. Uncorrected it is "
        f"{raw}, and by people only {interval(claim.people_only, _DIGITS)}."
    )
    wide, more = f"an interval {claim.wanted_width:g} wide", claim.more_labels
    further = f"About {more:,} more would give {wide}" if more else f"It already has {wide} or less"
    further = f"Labelling every row would not give {wide}" if more is None else further
    yield f"{sides} The result is worth {counted(claim.worth or 0, 'label')}. {further}."
