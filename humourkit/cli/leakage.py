"""`humourkit audit leakage`."""

import os
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer
from typer import Argument, Option
from typer.core import TyperCommand

from humourkit.cli.completing import corpus_names
from humourkit.cli.options import AsJson, Reader, with_shared_options
from humourkit.cli.running import FOUND, show_result, tell
from humourkit.defaults import LEAK_THRESHOLD
from humourkit.errors import InputError

if TYPE_CHECKING:
    from humourkit.guards import LeakageResult

_TABLES = {".csv", ".tsv", ".parquet", ".xlsx", ".xls", ".gz"}


class LeakageCommand(TyperCommand):
    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        words = [part for word in args for part in (word.split("=", 1) if word.startswith("--") else [word])]
        for option, corpus, following in zip(words, words[1:], words[2:], strict=False):
            suffix = Path(following).suffix.lower()
            alike = suffix in _TABLES or (suffix and suffix == Path(corpus).suffix.lower())
            if (
                option == "--against"
                and alike
                and not following.startswith("-")
                and not ctx.resilient_parsing
            ):
                raise InputError(
                    f"Is {following} a corpus or a prompt? Repeat --against for each corpus, or put a "
                    "pattern in quotes: --against 'data/*.csv'. Name a prompt before --against."
                )
        return super().parse_args(ctx, args)


@with_shared_options
def leakage(
    reader: Reader,
    prompts: Annotated[
        list[Path] | None,
        Argument(
            metavar="PROMPT_FILE",
            help="Files or folders. Default: the configured prompts, or else ours.",
        ),
    ] = None,
    against: Annotated[
        list[str] | None,
        Option(
            metavar="CORPUS",
            autocompletion=corpus_names,
            help="Repeatable. Default: the configured corpora, or else ccl2019 and chinesepun.",
        ),
    ] = None,
    threshold: Annotated[float, Option(help="The least similarity of a leak.")] = LEAK_THRESHOLD,
    as_json: AsJson = False,
) -> None:
    """Fail if a prompt quotes an evaluated row. It may be whole or in part, reworded or not."""
    from humourkit.guards import DEFAULT_CORPORA, check_leakage, evaluated_corpora
    from humourkit.settings import load_settings

    settings = load_settings()
    selection = None if against else evaluated_corpora(settings, reader.storage, reader.file_options())
    selection = selection or reader.load(against or DEFAULT_CORPORA, labels=False, whole=bool(against))
    result = check_leakage(prompts or settings.prompts, selection, threshold)
    if not prompts and settings.prompts is None:
        tell("No prompt file was named or configured, so this checked humourkit's own prompt.")
    report_leakage(result, as_json)
    if not result.passed:
        raise typer.Exit(FOUND)


def report_leakage(result: "LeakageResult", as_json: bool) -> None:
    from humourkit.reports.annotations import github_annotations
    from humourkit.reports.terminal.leakage import leakage_view

    show_result(result, leakage_view(result), as_json)
    if os.environ.get("GITHUB_ACTIONS") == "true":
        for annotation in github_annotations(result):
            print(annotation, file=sys.stderr if as_json else sys.stdout)
