"""`humourkit label`: stability, validate, estimate, report and study."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from humourkit.cli.console import aside, show, tell
from humourkit.cli.options import AsJson, DataDir, Formula, OneSet, Overwrite, Places, RunFolder
from humourkit.defaults import RESAMPLES, WIDTH

app = typer.Typer()

RunFolders = Annotated[list[Path], Argument(metavar="RUN", help="Runs' folders: models', people's or both.")]
Recall = Annotated[
    float | None,
    Option(help="Fit each threshold to reach this recall. Default: most recall less false positives."),
]
AssumeRandom = Annotated[
    bool, Option("--assume-random", help="Take people's rows of unknown draw to have had equal chances.")
]
ClaimFiles = Annotated[
    list[Path] | None, Option(metavar="FILE", help="A TOML file of claims to test beside C1. Repeatable.")
]
_PEOPLE = "People's runs on a sample of the rows, with any adjudication, or a folder of them."


@dataclass(frozen=True)
class _Resampling:
    resamples: Annotated[int, Option(help="How often to resample joke families, for the intervals.")] = (
        RESAMPLES
    )
    seed: Annotated[int, Option(help="Seeds the resampling, and any split or permutation.")] = 0


def _files_of(folders: list[Path]) -> list[Path]:
    from humourkit.labelling.runs.raters import runs_named

    return [file for folder in folders for run in runs_named(folder) for file in run.files]


def _run_and_people(folders: list[Path], against: list[Path]) -> tuple[Path, list[Path]]:
    """An option takes one value, so the runs after the first of `--against` arrive among the arguments."""
    from humourkit.labelling.runs.raters import runs_named

    models = (each for each in folders if not any(run.configuration.by_person for run in runs_named(each)))
    rest = list(folders)
    rest.remove(run := next(models, folders[0]))
    return run, [*against, *rest]


@app.command()
def stability(
    places: Places,
    resampling: _Resampling,
    folders: RunFolders,
    consensus: Annotated[
        Path | None, Option(help="Write each row's consensus to a CSV, JSONL, Parquet or xlsx file.")
    ] = None,
    per_label: Annotated[
        bool,
        Option("--per-label/--primary-only", help="Show each category too, or only the primary mechanism."),
    ] = True,
    overwrite: Overwrite = False,
    as_json: AsJson = False,
) -> None:
    """How far labels change between models, people and samples."""
    from humourkit.corpora.writer import check_output
    from humourkit.labelling import export_consensus, measure_stability
    from humourkit.reports.areas.labelling import consensus_export

    if consensus:
        check_output(consensus, overwrite=overwrite)
    result = measure_stability(folders, **vars(resampling), storage=places.storage)
    written = export_consensus(folders, consensus, overwrite=overwrite) if consensus else None
    show(result, as_json, {"consensus": written}, per_label=per_label)
    if written:
        aside(consensus_export(written))


@app.command()
def validate(
    places: Places,
    resampling: _Resampling,
    folder: RunFolder,
    against: Annotated[
        list[Path] | None,
        Option(metavar="RUN", help="A person's run, or a folder of them. Repeatable."),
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
    overwrite: Overwrite = False,
    as_json: AsJson = False,
) -> None:
    """How accurate a run is against people's labels. Thresholds are fitted to them too."""
    from humourkit.labelling import validate_run
    from humourkit.outputs import check_destination

    if save_calibration:
        inputs = [*_files_of([folder, *(against or ())]), *([taxonomy] if taxonomy else [])]
        check_destination(save_calibration, inputs=inputs, overwrite=overwrite)
    result = validate_run(
        folder,
        against=against or (),
        controls=control or None,
        recall=recall,
        taxonomy=taxonomy,
        **vars(resampling),
        storage=places.storage,
    )
    show(result, as_json)
    if save_calibration:
        result.calibration.save(save_calibration, overwrite=overwrite)
        tell(f"Wrote {save_calibration}. `humourkit label export --calibration` applies it.")


@app.command()
def estimate(
    places: Places,
    folders: Annotated[list[Path], Argument(metavar="RUN", help="A model's run.")],
    against: Annotated[list[Path], Option(metavar="RUN...", help=_PEOPLE)],
    assume_random: AssumeRandom = False,
    claims: ClaimFiles = None,
    width: Annotated[
        float, Option(help="Say how many more labels make a share's interval this wide.")
    ] = WIDTH,
    claim_width: Annotated[
        float | None, Option(help="The same for a claim, in grades. Default: half of its width.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Correct a run's shares and claims. People's labels on a sample give them valid intervals."""
    from humourkit.study import estimate_labels

    result = estimate_labels(
        *_run_and_people(folders, against),
        assume_random=assume_random,
        claims=claims or (),
        width=width,
        claim_width=claim_width,
        storage=places.storage,
    )
    show(result, as_json)


@app.command()
def report(
    places: Places,
    resampling: _Resampling,
    folders: RunFolders,
    out: Annotated[Path, Option(help="The page to write. An earlier report is replaced.")] = Path(
        "labels.html"
    ),
    assume_random: AssumeRandom = False,
    recall: Recall = None,
    overwrite: Overwrite = False,
    as_json: AsJson = False,
) -> None:
    """Label health, stability and accuracy on one HTML page."""
    from humourkit.labelling import report_on_labels
    from humourkit.reports.page import check_page_destination
    from humourkit.reports.page.labels import write_label_page

    check_page_destination(out, _files_of(folders), overwrite)
    result = report_on_labels(
        folders, assume_random=assume_random, recall=recall, **vars(resampling), storage=places.storage
    )
    write_label_page(result, out, overwrite=overwrite)
    show(result, as_json, {"out": out})
    tell(f"Wrote {out}")


@app.command()
def study(
    formula: Formula,
    resampling: _Resampling,
    folders: OneSet,
    against: Annotated[
        list[Path] | None, Option(metavar="RUN...", help=f"{_PEOPLE} They correct the claims.")
    ] = None,
    assume_random: AssumeRandom = False,
    scores: Annotated[
        list[Path] | None,
        Option(metavar="FILE", help="Further scores to test, with a column text, id or row. Repeatable."),
    ] = None,
    score_column: Annotated[
        list[str] | None,
        Option(help="A column of --scores. Default: score, or the numeric ones. Repeatable."),
    ] = None,
    claims: ClaimFiles = None,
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
    out: Annotated[Path | None, Option(help="Write an HTML page, with forest plots.")] = None,
    data_dir: DataDir = None,
    overwrite: Overwrite = False,
    as_json: AsJson = False,
) -> None:
    """Test if the labels predict funniness. Compares the formula and fitted weights with two baselines."""
    from humourkit.corpora import Storage
    from humourkit.reports.page import check_page_destination
    from humourkit.reports.page.study import write_study_page
    from humourkit.study import run_study

    if out:
        check_page_destination(out, [*(scores or ()), *(claims or ())], overwrite)
    run, people = _run_and_people(folders, against) if against else (folders, [])
    result = run_study(
        run,
        against=people,
        assume_random=assume_random,
        scores=scores or (),
        score_columns=score_column or (),
        claims=claims or (),
        stability_with=stability_with or (),
        folds=folds,
        test=test,
        **vars(resampling),
        **vars(formula),
        storage=Storage(data_dir),
    )
    if out:
        write_study_page(result, out, overwrite=overwrite)
    show(result, as_json)
    tell(f"Wrote {out}" if out else "Add --out study.html for the forest plots.")
