"""The page of a label report."""

from pathlib import Path

from humourkit.labelling import LabelReport
from humourkit.reports.page import write_page


def write_label_page(report: LabelReport, out: Path | str, *, overwrite: bool = False) -> None:
    """Write health, stability and accuracy to `out` as one page. Only `overwrite` replaces another file."""
    write_page(report, Path(out), (), overwrite)
