"""An audit as one self-contained HTML page."""

import base64
import hashlib
from collections.abc import Sequence
from pathlib import Path

import jinja2
from markupsafe import Markup

from humourkit import __version__
from humourkit.audit import CHECKS, AuditReport, Severity
from humourkit.corpora import Unspecified
from humourkit.corpora.table import counted
from humourkit.errors import InputError
from humourkit.outputs import check_destination, whole_file
from humourkit.reports import plain, wording
from humourkit.reports.page import plots
from humourkit.reports.page.family_data import family_data
from humourkit.text.differences import differences

_HERE = Path(__file__).parent


def check_page_destination(out: Path, inputs: Sequence[Path], overwrite: bool) -> None:
    """An earlier report may be replaced without asking."""
    if out.is_file() and not overwrite:
        with out.open("rb") as earlier:
            overwrite = b'<meta name="generator" content="humourkit' in earlier.read(300)
    check_destination(out, inputs=inputs, overwrite=overwrite)
    if out.suffix.lower() not in (".html", ".htm", ""):
        raise InputError(
            f"The report is HTML, so name it {out.with_suffix('.html')}. A browser prints it as PDF."
        )


def write_page(report: AuditReport, out: Path, overwrite: bool) -> None:
    check_page_destination(out, report.copies.files, overwrite)
    with whole_file(out) as scratch:
        scratch.write_text(render_page(report), encoding="utf-8", errors="backslashreplace", newline="\n")


def render_page(report: AuditReport) -> str:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(_HERE),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.policies["json.dumps_kwargs"] = {"ensure_ascii": False, "separators": (",", ":")}
    environment.filters |= {"percent": plain.percent, "counted": counted, "number": "{:,}".format}
    script = (_HERE / "families.js").read_text(encoding="utf-8")
    # Beside each other, an origin of 1 and a grade of 3 must not look like a conflict.
    captions = {
        p.name: "label" if isinstance(p.label_kind, Unspecified) else p.label_kind.name for p in report.parts
    }
    return environment.get_template("report.html").render(
        report=report,
        version=__version__,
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
        style=Markup((_HERE / "report.css").read_text(encoding="utf-8")),
        script=Markup(script),
        # The page may run this one script and fetch nothing, whatever a joke contains.
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    )
