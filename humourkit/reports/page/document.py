"""What every HTML page shares: its templates' environment, its style, and where it may be written."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import jinja2
from markupsafe import Markup

from humourkit import __version__
from humourkit.corpora.table import counted
from humourkit.errors import InputError
from humourkit.outputs import check_destination, whole_file
from humourkit.reports import plain

PAGES = Path(__file__).parent
_ENDINGS = (".html", ".htm", "")


def check_page_destination(out: Path, inputs: Sequence[Path], overwrite: bool) -> None:
    """An earlier report may be replaced without asking."""
    if out.is_file() and not overwrite:
        with out.open("rb") as earlier:
            overwrite = b'<meta name="generator" content="humourkit' in earlier.read(300)
    check_destination(out, inputs=inputs, overwrite=overwrite)
    if out.suffix.lower() not in _ENDINGS:
        raise InputError(
            f"The report is HTML, so name it {out.with_suffix('.html')}. A browser prints it as PDF."
        )
    if out.is_file() and out.resolve().suffix.lower() not in _ENDINGS:
        raise InputError(f"{out} is a link to {out.resolve()}, which is not a page. Choose another name.")


def render(template: str, **context: Any) -> str:
    """Fill in a template from this folder. Most extend `base.html`."""
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(PAGES),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.policies["json.dumps_kwargs"] = {"ensure_ascii": False, "separators": (",", ":")}
    environment.filters |= {
        "percent": plain.percent,
        "counted": counted,
        "number": "{:,}".format,
        "figure": plain.figure,
        "interval": plain.interval,
    }
    style = Markup((PAGES / "report.css").read_text(encoding="utf-8"))
    return environment.get_template(template).render(version=__version__, style=style, **context)


def save_page(html: str, out: Path, inputs: Sequence[Path], overwrite: bool) -> None:
    check_page_destination(out, inputs, overwrite)
    with whole_file(out) as scratch:
        scratch.write_text(html, encoding="utf-8", errors="backslashreplace", newline="\n")
