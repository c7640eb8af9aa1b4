"""Blocks drawn as HTML that needs no other file and no network, and where a page may be written."""

import base64
import hashlib
import re
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any

import jinja2
from markupsafe import Markup

from humourkit import __version__
from humourkit.corpora.table import counted
from humourkit.errors import InputError
from humourkit.outputs import check_destination, whole_file
from humourkit.reports.areas.phrases import interval
from humourkit.reports.blocks import drawn, in_medium
from humourkit.reports.registry import say
from humourkit.text import differences
from humourkit.wording import figure, percent

_FOLDER = Path(__file__).parent
_ENDINGS = (".html", ".htm", "")
# Only our own commands are set as code. Backticks in a user's text stay as they are.
_COMMAND = re.compile(r"`((?:humourkit |audit |label |measure |--)[^`]*)`")


def write_page(result: Any, out: Path, inputs: Sequence[Path], overwrite: bool) -> None:
    """Write any result to `out` as a page, which never replaces one of the `inputs`."""
    check_page_destination(out, inputs, overwrite)
    with whole_file(out) as scratch:
        scratch.write_text(render(result), encoding="utf-8", errors="backslashreplace", newline="\n")


def check_page_destination(out: Path, inputs: Sequence[Path], overwrite: bool) -> None:
    """Refuse a place where a page may not be written. An earlier report may be replaced without asking."""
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


def render(result: Any, template: str = "page.html") -> str:
    """Return a result as HTML: a whole page, or with `notebook.html` a fragment that has no script."""
    blocks = list(in_medium(say(result), "page"))
    return _environment().get_template(template).render(blocks=blocks, whole=template == "page.html")


@cache
def _environment() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(_FOLDER),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.policies["json.dumps_kwargs"] = {"ensure_ascii": False, "separators": (",", ":")}
    environment.filters |= {
        **{each.__name__: each for each in (percent, figure, interval, counted, drawn, in_medium)},
        "number": "{:,}".format,
        "prose": lambda text: Markup(_COMMAND.sub(r"<code>\1</code>", str(Markup.escape(text)))),
        "kind": lambda block: type(block).__name__,
        # The square root keeps small shares visible.
        "shade": lambda share: f"{0.62 * share**0.5:.3f}",
    }
    style, script = ((_FOLDER / name).read_text("utf-8") for name in ("report.css", "families.js"))
    environment.globals |= {
        "version": __version__,
        "differences": differences,
        "style": Markup(style),
        "script": Markup(script),
        # A page may run this one script and fetch nothing, whatever a joke contains.
        "script_hash": base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    }
    return environment
