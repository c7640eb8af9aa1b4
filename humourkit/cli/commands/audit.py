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
from humourkit.defaults import LEAK_THRESHOLD, NEAR_THRESHOLD, RESAMPLES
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


@app.command()
def score(
    reader: Reader,
    names: Corpora,
    predictions: Annotated[
        Path, Option(metavar="FILE", help="A column prediction, beside id, row (from 1) or text.")
    ],
    rival: Annotated[
        Path | None, Option(metavar="FILE", help="Another model's predictions, for a paired test.")
    ] = None,
    train: Annotated[
        list[str] | None,
        Option(
            metavar="CORPUS",
            autocompletion=corpus_names,
            help="What the model was trained on. Repeatable. Default: the task's own train split.",
        ),
    ] = None,
    hits: Annotated[
        list[Path] | None,
        Option(metavar="FILE", help="From `audit contamination`: its rows are the leaked ones. Repeatable."),
    ] = None,
    prediction_column: Annotated[str | None, Option(help="Default: prediction.")] = None,
    classes: Annotated[
        str | None, Option(help="The labels that the predictions 0, 1, 2 and so on stand for, with commas.")
    ] = None,
    invalid_as_wrong: Annotated[
        bool, Option("--invalid-as-wrong", help="Count a blank or unknown class as wrong, instead of exit 2.")
    ] = False,
    threshold: Threshold = NEAR_THRESHOLD,
    kinds: Kinds = "all",
    resamples: Annotated[int, Option(help="How often to resample joke families.")] = RESAMPLES,
    seed: Annotated[int, Option(help="Seeds the resampling.")] = 0,
    as_json: AsJson = False,
) -> None:
    """Score a model on leaked and on clean test rows. Baselines stand beside it."""
    from humourkit.audit import score_predictions

    result = score_predictions(
        names,
        predictions,
        rival=rival,
        train=train or None,
        hits=hits or (),
        prediction_column=prediction_column,
        classes=[name.strip() for name in classes.split(",")] if classes else (),
        invalid_as_wrong=invalid_as_wrong,
        threshold=threshold,
        kinds=kinds,
        resamples=resamples,
        seed=seed,
        options=reader.file_options(),
        storage=reader.storage,
    )
    show(result, as_json)


@app.command()
def split(
    reader: Reader,
    names: Corpora,
    out: Annotated[Path, Option(help="The folder for train.jsonl and test.jsonl.")],
    test: Annotated[float, Option(help="The share of rows to test on.")] = 0.2,
    dev: Annotated[float, Option(help="The share of rows for a dev side as well.")] = 0.0,
    seed: Annotated[int, Option(help="The same seed gives the same split.")] = 0,
    file_format: Annotated[str, Option("--format", help="jsonl, json, csv, tsv, parquet or xlsx.")] = "jsonl",
    group_by: Annotated[
        list[str] | None,
        Option(metavar="COLUMN", help="Keep each of its values on one side, or each source. Repeatable."),
    ] = None,
    drop_bridges: Annotated[
        bool, Option("--drop-bridges", help="If shared jokes chain the groups, drop the copies that cross.")
    ] = False,
    repeats: Annotated[bool, Option("--dedupe", help="Drop repeats first, as `audit dedupe` does.")] = False,
    conflicts: Annotated[
        str | None, Option(help="With --dedupe, for copies with different labels: keep, majority or drop.")
    ] = None,
    card: Annotated[
        bool, Option("--card", help="Add a data card, README.md, with which `datasets` loads the folder.")
    ] = False,
    terms: Annotated[
        list[str] | None,
        Option(metavar="[FILE=]TEXT", help="For the card: the licence of your own files. Repeatable."),
    ] = None,
    threshold: Threshold = NEAR_THRESHOLD,
    kinds: Kinds = "all",
    overwrite: Overwrite = False,
    as_json: AsJson = False,
) -> None:
    """Make a split with no joke family on two sides. It is seeded and stratified."""
    from humourkit.audit import split_corpus
    from humourkit.audit.splits import SplitFiles
    from humourkit.reports import publish

    if (terms and not card) or (conflicts and not repeats):
        raise InputError("--terms needs --card." if terms and not card else "--conflicts needs --dedupe.")
    selection = reader.load(names)
    SplitFiles.checked(out, file_format, selection.files, overwrite, dev=bool(dev), card=card)
    result = split_corpus(
        selection,
        test,
        dev=dev,
        seed=seed,
        threshold=threshold,
        kinds=kinds,
        group_by=group_by or (),
        drop_bridges=drop_bridges,
        dedupe=conflicts or "keep" if repeats else None,
    )
    if card:
        tell(*publish(result, out, file_format, terms=terms or (), overwrite=overwrite))
    else:
        tell(*result.write(out, file_format, overwrite=overwrite))
    show(result, as_json, out=out)


@app.command()
def dedupe(
    reader: Reader,
    names: Corpora,
    out: Annotated[Path, Option(help="The cleaned file. The record of dropped rows goes beside it.")],
    conflicts: Annotated[
        str, Option(help="For copies with different labels: keep, majority or drop.")
    ] = "keep",
    threshold: Threshold = NEAR_THRESHOLD,
    kinds: Kinds = "identical,near",
    overwrite: Overwrite = False,
    as_json: AsJson = False,
) -> None:
    """Write a corpus without its copies. A record beside it says what was dropped and why."""
    from humourkit import audit
    from humourkit.audit.deduplication import check_outputs

    selection = reader.load(names)
    check_outputs(out, selection.files, overwrite)
    result = audit.dedupe(selection, conflicts=conflicts, threshold=threshold, kinds=kinds)
    tell(*result.write(out, overwrite=overwrite))
    show(result, as_json, out=out)
