"""The page of a study."""

from pathlib import Path

from humourkit.reports.page import write_page
from humourkit.study import Study


def write_study_page(study: Study, out: Path | str, *, overwrite: bool = False) -> None:
    """Write a study and its forest plots to `out` as one page. Only `overwrite` replaces another file."""
    write_page(study, Path(out), study.inputs, overwrite)
