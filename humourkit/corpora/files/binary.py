"""Workbooks and Parquet."""

from typing import Any

from humourkit.corpora.files.columns import FileOptions
from humourkit.corpora.files.content import check_size
from humourkit.corpora.files.grid import is_blank, table_from_grid
from humourkit.corpora.files.headers import Record, find_header
from humourkit.corpora.files.workbooks import sheets_in
from humourkit.corpora.table import Skipped, Table, counted, listed
from humourkit.errors import InputError


def read_parquet(content: bytes, options: FileOptions, where: str) -> Table:
    import pyarrow
    import pyarrow.parquet

    try:
        file = pyarrow.parquet.ParquetFile(pyarrow.BufferReader(content))
        check_size(sum(file.metadata.row_group(i).total_byte_size for i in range(file.num_row_groups)), where)
        return Table(file.read().to_pydict())
    except (pyarrow.ArrowException, OSError) as error:
        raise InputError(f"{where} is not a readable Parquet file: {error}") from None


def read_workbook(content: bytes, options: FileOptions, where: str) -> Table:
    sheets = {name: _records(rows) for name, rows in sheets_in(content, None, where).items()}
    filled = {
        name: rows
        for name, all_rows in sheets.items()
        if (rows := [r for r in all_rows if not is_blank(r[1])])
    }
    choices = [name for name, rows in filled.items() if find_header(rows, options)[1]] or list(filled)
    if options.sheet is not None:
        choices = list(sheets_in(content, options.sheet, where))
    if len(choices) > 1:
        raise InputError(f"{where}: choose one of the sheets {listed(choices)} with --sheet.")
    table = table_from_grid(sheets[choices[0]] if choices else [], options, where)
    notes = (
        [f"Read only the sheet {choices[0]!r}, of {listed(filled)}."]
        if len(filled) > 1 and not options.sheet
        else []
    )
    if broken := [
        line for line, cells in filled[choices[0]] if any(isinstance(cell, _Error) for cell in cells)
    ]:
        notes.append(
            f"On {counted(len(broken), 'row')}, from row {broken[0]}, a cell holds an error such as #NAME?. "
            "If it is a joke that starts with =, + or -, type an apostrophe before it."
        )
    others = (
        Skipped.of(f"sheet {name!r}", (c for _, c in rows))
        for name, rows in filled.items()
        if name != choices[0]
    )
    return Table(table.columns, (*notes, *table.notes), skipped=(*table.skipped, *others))


class _Error(str):
    """A cell that shows an error, as the spreadsheet spells it."""


def _records(rows: list[list[Any]]) -> list[Record]:
    from python_calamine import CellError

    def plain(cell: Any) -> Any:
        if isinstance(cell, CellError):
            return _Error(cell)
        # A workbook holds every number as a float.
        return int(cell) if isinstance(cell, float) and cell.is_integer() else cell

    return [(line, list(map(plain, row))) for line, row in enumerate(rows, 1)]
