"""Workbooks and Parquet."""

import io
import zipfile
from typing import Any

from humourkit.corpora.files.content import check_size
from humourkit.corpora.files.grid import Account, Columns, Header, Rows
from humourkit.corpora.table import counted, listed, unique_names
from humourkit.errors import InputError

WORKBOOKS = (".xlsx", ".xlsm", ".xls", ".ods")
_ERRORS = {"#NAME?", "#VALUE!", "#REF!", "#DIV/0!", "#NUM!", "#NULL!", "#N/A"}


def read_parquet(content: bytes, where: str) -> Columns:
    import pyarrow.parquet

    try:
        file = pyarrow.parquet.ParquetFile(pyarrow.BufferReader(content))
        check_size(sum(file.metadata.row_group(i).total_byte_size for i in range(file.num_row_groups)), where)
        table = file.read()
        return dict(table.rename_columns(unique_names(table.column_names)).to_pydict())
    except (pyarrow.ArrowException, OSError) as error:
        raise InputError(f"{where} is not a readable Parquet file: {error}") from None


def sheet_in(content: bytes, account: Account) -> Rows:
    """The rows, from cell A1, of the sheet that was asked for, or else of the only one that holds a table."""
    sheets, wanted = _sheets(content, account.where), account.options.sheet
    if wanted is not None and wanted not in sheets:
        raise InputError(f"{account.where} has no sheet {wanted!r}. It has {listed(sheets)}.")
    filled = {name: header for name in sheets if (header := Header(sheets[name], account.headings)).names}
    tables = [name for name, header in filled.items() if header.named or header.is_data()]
    choices = [wanted] if wanted else tables or list(filled) or list(sheets)[:1]
    if len(choices) > 1:
        raise InputError(f"{account.where}: choose one of the sheets {listed(choices)} with --sheet.")
    for name in [name for name in filled if name not in choices]:
        account.leave_out(f"sheet {name!r}", sheets[name].values(), f"and read {choices[0]!r}")
    if broken := [number for number, cells in sheets[choices[0]].items() if _ERRORS.intersection(cells)]:
        account.notes.append(
            f"On {counted(len(broken), 'row')}, from row {broken[0]}, a cell holds an error such as #NAME?. "
            "If it is a joke that starts with =, + or -, type an apostrophe before it."
        )
    return sheets[choices[0]]


def _sheets(content: bytes, where: str) -> dict[str, Rows]:
    from python_calamine import CalamineError, CalamineWorkbook, CellError

    def plain(cell: Any) -> Any:
        if isinstance(cell, float) and cell.is_integer():  # A workbook holds every number as a float.
            return int(cell)
        return str(cell) if isinstance(cell, CellError) else cell

    try:
        if zipfile.is_zipfile(io.BytesIO(content)):
            check_size(sum(part.file_size for part in zipfile.ZipFile(io.BytesIO(content)).infolist()), where)
        book = CalamineWorkbook.from_filelike(io.BytesIO(content))
        sheets = (book.get_sheet_by_name(name, load_merged_cells=False) for name in book.sheet_names)
        grids: Any = {s.name: s.to_python(skip_empty_area=False, preserve_errors=True) for s in sheets}
    except (CalamineError, zipfile.BadZipFile) as error:
        raise InputError(f"{where} is not a readable workbook: {error}") from None
    return {name: {n: tuple(map(plain, row)) for n, row in enumerate(grids[name], 1)} for name in grids}
