"""`humourkit measure`: formula."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from humourkit.cli.options import AsJson, Encoding, Overwrite, SheetName
from humourkit.cli.running import show_result, tell

app = typer.Typer()

Values = Annotated[
    str | None,
    Option(
        "--taxonomy", metavar="FILE", help="Whose G and y to use. Default: the run's, or our reconstruction."
    ),
]
Book = Annotated[bool, Option("--book", help="Use the book's own values, and fail if they are not supplied.")]
AssumeLargest = Annotated[
    bool, Option("--assume-largest", help="With the book's values, let the largest of several labels count.")
]


@app.command()
def formula(
    source: Annotated[
        Path,
        Argument(
            metavar="RUN|SHEET",
            help="A run's folder, or a table with columns mechanism and bonus (or G and y), gag and unit.",
        ),
    ],
    taxonomy: Values = None,
    book: Book = False,
    assume_largest: AssumeLargest = False,
    out: Annotated[
        Path | None, Option(help="Write every row's working to a CSV, JSONL, Parquet or xlsx file.")
    ] = None,
    every_row: Annotated[bool, Option("--all", help="Show every row's working, however many.")] = False,
    seed: Annotated[int, Option(help="Seeds the draws of G within its ranges.")] = 0,
    encoding: Encoding = None,
    sheet: SheetName = None,
    overwrite: Overwrite = False,
    as_json: AsJson = False,
) -> None:
    """Theoretical laughter time, the sum of y times G. By default the values are a reconstruction."""
    from humourkit.measures.formula import laughter_time
    from humourkit.reports.terminal.formula import laughter_view

    result = laughter_time(
        source, taxonomy, book=book, assume_largest=assume_largest, seed=seed, encoding=encoding, sheet=sheet
    )
    if out:
        tell(*result.write(out, overwrite=overwrite), f"Wrote {out}")
    show_result(result, laughter_view(result, every_row), as_json)
