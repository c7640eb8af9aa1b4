"""A measure's result as one self-contained page of plots."""

from pathlib import Path

from humourkit.measures import FramesResult, PunsResult, SurprisalResult
from humourkit.reports import measure_wording as wording
from humourkit.reports.page import measure_charts as charts
from humourkit.reports.page.document import render, save_page

_MOST_TEXTS = 50


def write_plot(
    result: SurprisalResult | FramesResult | PunsResult, out: Path | str, *, overwrite: bool = False
) -> None:
    """Write the result's plots and figures as a page that needs no other file and no network."""
    template = {SurprisalResult: "surprisal", FramesResult: "frames", PunsResult: "puns"}[type(result)]
    html = render(f"measure_{template}.html", result=result, wording=wording, charts=charts, most=_MOST_TEXTS)
    save_page(html, Path(out), result.files, overwrite)
