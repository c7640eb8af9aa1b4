"""Theoretical laughter time, with its working."""

from humourkit.corpora.table import counted
from humourkit.measures.formula import GagTime, LaughterTime
from humourkit.measures.formula.values import DRAWS, RANGES
from humourkit.reports.plain import figure, one_line
from humourkit.reports.terminal.pieces import View, line, noted, signed
from humourkit.reports.terminal.tables import table

_SHOWN = 30


def laughter_view(result: LaughterTime, every_row: bool = False) -> View:
    most = None if every_row else _SHOWN
    yield line(
        f"Theoretical laughter time, Σ y·G: {result.seconds:,.2f} s over {counted(len(result.gags), 'gag')}",
        "bold",
    )
    labels = f" Labels: {result.labelled_by}." if result.labelled_by else ""
    yield line(one_line(f"Scorer: {result.scorer}.{labels}"))
    yield line(f"Not from the book: {' '.join(result.assumptions)}", "yellow")
    yield line("This is the formula's best case, k = 1. It is not a measurement of laughter.")
    yield from noted(result.notes)
    if result.without_mechanism:
        yield line(f"With no mechanism, and so no time: {counted(result.without_mechanism, 'gag')}.", "dim")
    yield ""
    for gag in result.gags[:most]:
        yield from _working(gag)
    if most and len(result.gags) > most:
        yield line(f"And {len(result.gags) - most:,} more, which --all, --out and --json give.", "dim")
    yield ""
    yield table(
        ["Unit", "Gags", "Seconds", "At lowest G", "At highest G"],
        [
            (
                unit.name,
                unit.gags,
                *(f"{s:,.2f}" for s in (unit.seconds, unit.least_seconds, unit.most_seconds)),
            )
            for unit in result.units[:most]
        ],
    )
    if most and len(result.units) > most:
        yield line(f"And {len(result.units) - most:,} more, which --all and --json give.", "dim")
    yield from _variations(result)
    yield from signed(result.signature)


def _working(gag: GagTime) -> View:
    yield line(f"{one_line(f'{gag.part}#{gag.id}', 200)}  {one_line(gag.text, 40)}".rstrip(), "dim")
    working = f"y {gag.y:g} ({gag.y_from}) × G {gag.g:g} s ({gag.g_from}) = {gag.seconds:g} s"
    yield line(one_line(working), indent=2)


def _variations(result: LaughterTime) -> View:
    if not result.variations:
        return
    yield ""
    yield line("If the placeholders were different", "bold")
    yield table(
        ["", "Setting", "Seconds", "Change", "Ranks alike (ρ)"],
        [
            (
                *(varied.varies, varied.setting, f"{varied.seconds:,.2f}"),
                f"{varied.seconds / result.seconds - 1:+z.0%}" if result.seconds else "n/a",
                figure(varied.rankings),
            )
            for varied in result.variations
        ],
        left=2,
    )
    if result.least_rankings is not None:
        yield line(
            f"Over {DRAWS} draws of each mechanism's G on its own, the gags' ranks are never less alike "
            f"than ρ = {figure(result.least_rankings)}."
        )
    yield line(RANGES, "dim")
