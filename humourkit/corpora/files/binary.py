"""Workbooks and Parquet."""

import io
import zipfile
from typing import Any

from humourkit.corpora.files.content import check_size
from humourkit.corpora.files.grid import Grid
from humourkit.corpora.table import Table, listed, unique_names
from humourkit.errors import InputError

WORKBOOKS = (".xlsx", ".xlsm", ".xls", ".ods")


class ErrorCell(str):
    """A cell that shows an error, as the spreadsheet spells it."""


def read_parquet(content: bytes, where: str) -> Table:
    import pyarrow
    import pyarrow.parquet

    try:
        file = pyarrow.parquet.ParquetFile(pyarrow.BufferReader(content))
        check_size(sum(file.metadata.row_group(i).total_byte_size for i in range(file.num_row_groups)), where)
        table = file.read()
        return Table(table.rename_columns(unique_names(table.column_names)).to_pydict())
    except (pyarrow.ArrowException, OSError) as error:
        raise InputError(f"{where} is not a readable Parquet file: {error}") from None


def sheets_in(content: bytes, wanted: str | None, where: str) -> dict[str, list[list[Any]]]:
    """Every sheet's rows, or only the wanted one's. They start from cell A1, and errors stay as errors."""
    from python_calamine import CalamineError, CalamineWorkbook

    try:
        if zipfile.is_zipfile(io.BytesIO(content)):
            check_size(sum(part.file_size for part in zipfile.ZipFile(io.BytesIO(content)).infolist()), where)
        book = CalamineWorkbook.from_filelike(io.BytesIO(content))
        check_sheet(wanted, book.sheet_names, where)
        return {
            name: book.get_sheet_by_name(name, load_merged_cells=False).to_python(
                skip_empty_area=False, preserve_errors=True
            )
            for name in ([wanted] if wanted else book.sheet_names)
        }
    except (CalamineError, zipfile.BadZipFile) as error:
        raise InputError(f"{where} is not a readable workbook: {error}") from None


def check_sheet(wanted: str | None, names: list[str], where: str) -> None:
    if wanted is not None and wanted not in names:
        raise InputError(f"{where} has no sheet {wanted!r}. It has {listed(names)}.")


def grids_in(content: bytes, wanted: str | None, where: str) -> dict[str, Grid]:
    from python_calamine import CellError

    def plain(cell: Any) -> Any:
        if isinstance(cell, CellError):
            return ErrorCell(cell)
        # A workbook holds every number as a float.
        return int(cell) if isinstance(cell, float) and cell.is_integer() else cell

    return {
        name: Grid([(number, tuple(map(plain, row))) for number, row in enumerate(rows, 1)])
        for name, rows in sheets_in(content, wanted, where).items()
    }
