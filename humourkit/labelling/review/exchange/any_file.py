"""One way in for people's labels: it tells a review's workbook, Label Studio's export and a table apart."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from humourkit.corpora.files import FileOptions, format_of
from humourkit.corpora.files.cells import texts_of
from humourkit.corpora.files.reader import RoleTable, read_rows
from humourkit.corpora.table import Table
from humourkit.errors import InputError
from humourkit.labelling.review.exchange.columns import KNOWN_HEADINGS
from humourkit.labelling.review.exchange.importer import Imported, import_answers
from humourkit.labelling.review.exchange.label_studio_import import import_export
from humourkit.labelling.review.exchange.receipts import ImportedLabels
from humourkit.labelling.review.exchange.table import ROLES, LabelTable
from humourkit.labelling.review.exchange.table_import import import_table
from humourkit.labelling.runs.records import Run, as_run
from humourkit.prompts import Taxonomy, load_taxonomy

_CODE = re.compile(r"J[0-9A-F]{12}", re.IGNORECASE)
_RECORDS = (".json", ".jsonl", ".ndjson", ".parquet")
_EXPORT_AS_JSON = "Export the project as JSON, which says which answers were skipped or are not blind."


def import_labels(
    source: Any,
    *,
    annotator: str | Mapping[int, str] | None = None,
    out: Path | str | None = None,
    rows_from: Run | Path | str | None = None,
    taxonomy: Taxonomy | Path | str | None = None,
    text_column: str | None = None,
    label_column: str | None = None,
    overwrite: bool = False,
    encoding: str | None = None,
    sheet: str | None = None,
) -> Imported | ImportedLabels:
    """Store the labels in a file as runs. If a cell is bad, raise BadCellsError and store none.

    Args:
        source: A review's filled-in workbook, Label Studio's JSON export, or any table of texts and labels,
            in a file or a DataFrame.
        annotator: Who gave the labels, if the file does not say. For Label Studio, it may map each user's
            number to a name.
        out: The run's folder or, for several labellers, the folder to hold their runs.
        rows_from: The run that has these jokes. A table's texts then take their ids and grades from it.
            For Label Studio it is the sample's run, and is needed only if that has moved.
        taxonomy: A table's categories, or their file. By default, those of `rows_from` or else ours.
        text_column, label_column: A table's columns, if they have no usual name.
        overwrite: Lets an answer replace a different stored one.
        encoding, sheet: A text file's encoding, or a workbook's sheet. Both are detected by default.

    Returns:
        What was stored and where. For a review's workbook, that is what `import_answers` returns.

    >>> import pandas
    >>> frame = pandas.DataFrame({"text": ["One joke.", "Another."], "primary": ["歪理", "Exaggeration"]})
    >>> import_labels(frame, annotator="first", out="first").added
    2
    """
    out, origin = None if out is None else Path(out), None if rows_from is None else as_run(rows_from)
    of_tables = {"--taxonomy": taxonomy, "--text-column": text_column, "--label-column": label_column}
    if isinstance(source, Path | str) and _is_workbook(file := Path(source).expanduser(), encoding, sheet):
        _refuse_options(of_tables | {"--rows-from": origin}, "a review's workbook")
        name = _one_name(annotator)
        return import_answers(
            file, annotator=name, out=out, overwrite=overwrite, encoding=encoding, sheet=sheet
        )
    opened = RoleTable(source, ROLES, encoding, sheet, list(filter(None, [text_column, label_column])))
    if opened.path and _is_from_label_studio(opened.table, opened.name):
        _refuse_options(of_tables, "Label Studio's export")
        sample = origin.folder if origin else None
        return import_export(opened.path, opened.table, annotator, out, sample, overwrite)
    chosen = load_taxonomy(origin.taxonomy if origin and taxonomy is None else taxonomy)
    table = LabelTable(opened, chosen, label_column)
    return import_table(table, _one_name(annotator), out, origin, text_column, overwrite)


def _is_workbook(file: Path, encoding: str | None, sheet: str | None) -> bool:
    """It is known by its codes, so that one whose headings were spoilt is never taken for a plain table."""
    if not file.is_file() or format_of(file) in _RECORDS:
        return False
    rows = [
        texts_of(row)
        for row in read_rows(file, FileOptions(encoding=encoding, sheet=sheet), KNOWN_HEADINGS).values()
    ]
    if any("annotation_id" in row for row in rows[:1]):
        return False
    return not rows or any(_CODE.fullmatch(cell) for row in rows for cell in row)


def _is_from_label_studio(table: Table, name: str) -> bool:
    if {"annotation_id", "annotator", "code"} <= table.columns.keys():
        raise InputError(f"{name} is one of Label Studio's short exports. {_EXPORT_AS_JSON}")
    if table.columns.keys() == {"data", "meta"}:
        raise InputError(f"{name} holds tasks that nobody has labelled. Import it into Label Studio first.")
    return {"data", "annotations"} <= table.columns.keys()


def _one_name(annotator: str | Mapping[int, str] | None) -> str | None:
    if isinstance(annotator, Mapping):
        raise InputError("--annotator NUMBER=NAME is for Label Studio's export. Give one name.")
    return annotator


def _refuse_options(given: Mapping[str, object], what: str) -> None:
    if option := next((name for name, value in given.items() if value is not None), None):
        raise InputError(f"{option} is for a table of your own, and this is {what}. Leave it out.")
