"""`humourkit label`: study."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from humourkit.cli.formula import AssumeLargest, Book, Values
from humourkit.cli.options import AsJson, DataDir, Encoding, Overwrite, Resamples, SheetName
from humourkit.cli.running import show_result, tell
from humourkit.defaults import RESAMPLES

app = typer.Typer()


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
