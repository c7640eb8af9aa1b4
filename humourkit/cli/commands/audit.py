"""`humourkit audit`."""

import os
import sys
from itertools import takewhile
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer
from typer import Argument, Option
from typer.core import TyperCommand

from humourkit.cli.console import APP_SETTINGS, show, tell
from humourkit.cli.failures import FOUND
from humourkit.cli.options import NAMING, AsJson, Corpora, DataDir, Overwrite, Reader, corpus_names
from humourkit.defaults import LEAK_THRESHOLD, NEAR_THRESHOLD
from humourkit.errors import InputError
from humourkit.wording import one_line

if TYPE_CHECKING:
    from humourkit.audit import DuplicatesResult
    from humourkit.guards import LeakageResult


app = typer.Typer(help="Find what is wrong with a corpus or a prompt, and repair it.", **APP_SETTINGS)

Threshold = Annotated[float, Option(help="The least similarity of a near copy, above 0 and at most 1.")]
Kinds = Annotated[
    str, Option(help="The kinds of copy to seek: identical, near, retold, fragment, with commas, or all.")
]
FailOn = Annotated[
    list[str] | None,
    Option(help="Exit 1 on these findings: checks such as conflicts,split-leakage, or problem or warning."),
]
PairsFile = Annotated[
    Path | None, Option("--pairs", help="Write the pairs to this CSV, JSONL, Parquet or xlsx file.")
]
Show = Annotated[int, Option("--show", min=0, max=10, help="How many pairs to show.")]


@app.command()
def corpora(
    as_json: AsJson = False,
    data_dir: DataDir = None,
    offline: Annotated[bool, Option("--offline", hidden=True)] = False,
) -> None:
    """List the public corpora. Says what their labels mean, their licences, and which are on disk."""
    from humourkit.corpora import Storage, catalogue
    from humourkit.signature import sign

    entries = catalogue(Storage(data_dir, offline))
    show({"corpora": entries, "signature": sign()} if as_json else entries, as_json)


@app.command()
def report(
    reader: Reader,
    names: Corpora,
    out: Annotated[Path | None, Option(help="Write the report to this HTML file.")] = None,
    fail_on: FailOn = None,
    threshold: Threshold = NEAR_THRESHOLD,
    kinds: Kinds = "all",
    overwrite: Overwrite = False,
    as_json: AsJson = False,
) -> None:
    """Run every check. With --out, the findings, plots and joke families go on one page."""
    from humourkit.audit import run_audit
    from humourkit.audit.report import gate_names
    from humourkit.reports import write_html
    from humourkit.reports.page import check_page_destination

    gate_names(fail_on or ())
    selection = reader.load(names)
    if out:
        check_page_destination(out, selection.files, overwrite)
    result = run_audit(selection, threshold, kinds)
    if out:
        write_html(result, out, overwrite=overwrite)
    show(result, as_json)
    tell(f"Wrote {out}" if out else "Add --out report.html for the plots, the examples and every family.")
    _gate(result, fail_on)


@app.command()
def duplicates(
    reader: Reader,
    names: Corpora,
    threshold: Threshold = NEAR_THRESHOLD,
    kinds: Kinds = "identical,near",
    pairs: PairsFile = None,
    shown: Show = 3,
    fail_on: FailOn = None,
    overwrite: Overwrite = False,
    as_json: AsJson = False,
) -> None:
    """Find copies, and test their labels against chance."""
    from humourkit.audit import find_duplicates
    from humourkit.audit.report import gate_names
    from humourkit.corpora.writer import check_output

    gate_names(fail_on or ())
    selection = reader.load(names)
    if pairs:
        check_output(pairs, inputs=selection.files, overwrite=overwrite)
    result = find_duplicates(selection, threshold, kinds)
    if pairs:
        tell(*result.write_pairs(pairs, overwrite=overwrite), f"Wrote {pairs}")
    show(result, as_json, show=shown)
    _gate(result, fail_on)


def _gate(result: "DuplicatesResult", fail_on: list[str] | None) -> None:
    from humourkit.audit import failing

    if findings := failing(result, fail_on or ()):
        tell(*(one_line(f"Failed on {each.check}: {each.words().headline}.") for each in findings))
        raise typer.Exit(FOUND)


@app.command()
def overlap(
    reader: Reader,
    a: Annotated[str, Argument(metavar="A", help=NAMING, autocompletion=corpus_names)],
    b: Annotated[str, Argument(metavar="B", help="Likewise.", autocompletion=corpus_names)],
    threshold: Threshold = NEAR_THRESHOLD,
    kinds: Kinds = "identical,near",
    pairs: PairsFile = None,
    shown: Show = 3,
    overwrite: Overwrite = False,
    as_json: AsJson = False,
) -> None:
    """Count the rows of A that have a copy in B."""
    from humourkit.audit import find_overlap
    from humourkit.corpora.writer import check_output

    first, second = reader.load([a], labels=False, beside=[b]), reader.load([b], labels=False, beside=[a])
    if pairs:
        check_output(pairs, inputs=first.files + second.files, overwrite=overwrite)
    result = find_overlap(first, second, threshold, kinds)
    if pairs:
        tell(*result.write_pairs(pairs, overwrite=overwrite), f"Wrote {pairs}")
    show(result, as_json, vars(result.overlap), show=shown)


class _LeakageCommand(TyperCommand):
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


@app.command(cls=_LeakageCommand)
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


def report_leakage(result: "LeakageResult", as_json: bool) -> None:
    """Print a leak check, with annotations under GitHub Actions, and exit 1 if it found a leak."""
    show(result, as_json)
    if os.environ.get("GITHUB_ACTIONS") == "true":
        from humourkit.reports.machines import github_annotations

        for annotation in github_annotations(result):
            print(annotation, file=sys.stderr if as_json else sys.stdout)
    if not result.passed:
        raise typer.Exit(FOUND)
