"""Starting a command, and printing what it returns."""

import atexit
import gc
import io
import logging
import os
import sys
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any

import typer

from humourkit.wording import printable

if TYPE_CHECKING:
    from humourkit.reports.blocks import Block

APP_SETTINGS: dict[str, Any] = {
    "no_args_is_help": True,
    "rich_markup_mode": None,
    "pretty_exceptions_enable": False,
    "context_settings": {"help_option_names": ["-h", "--help"], "max_content_width": 110},
}


def run_app(app: typer.Typer, name: str, arguments: list[str]) -> None:
    """Prepare the standard streams and the log, and run the program `name` on its arguments."""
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
    """Print messages to standard error."""
    for message in messages:
        print(printable(message), file=sys.stderr)


def show(result: Any, as_json: bool, keys: Mapping[str, Any] | None = None, **options: Any) -> None:
    """Print any result: as JSON, with these further `keys`, or in words, with these `options`."""
    if as_json:
        from humourkit.reports.machines import to_json

        print(to_json(result, ascii_only=(sys.stdout.encoding or "").lower() != "utf-8", **keys or {}))
    else:
        from humourkit.reports.registry import say

        _print(say(result, **options), stderr=False)


def aside(blocks: Iterable["Block"]) -> None:
    """Print the blocks of a report to standard error."""
    _print(blocks, stderr=True)


def _print(blocks: Iterable["Block"], stderr: bool) -> None:
    from rich.console import Console

    from humourkit.reports.terminal import draw

    console = Console(stderr=stderr, highlight=False, markup=False, emoji=False)
    if not console.is_terminal and "COLUMNS" not in os.environ:
        console.width = 200
    draw(blocks, console)
