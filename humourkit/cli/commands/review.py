"""`humourkit label`: review and import."""

import re
import signal
import sys
import time
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Argument, Option

from humourkit.cli.console import aside, show
from humourkit.cli.options import AsJson, OptionalCorpora, Overwrite, Reader, TaxonomyFile
from humourkit.errors import InputError
from humourkit.languages import LANGUAGES, find_language

if TYPE_CHECKING:
    from humourkit.labelling.review import Review

app = typer.Typer()


@app.command()
def review(
    reader: Reader,
    names: OptionalCorpora = None,
    annotator: Annotated[
        str | None,
        Option(metavar="NAME", help="Who is labelling. Each name has its own run. Label Studio needs none."),
    ] = None,
    sample: Annotated[
        int | None, Option(help="How many jokes. Default: as many as before, or else 300, or every dispute.")
    ] = None,
    repeats: Annotated[int | None, Option(help="How many come round again. Default: one in twenty.")] = None,
    seed: Annotated[int, Option(help="Seeds the sample. Give every annotator the same one.")] = 0,
    by_uncertainty: Annotated[
        Path | None, Option(metavar="RUN", help="Favour the jokes that this run is unsure of. Still blind.")
    ] = None,
    focus: Annotated[
        list[str] | None,
        Option(metavar="CATEGORY", help="Take its uncertainty on this category alone. Repeatable."),
    ] = None,
    taxonomy: TaxonomyFile = None,
    adjudicate: Annotated[
        list[Path] | None,
        Option(metavar="RUN...", help="Settle the rows on which these runs disagree. Not blind."),
    ] = None,
    out: Annotated[Path | None, Option(help="The run's folder. Default: one under runs/.")] = None,
    workbook: Annotated[
        Path | None, Option(metavar="FILE.xlsx", help="Write a workbook to fill in, instead of serving.")
    ] = None,
    label_studio: Annotated[
        Path | None,
        Option(metavar="DIR", help="Write tasks and an interface for Label Studio, instead of serving."),
    ] = None,
    language: Annotated[
        str | None,
        Option(
            metavar="|".join(each.code for each in LANGUAGES),
            help="Default: the browser's, or for a workbook or Label Studio, the jokes'.",
        ),
    ] = None,
    port: Annotated[
        int | None, Option(min=0, max=65535, help="On 127.0.0.1. Default: the first free one from 8765.")
    ] = None,
    browser: Annotated[bool, Option(help="Open the page, when run from a terminal.")] = True,
    overwrite: Overwrite = False,
    as_json: AsJson = False,
) -> None:
    """Label a blind sample yourself. Use a page, a workbook or Label Studio. The same command resumes."""
    from humourkit.labelling.review import (
        export_label_studio,
        export_workbook,
        prepare_adjudication,
        prepare_review,
    )
    from humourkit.labelling.review.exchange.workbook import check_workbook_destination
    from humourkit.labelling.runs.raters import folders_of_runs

    if label_studio and (workbook or adjudicate):
        raise InputError("--label-studio writes blind tasks, so leave out --workbook and --adjudicate.")
    if annotator is None and not label_studio:
        raise InputError("Missing option '--annotator': say who is labelling, as in --annotator first.")
    annotator = "label-studio" if annotator is None else annotator
    language = language and find_language(language).code
    # An option takes one value, so the runs after the first arrive among the corpora.
    runs = [Path(name) for name in names or () if adjudicate and folders_of_runs(Path(name))]
    corpora = [name for name in names or () if Path(name) not in runs]
    selection = reader.load(corpora, labels=False) if corpora else None
    if workbook:
        check_workbook_destination(workbook, selection.files if selection else (), overwrite)
    if adjudicate:
        if by_uncertainty or focus:
            raise InputError("--adjudicate shows the disputes, so leave out --by-uncertainty and --focus.")
        if taxonomy is not None or repeats is not None:
            raise InputError(
                "--adjudicate uses the runs' taxonomy and repeats no row. Leave those options out."
            )
        prepared = prepare_adjudication(
            [*adjudicate, *runs], annotator, corpora=selection, sample=sample, seed=seed, out=out
        )
    elif selection:
        prepared = prepare_review(
            selection,
            annotator,
            sample=sample,
            repeats=repeats,
            seed=seed,
            taxonomy=taxonomy,
            out=out,
            by_uncertainty=by_uncertainty,
            focus=focus or (),
            storage=reader.storage,
        )
    else:
        raise InputError("Name a corpus to label, such as demo, or runs to --adjudicate.")
    if workbook:
        written = export_workbook(prepared.folder, workbook, language=language, overwrite=overwrite)
        show(prepared, as_json, {"workbook": written.out, "url": None}, written=written)
    elif label_studio:
        project = export_label_studio(prepared.folder, label_studio, language=language, overwrite=overwrite)
        files = {"workbook": None, "url": None, "interface": project.interface, "tasks": project.tasks}
        show(prepared, as_json, files, project=project)
    else:
        _serve(prepared, port, language, browser and sys.stdout.isatty(), as_json)


def _serve(prepared: "Review", port: int | None, language: str | None, launch: bool, as_json: bool) -> None:
    from humourkit.labelling.review import open_review, serving
    from humourkit.reports.areas.review import closing

    with suppress(KeyboardInterrupt), serving(prepared.folder, port=port, language=language) as url:
        signal.signal(signal.SIGTERM, signal.default_int_handler)  # Stop as tidily as on Ctrl-C.
        show(prepared, as_json, {"workbook": None, "url": url}, url=url)
        sys.stdout.flush()
        if launch:
            typer.launch(url)
        while True:
            time.sleep(1)
    aside(closing(open_review(prepared.folder)))


@app.command("import")
def import_file(
    file: Annotated[
        Path,
        Argument(metavar="FILE", help="A review's workbook, Label Studio's export, or any table of labels."),
    ],
    annotator: Annotated[
        list[str] | None,
        Option(
            metavar="NAME",
            help="Who labelled it, if the file does not say. For Label Studio's users, repeat NUMBER=NAME.",
        ),
    ] = None,
    out: Annotated[
        Path | None,
        Option(help="The run's folder, or one for several. Default: a workbook's own, or one under runs/."),
    ] = None,
    rows_from: Annotated[
        Path | None,
        Option(metavar="RUN", help="The run that has these jokes, to take their ids and grades from."),
    ] = None,
    taxonomy: TaxonomyFile = None,
    text_column: Annotated[str | None, Option(help="A table's column of jokes. Default: text.")] = None,
    label_column: Annotated[
        str | None, Option(help="A table's one column of labels. Default: primary, further and bonuses.")
    ] = None,
    overwrite: Annotated[bool, Option("--overwrite", help="Replace stored answers that differ.")] = False,
    encoding: Annotated[str | None, Option(help="A text file's encoding. Default: detected.")] = None,
    sheet: Annotated[str | None, Option(help="The sheet, if several have answers.")] = None,
    as_json: AsJson = False,
) -> None:
    """Store labels from a workbook, Label Studio or any table. If a cell is bad, none is stored."""
    from humourkit.labelling.review import import_labels

    result = import_labels(
        file,
        annotator=_annotators(annotator or ()),
        out=out,
        rows_from=rows_from,
        taxonomy=taxonomy,
        text_column=text_column,
        label_column=label_column,
        overwrite=overwrite,
        encoding=encoding,
        sheet=sheet,
    )
    show(result, as_json)


def _annotators(given: Sequence[str]) -> str | dict[int, str] | None:
    numbered = {int(found[1]): found[2] for each in given if (found := re.fullmatch(r"(\d{1,9})=(.*)", each))}
    if len(given) > 1 and len(numbered) < len(given):
        raise InputError("Give --annotator once, or as NUMBER=NAME once for each of Label Studio's users.")
    return numbered or next(iter(given), None)
