"""Results as words, terminal output, JSON and HTML. Nothing here prints."""

from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from humourkit.audit import AuditReport


def write_html(report: "AuditReport", out: Path | str, *, overwrite: bool = False) -> None:
    """Write an audit as one page that needs no other file and no network."""
    from humourkit.reports.page.audit import write_page

    write_page(report, Path(out), overwrite)
