"""The page of the reward experiment."""

from pathlib import Path

from humourkit.reports.page import write_page
from humourkit.rl import ArmComparison


def write_arms_page(comparison: ArmComparison, out: Path | str, *, overwrite: bool = False) -> None:
    """Write the arms, with their curves, to `out` as one page. Only `overwrite` replaces another file."""
    write_page(comparison, Path(out), comparison.inputs, overwrite)
