"""`humourkit audit score`, `split` and `dedupe`: making a clean benchmark, and scoring a model on one."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Option

from humourkit.cli.commands.audit import Kinds, Threshold
from humourkit.cli.console import APP_SETTINGS, show, tell
from humourkit.cli.options import AsJson, Corpora, Overwrite, Reader, corpus_names
from humourkit.defaults import NEAR_THRESHOLD, RESAMPLES
from humourkit.errors import InputError

app = typer.Typer(**APP_SETTINGS)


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
