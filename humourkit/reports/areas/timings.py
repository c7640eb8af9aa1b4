"""What a sheet's measured laughter says of the formula."""

from humourkit.corpora.table import counted
from humourkit.measures.formula.timings import MeasuredLaughter
from humourkit.reports.areas.phrases import and_more, interval, withheld
from humourkit.reports.blocks import Blocks, Line, Listing
from humourkit.wording import figure


def timed_gags(found: MeasuredLaughter, most: int | None) -> Blocks:
    """Say k for the sheet and for its first `most` units, and how well y·G predicts the seconds."""
    whole = found.whole
    units = (
        {"Unit": unit.name, "Timed gags": unit.gags, "Measured X": figure(unit.laughter_seconds)}
        | {"Σ y·G": figure(unit.seconds), "k": figure(unit.k)}
        for unit in found.units
    )
    caption = (
        f"{whole.laughter_seconds:,.2f} s over {counted(whole.gags, 'timed gag')}, so k = {figure(whole.k)}. "
        f"Laughter ran past y·G in {found.above_best_case:,} of them."
    )
    yield Listing("coefficients", units, "Measured laughter", caption, most=most)
    yield from and_more(found.units, most, "--all and --json give")
    models = (
        {"Model": each.model, "ρ [95%]": interval(each.rho)}
        | ({"Formula's lead [95%]": interval(each.formula_lead)} if each.formula_lead else {})
        for each in found.models
    )
    yield Listing("predictions", models, "Spearman's ρ with the measured seconds")
    yield from withheld((each.model, each.rho) for each in found.models)
    if "length" not in (each.model for each in found.models):
        yield Line("Length is left out, since not every timed gag has its text.", "aside")
    yield Line(
        f"y·G misses by {found.mean_error:.2f} s a gag, and the best constant by "
        f"{found.constant_error:.2f} s."
    )
