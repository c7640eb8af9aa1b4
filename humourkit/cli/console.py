"""Starting a command, and printing what it returns."""

import atexit
import gc
import io
import logging
import os
import sys
from collections.abc import Iterable
from typing import Any

import typer

from humourkit.cli.failures import FOUND as FOUND

APP_SETTINGS: dict[str, Any] = {
    "no_args_is_help": True,
    "rich_markup_mode": None,
    "pretty_exceptions_enable": False,
    "context_settings": {"help_option_names": ["-h", "--help"], "max_content_width": 110},
}


def run_app(app: typer.Typer, name: str, arguments: list[str]) -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            # On Windows a pipe gets the local code page, and most of those would turn Chinese into escapes.
            piped = not stream.isatty() and "PYTHONIOENCODING" not in os.environ
            lossy = piped and not "笑".encode(stream.encoding, "ignore")
            stream.reconfigure(encoding="utf-8" if lossy else None, errors="backslashreplace")
    # A corpus is millions of objects that are all kept, so looking for garbage among them is wasted.
    gc.set_threshold(1_000_000)
    atexit.register(gc.freeze)
    log = logging.getLogger("humourkit")
    log.handlers, log.propagate = [logging.StreamHandler()], False
    log.setLevel(logging.INFO)
    # Given the arguments, Typer leaves them as typed. On Windows it would expand any text with a star in it.
    app(arguments, prog_name=name)


def tell(*messages: str) -> None:
    from humourkit.reports.plain import printable

    for message in messages:
        print(printable(message), file=sys.stderr)


def show(view: Iterable[Any], *, aside: bool = False) -> None:
    """Print a view to standard output, or as an aside to standard error."""
    from rich.console import Console
    from rich.text import Text

    from humourkit.reports.terminal.pieces import Unbroken, wrapped

    console = Console(stderr=aside, highlight=False, markup=False, emoji=False)
    if not console.is_terminal and "COLUMNS" not in os.environ:
        console.width = 200
    for piece in view:
        if not isinstance(piece, Text):
            console.print(piece)
        elif console.is_terminal and not isinstance(piece, Unbroken):
            console.print(wrapped(piece))
        else:  # In a pipe or a log, a sentence stays on one line, where a search will find it.
            console.print(piece, soft_wrap=True)


def show_result(result: Any, view: Iterable[Any], as_json: bool, **more: Any) -> None:
    if not as_json:
        show(view)
        return
    from humourkit.reports.as_json import to_json

    print(to_json(result, ascii_only=(sys.stdout.encoding or "").lower() != "utf-8", **more))
