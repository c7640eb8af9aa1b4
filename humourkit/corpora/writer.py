"""Writing a table as CSV, TSV, JSON, JSONL, Parquet, xlsx or plain text."""

import csv
import gzip
import io
import json
import math
import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from typing import IO, Any

from humourkit.corpora.files import FileOptions, format_of, guarded, read_table
from humourkit.corpora.table import Table, as_text, counted
from humourkit.errors import InputError
from humourkit.outputs import check_destination, pieces_folder, whole_file

_Rows = Iterable[Sequence[Any]]
_EXCEL_ROWS, _EXCEL_CELL = 1_048_575, 32_767


def write_table(
    table: Table, path: Path | str, *, inputs: Iterable[Path] = (), overwrite: bool = False
) -> list[str]:
    """Write a table in the format that the `path` ends with, and return notes for the user.

    None of the `inputs` is ever replaced, and any other file only with `overwrite`.

    >>> write_table(Table({"text": ["One.", "Two."]}), "jokes.jsonl")
    []
    """
    check_output(Path(path), inputs=inputs, overwrite=overwrite)
    return write_tables({Path(path): table})


def write_tables(tables: Mapping[Path, Table]) -> list[str]:
    """Write all of the tables or none, each to its unchecked path, and return notes for the user."""
    if len(set(map(os.path.realpath, tables))) < len(tables):
        raise InputError(f"Links make one file of two among {', '.join(map(str, tables))}. Remove the link.")
    notes = []
    with ExitStack() as pending:
        for path, table in tables.items():
            rows = zip(*table.columns.values(), strict=True)
            notes += _write(list(table.columns), rows, path, pending.enter_context(whole_file(path)))
    return notes


def check_output(path: Path, *, inputs: Iterable[Path] = (), overwrite: bool = False) -> None:
    """Raise InputError if `write_table` would refuse this path, so that no work is done in vain."""
    suffix = format_of(path)
    if suffix not in _WRITERS or (suffix in (".parquet", ".xlsx") and path.suffix.lower() == ".gz"):
        raise InputError(f"Cannot tell the format to write from the name {path}. Use {', '.join(_WRITERS)}.")
    check_destination(path, inputs=inputs, overwrite=overwrite)


def write_rows(names: Sequence[str], rows: _Rows, path: Path) -> list[str]:
    """Write rows that need not fit in memory under these `names` to an unchecked path, and return notes."""
    with whole_file(path) as scratch:
        return _write(names, rows, path, scratch)


def _write(names: Sequence[str], rows: _Rows, path: Path, scratch: Path) -> list[str]:
    return [f"{path}: {note}" for note in _WRITERS[format_of(path)](names, rows, scratch)]


def _opened(path: Path, encoding: str = "utf-8") -> IO[str]:
    if path.suffix.lower() == ".gz":
        return gzip.open(path, "wt", encoding=encoding, newline="")
    return path.open("w", encoding=encoding, newline="")


def _delimited(separator: str, names: Sequence[str], rows: _Rows, path: Path) -> list[str]:
    marked = 0

    def cells(row: Sequence[Any]) -> Iterator[str]:
        nonlocal marked
        for text in map(as_text, row):
            safe = guarded(text)
            marked += safe is not text
            yield safe

    # Without the byte-order mark, Excel reads UTF-8 as the local code page.
    with _opened(path, "utf-8-sig") as file:
        writer = csv.writer(file, delimiter=separator)
        writer.writerow(cells(names))
        writer.writerows(map(cells, rows))
    note = (
        f"{counted(marked, 'cell')} would run as a spreadsheet formula, and so got a leading apostrophe. "
        "It is part of the text for whatever reads this file. JSONL, Parquet and xlsx keep text exactly."
    )
    return [note] if marked else []


def _json(names: Sequence[str], rows: _Rows, path: Path, *, lines: bool = False) -> list[str]:
    with _opened(path) as file:
        file.write("" if lines else "[")
        for index, row in enumerate(rows):
            cells = (None if isinstance(cell, float) and not math.isfinite(cell) else cell for cell in row)
            record = json.dumps(dict(zip(names, cells, strict=True)), ensure_ascii=False, default=str)
            file.write(f"{record}\n" if lines else f"{',' if index else ''}\n{record}")
        file.write("" if lines else "\n]\n")
    return []


def _lines(names: Sequence[str], rows: _Rows, path: Path) -> list[str]:
    if len(names) > 1:
        raise InputError("A .txt file holds one column, so it would lose data. Use .jsonl or .csv.")
    texts = [as_text(cell) for (cell,) in rows]
    layout, gap = ("paragraphs", "\n\n") if any("\n" in text for text in texts) else ("lines", "\n")
    with _opened(path) as file:
        file.write(gap.join(texts) + "\n" if texts else "")
    read = _read_back(path, None) if texts and path.is_file() else [texts]
    if read is None and _read_back(path, layout) == [texts]:
        return [f"Reading it needs --layout {layout}."]
    if read != [texts]:
        raise InputError(
            "A .txt file of these rows would not be read back as the same rows: one is blank, holds a blank "
            "line, or looks like a header or a table. Use .jsonl or .csv."
        )
    return []


def _read_back(path: Path, layout: str | None) -> list[list[str]] | None:
    try:
        return list(map(list, read_table(path, FileOptions(layout=layout)).columns.values()))
    except InputError:
        return None


def _parquet(names: Sequence[str], rows: _Rows, path: Path) -> list[str]:
    import pyarrow.parquet

    columns = list(zip(*rows, strict=True)) or [()] * len(names)
    with path.open("wb") as file:  # Given a path, pyarrow would delete it on failure, even a device's.
        pyarrow.parquet.write_table(Table(dict(zip(names, columns, strict=True))).to_arrow(), file)
    return []


def _xlsx(names: Sequence[str], rows: _Rows, path: Path) -> list[str]:
    import xlsxwriter

    packed = io.BytesIO()  # A zip file that fails half way fails again when it is collected.
    with xlsxwriter.Workbook(packed, {"constant_memory": True, "tmpdir": pieces_folder(path)}) as book:
        sheet = book.add_worksheet()
        sheet.freeze_panes(1, 0)
        for column, name in enumerate(names):
            sheet.write_string(0, column, name)
        for number, row in enumerate(rows, 1):
            for column, cell in enumerate(row):
                text = as_text(cell)
                if number > _EXCEL_ROWS or len(text) > _EXCEL_CELL:
                    raise InputError(
                        f"Row {number:,} does not fit Excel's limits of {_EXCEL_ROWS:,} rows and "
                        f"{_EXCEL_CELL:,} characters a cell. Use .csv, .jsonl or .parquet."
                    )
                if isinstance(cell, bool):
                    sheet.write_boolean(number, column, cell)
                elif isinstance(cell, int | float) and abs(cell) < 1e15:
                    sheet.write_number(number, column, cell)
                elif text:
                    sheet.write_string(number, column, text)
    path.write_bytes(packed.getbuffer())
    return []


_WRITERS: dict[str, Callable[[Sequence[str], _Rows, Path], list[str]]] = {
    ".csv": partial(_delimited, ","),
    ".tsv": partial(_delimited, "\t"),
    ".jsonl": partial(_json, lines=True),
    ".json": _json,
    ".parquet": _parquet,
    ".xlsx": _xlsx,
    ".txt": _lines,
}
