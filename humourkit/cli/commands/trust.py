"""`humourkit label`: stability, validate and report."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from humourkit.cli.commands.measure import AssumeLargest, Book, Values
from humourkit.cli.console import show_result, tell
from humourkit.cli.options import (
    AsJson,
    DataDir,
    Encoding,
    Offline,
    Overwrite,
    Reader,
    Resamples,
    RunFolder,
    Seed,
    SheetName,
)
from humourkit.defaults import RESAMPLES

app = typer.Typer()

RunFolders = Annotated[list[Path], Argument(metavar="RUN", help="Runs' folders: models', people's or both.")]
Recall = Annotated[
    float | None,
    Option(help="Fit each threshold to reach this recall. Default: most recall less false positives."),
]


def _files_of(folders: list[Path]) -> list[Path]:
    from humourkit.labelling import open_run

    return [file for folder in folders for file in open_run(folder).files]


@app.command()
def stability(
    folders: RunFolders,
    consensus: Annotated[
        Path | None, Option(help="Write each row's consensus to a CSV, JSONL, Parquet or xlsx file.")
    ] = None,
    per_label: Annotated[
        bool,
        Option("--per-label/--primary-only", help="Show each category too, or only the primary mechanism."),
    ] = True,
    resamples: Resamples = RESAMPLES,
    seed: Seed = 0,
    overwrite: Overwrite = False,
    as_json: AsJson = False,
) -> None:
    """How far labels change between models, people and samples."""
    from humourkit.corpora.writer import check_output
    from humourkit.labelling import export_consensus, measure_stability
    from humourkit.reports.terminal.trust import stability_view

    if consensus:
        check_output(consensus, overwrite=overwrite)
    result = measure_stability(folders, resamples=resamples, seed=seed)
    written = export_consensus(folders, consensus, overwrite=overwrite) if consensus else None
    show_result(result, stability_view(result, per_label=per_label), as_json, consensus=written)
    if written:
        left_out = f" Left out {written.left_out:,} that not every run labelled." if written.left_out else ""
        tied = (
            f" The votes tie on {written.unsettled:,}: see the column unsettled." if written.unsettled else ""
        )
        tell(
            *written.notes, f"Wrote the consensus on {written.rows:,} rows to {written.out}.{tied}{left_out}"
        )


@app.command()
def validate(
    folder: RunFolder,
    against: Annotated[
        list[Path] | None, Option(metavar="RUN", help="A person's run to score against. May be repeated.")
    ] = None,
    control: Annotated[
        list[str] | None,
        Option(help="The control for puns: ccl2019 or ccl2018. Default: each that the run has."),
    ] = None,
    recall: Recall = None,
    save_calibration: Annotated[
        Path | None, Option(help="Write the thresholds as JSON, for `label export --calibration`.")
    ] = None,
    taxonomy: Annotated[
        Path | None,
        Option(metavar="FILE", help="The run's taxonomy, with another mapping to people's labels."),
    ] = None,
    resamples: Resamples = RESAMPLES,
    seed: Seed = 0,
    data_dir: DataDir = None,
    offline: Offline = False,
    overwrite: Overwrite = False,
    as_json: AsJson = False,
) -> None:
    """How accurate a run is against people's labels. Thresholds are fitted to them too."""
    from humourkit.labelling import validate_run
    from humourkit.outputs import check_destination
    from humourkit.reports.terminal.trust import validation_view

    if save_calibration:
        inputs = [*_files_of([folder, *(against or ())]), *([taxonomy] if taxonomy else [])]
        check_destination(save_calibration, inputs=inputs, overwrite=overwrite)
    result = validate_run(
        folder,
        against=against or (),
        controls=control or None,
        recall=recall,
        taxonomy=taxonomy,
        resamples=resamples,
        seed=seed,
        storage=Reader(data_dir=data_dir, offline=offline).storage,
    )
    show_result(result, validation_view(result), as_json)
    if save_calibration:
        result.calibration.save(save_calibration, overwrite=overwrite)
        tell(f"Wrote {save_calibration}. `humourkit label export --calibration` applies it.")


@app.command()
def report(
    folders: RunFolders,
    out: Annotated[Path, Option(help="The page to write. An earlier report is replaced.")] = Path(
        "labels.html"
    ),
    recall: Recall = None,
    resamples: Resamples = RESAMPLES,
    seed: Seed = 0,
    data_dir: DataDir = None,
    offline: Offline = False,
    overwrite: Overwrite = False,
    as_json: AsJson = False,
) -> None:
    """Label health, stability and accuracy on one HTML page."""
    from humourkit.labelling import report_on_labels
    from humourkit.reports.page.document import check_page_destination
    from humourkit.reports.page.labels import write_label_page
    from humourkit.reports.terminal.trust import label_report_view

    check_page_destination(out, _files_of(folders), overwrite)
    storage = Reader(data_dir=data_dir, offline=offline).storage
    result = report_on_labels(folders, recall=recall, resamples=resamples, seed=seed, storage=storage)
    write_label_page(result, out, overwrite=overwrite)
    show_result(result, label_report_view(result), as_json, out=out)
    tell(f"Wrote {out}")


@app.command()
def study(
    folder: Annotated[Path, Argument(metavar="RUN", help="A run on a corpus with funniness grades.")],
    scores: Annotated[
        list[Path] | None,
        Option(metavar="FILE", help="Further scores to test, with a column text, id or row. Repeatable."),
    ] = None,
    score_column: Annotated[
        list[str] | None,
        Option(help="A column of --scores. Default: score, or the numeric ones. Repeatable."),
    ] = None,
    claims: Annotated[
        list[Path] | None, Option(metavar="FILE", help="A TOML file of claims to test beside C1. Repeatable.")
    ] = None,
    stability_with: Annotated[
        list[Path] | None,
        Option(metavar="RUN", help="Another run, to show the labels' stability. Repeatable."),
    ] = None,
    folds: Annotated[
        int | None, Option(help="Cross-validate by joke family. Default: the published split, or else 5.")
    ] = None,
    test: Annotated[
        float | None, Option(help="Instead, hold out this share of rows once, by family.")
    ] = None,
    resamples: Resamples = RESAMPLES,
    seed: Annotated[int, Option(help="Seeds the split, the resamples and the permutations.")] = 0,
    taxonomy: Values = None,
    book: Book = False,
    assume_largest: AssumeLargest = False,
    out: Annotated[Path | None, Option(help="Write an HTML page, with forest plots.")] = None,
    encoding: Encoding = None,
    sheet: SheetName = None,
    data_dir: DataDir = None,
    overwrite: Overwrite = False,
    as_json: AsJson = False,
) -> None:
    """Test if the labels predict funniness. Compares the formula and fitted weights with two baselines."""
    from humourkit.corpora import Storage
    from humourkit.reports.page.document import check_page_destination
    from humourkit.reports.page.study import write_study_page
    from humourkit.reports.terminal.study import study_view
    from humourkit.study import run_study

    if out:
        check_page_destination(out, [*(scores or ()), *(claims or ())], overwrite)
    result = run_study(
        folder,
        scores=scores or (),
        score_columns=score_column or (),
        claims=claims or (),
        stability_with=stability_with or (),
        folds=folds,
        test=test,
        resamples=resamples,
        seed=seed,
        taxonomy=taxonomy,
        book=book,
        assume_largest=assume_largest,
        encoding=encoding,
        sheet=sheet,
        storage=Storage(data_dir),
    )
    if out:
        write_study_page(result, out, overwrite=overwrite)
    show_result(result, study_view(result), as_json)
    tell(f"Wrote {out}" if out else "Add --out study.html for the forest plots.")
