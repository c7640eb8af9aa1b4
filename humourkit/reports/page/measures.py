"""The page of a measure."""

from pathlib import Path

from humourkit.measures import FramesResult, PunsResult, SurprisalResult
from humourkit.reports.page import write_page


def write_plot(
    result: SurprisalResult | FramesResult | PunsResult, out: Path | str, *, overwrite: bool = False
) -> None:
    """Write a measure's plots and figures to `out` as one page. Only `overwrite` replaces another file."""
    write_page(result, Path(out), result.files, overwrite)
