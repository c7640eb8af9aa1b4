"""Writing a table as CSV, TSV, JSON, JSONL, Parquet, xlsx or one joke a line."""

import csv
import gzip
import json
import math
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from typing import IO, Any

from humourkit.corpora.files import format_of, guarded
from humourkit.corpora.table import Table, as_text, counted
from humourkit.errors import InputError
from humourkit.outputs import check_destination, whole_file

Rows = Iterable[Sequence[Any]]
_EXCEL_ROWS, _EXCEL_CELL = 1_048_575, 32_767


def write_table(
    table: Table, path: Path | str, *, inputs: Iterable[Path] = (), overwrite: bool = False
) -> list[str]:
    """Write in the format that the name ends with. Returns notes for the user."""
    check_output(Path(path), inputs=inputs, overwrite=overwrite)
    return write_tables({Path(path): table})


def write_tables(tables: Mapping[Path, Table]) -> list[str]:
    """Write files that belong together: all of them, or none. The destinations are not checked."""
    notes = []
    with ExitStack() as pending:
        for path, table in tables.items():
            rows = zip(*table.columns.values(), strict=True)
            notes += _write(list(table.columns), rows, path, pending.enter_context(whole_file(path)))
    return notes


def check_output(path: Path, *, inputs: Iterable[Path] = (), overwrite: bool = False) -> None:
    """Fail before the work is done, if its result could not be written."""
    suffix = format_of(path)
    if suffix not in _WRITERS or (suffix in (".parquet", ".xlsx") and path.suffix.lower() == ".gz"):
        raise InputError(f"Cannot tell the format to write from the name {path}. Use {', '.join(_WRITERS)}.")
    check_destination(path, inputs=inputs, overwrite=overwrite)


def write_rows(names: Sequence[str], rows: Rows, path: Path) -> list[str]:
    """Like `write_table`, for rows that need not fit in memory. The destination is not checked."""
    with whole_file(path) as scratch:
        return _write(names, rows, path, scratch)


def _write(names: Sequence[str], rows: Rows, path: Path, scratch: Path) -> list[str]:
    return [f"{path}: {note}" for note in _WRITERS[format_of(path)](names, rows, scratch)]


def _opened(path: Path, encoding: str = "utf-8") -> IO[str]:
    if path.suffix.lower() == ".gz":
        return gzip.open(path, "wt", encoding=encoding, newline="")
    return path.open("w", encoding=encoding, newline="")


def _delimited(separator: str, names: Sequence[str], rows: Rows, path: Path) -> list[str]:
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
        "humourkit removes it on reading; JSONL, Parquet and xlsx need none."
    )
    return [note] if marked else []


def _objects(names: Sequence[str], rows: Rows) -> Iterator[str]:
    for row in rows:
        cells = (None if isinstance(cell, float) and not math.isfinite(cell) else cell for cell in row)
        yield json.dumps(dict(zip(names, cells, strict=True)), ensure_ascii=False, default=str)


def _jsonl(names: Sequence[str], rows: Rows, path: Path) -> list[str]:
    with _opened(path) as file:
        file.writelines(line + "\n" for line in _objects(names, rows))
    return []


def _json(names: Sequence[str], rows: Rows, path: Path) -> list[str]:
    with _opened(path) as file:
        file.write("[")
        file.writelines((",\n" if index else "\n") + line for index, line in enumerate(_objects(names, rows)))
        file.write("\n]\n")
    return []


def _lines(names: Sequence[str], rows: Rows, path: Path) -> list[str]:
    with _opened(path) as file:
        for row in rows:
            if len(row) > 1 or "\n" in as_text(row[0]):
                raise InputError("A .txt file holds one line of text a row, which would lose data. Use .csv.")
            file.write(as_text(row[0]) + "\n")
    return []


def _parquet(names: Sequence[str], rows: Rows, path: Path) -> list[str]:
    import pyarrow.parquet

    columns = list(zip(*rows, strict=True)) or [()] * len(names)
    pyarrow.parquet.write_table(Table(dict(zip(names, columns, strict=True))).to_arrow(), path)
    return []


def _xlsx(names: Sequence[str], rows: Rows, path: Path) -> list[str]:
    import xlsxwriter

    with path.open("wb") as file, xlsxwriter.Workbook(file, {"constant_memory": True}) as book:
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
    return []


_WRITERS: dict[str, Callable[[Sequence[str], Rows, Path], list[str]]] = {
    ".csv": partial(_delimited, ","),
    ".tsv": partial(_delimited, "\t"),
    ".jsonl": _jsonl,
    ".json": _json,
    ".parquet": _parquet,
    ".xlsx": _xlsx,
    ".txt": _lines,
}
