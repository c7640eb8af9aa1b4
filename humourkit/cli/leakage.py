"""`humourkit audit leakage`."""

import os
import sys
from itertools import takewhile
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


class LeakageCommand(TyperCommand):
    """`--against a.csv b.csv` would make the second corpus a prompt, and the gate would then pass."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        options = [option for option in self.get_params(ctx) if option.param_type_name == "option"]
        with_value = {name for option in options if not getattr(option, "is_flag", 0) for name in option.opts}
        words, after_against = takewhile("--".__ne__, args), False
        for word in words:
            after_against |= word.partition("=")[0] == "--against"
            if word in with_value:
                next(words, None)
            elif after_against and not word.startswith("-") and not ctx.resilient_parsing:
                raise InputError(
                    f"Is {word} a corpus or a prompt? Repeat --against for each corpus, or put a "
                    "pattern in quotes: --against 'data/*.csv'. Name a prompt before --against."
                )
        return super().parse_args(ctx, args)


@with_shared_options
def leakage(
    reader: Reader,
    prompts: Annotated[
        list[str] | None,  # As paths, patterns would arrive expanded, with no account of what was left out.
        Argument(
            metavar="PROMPT_FILE",
            help="Files, folders or patterns, before --against. Default: the configured ones, or ours.",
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
    from humourkit.guards.evaluated import load_whole
    from humourkit.settings import load_settings

    settings = load_settings()
    if against:
        selection = load_whole(against, reader.file_options(), reader.storage)
    else:
        configured = evaluated_corpora(settings, reader.storage, reader.file_options())
        selection = configured or reader.load(DEFAULT_CORPORA, labels=False)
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
