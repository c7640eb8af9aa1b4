"""An audit as one self-contained HTML page."""

import base64
import hashlib
from pathlib import Path

from markupsafe import Markup

from humourkit.audit import CHECKS, AuditReport, Severity
from humourkit.corpora import Unspecified
from humourkit.reports import wording
from humourkit.reports.page import plots
from humourkit.reports.page.document import PAGES, render, save_page
from humourkit.reports.page.family_data import family_data
from humourkit.text import differences


def write_page(report: AuditReport, out: Path, overwrite: bool) -> None:
    save_page(render_page(report), out, report.copies.files, overwrite)


def render_page(report: AuditReport) -> str:
    script = (PAGES / "families.js").read_text(encoding="utf-8")
    # Beside each other, an origin of 1 and a grade of 3 must not look like a conflict.
    captions = {
        file.name: "label" if isinstance(part.kind, Unspecified) else part.kind.name
        for part in report.copies.parts
        for file in part.splits or [part]
    }
    return render(
        "report.html",
        report=report,
        title=", ".join(dict.fromkeys(p.name if "*" in p.task else p.task for p in report.copies.parts)),
        tally={severity: sum(f.severity is severity for f in report.findings) for severity in Severity},
        passed=[name for name in CHECKS if name in report.checks_run - {f.check for f in report.findings}],
        not_run={name: needs for name, needs in CHECKS.items() if name not in report.checks_run},
        sources=list(dict.fromkeys(part.source for part in report.parts if part.source)),
        families=family_data(report.families, captions),
        captions=captions,
        plots=plots,
        wording=wording,
        differences=differences,
        script=Markup(script),
        # The page may run this one script and fetch nothing, whatever a joke contains.
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    )
