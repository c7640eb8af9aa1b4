"""Reading a user's file by its format: as a table, as bare rows, or as columns that have roles."""

import io
import re
import zipfile
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from humourkit.corpora.files.account import Account, Columns, FileOptions, Rows
from humourkit.corpora.files.cells import is_missing, plain_numbers, texts_of
from humourkit.corpora.files.content import SCAN_INSTEAD, check_size, format_of, read_bytes, read_text
from humourkit.corpora.files.grid import Header, columns_in
from humourkit.corpora.files.names import Headings, corpus_headings, without_repeats
from humourkit.corpora.files.records import read_json
from humourkit.corpora.files.text import is_table, jokes_in, rows_in
from humourkit.corpora.table import Table, counted, listed, table_of_frame, unique_names
from humourkit.errors import EmptyTableError, InputError

WORKBOOKS = (".xlsx", ".xlsm", ".xls", ".ods")
_DELIMITED = (".csv", ".tsv", ".tab")
_JSON = (".json", ".jsonl", ".ndjson")
_TEXT = (*_DELIMITED, ".txt", *_JSON)
_LIKE_JSON = re.compile(r"""^(\[\s*)?\{\s*["'][^"'\n]+["']\s*:|\A\s*\[[\s\[]*".*"\s*,""", re.M)
_ERRORS = {"#NAME?", "#VALUE!", "#REF!", "#DIV/0!", "#NUM!", "#NULL!", "#N/A"}


def read_table(path: Path, options: FileOptions, headings: Headings | None = None) -> Table:
    """Return a file's columns. `headings` are the names that mark its header: by default, a corpus's."""
    asked = options.text_column, options.label_column, options.id_column, options.split_column
    account, suffix = Account(str(path), options, headings or corpus_headings(*asked)), format_of(path)
    if options.layout not in (None, "lines", "paragraphs", "table", "json"):
        raise InputError(f"--layout must be lines, paragraphs, table or json, not {options.layout!r}.")
    if suffix in WORKBOOKS:
        columns = columns_in(_sheet_in(read_bytes(path), account), account)
    elif suffix == ".parquet":
        columns = _read_parquet(read_bytes(path), str(path))
    elif suffix in _TEXT or options.layout:
        text, account.notes = read_text(path, options.encoding)
        columns = _columns_in_text(text, suffix, account)
    else:
        raise InputError(
            f"Cannot tell the format of {path} from its name. These are read, gzipped too: "
            f"{', '.join([*_TEXT, '.parquet', *WORKBOOKS])}. For other text files, pass --layout."
            + f" {SCAN_INSTEAD}"
            * (suffix in (".zst", ".zstd"))
        )
    # A name such as data.text asks for a field inside a column of objects.
    for name in re.split("[+,]", ",".join(filter(None, asked))):
        outer, *keys = name.split(".")
        if name not in columns and outer in columns:
            columns[name] = columns[outer]
            for key in keys:
                columns[name] = [cell.get(key) if isinstance(cell, dict) else None for cell in columns[name]]
    notes, skipped = tuple(account.notes), tuple(account.skipped)
    return Table(columns, notes, None, skipped, account.header_assumed, account.row_numbers)


def read_rows(path: Path, options: FileOptions, headings: Headings) -> Rows:
    """Return every row of a workbook's sheet or a delimited file, by its number, with none left out."""
    if format_of(path) in WORKBOOKS:
        return _sheet_in(read_bytes(path), Account(str(path), options, headings))
    return rows_in(read_text(path, options.encoding)[0], headings, str(path))[0]


class RoleTable:
    """A file or a DataFrame that is no corpus, whose columns are known by the usual names for each role.

    Args:
        source: A path, a DataFrame or a `Table`.
        roles: Each role's usual names, parted by spaces.
        encoding, sheet: As in `FileOptions`.
        wanted: The names of further columns, which also mark the header.
        name: What messages call a source that is no file.
    """

    def __init__(
        self,
        source: Any,
        roles: Mapping[str, str],
        encoding: str | None = None,
        sheet: str | None = None,
        wanted: Sequence[str] = (),
        name: str = "the table",
    ) -> None:
        self.path = Path(source).expanduser() if isinstance(source, Path | str) else None
        self.name = str(self.path or name)
        names = {"wanted": wanted, **{role: usual.split() for role, usual in roles.items()}}
        self._headings = Headings(names, numbered=True)
        if self.path is None:
            self.table: Table = source if isinstance(source, Table) else table_of_frame(source)
        elif not self.path.exists():
            raise InputError(f"There is no file or folder named {self.name!r}.")
        else:
            options = FileOptions(encoding=encoding, sheet=sheet, header=True)
            self.table = read_table(self.path, options, self._headings)
        if not len(self.table):
            raise EmptyTableError(f"{self.name} has no rows.")

    def columns(self, role: str) -> list[str]:
        """Return the names of the columns that have this role."""
        return [name for name in self.table.columns if self._headings.role(name) == role]

    def column(self, role: str) -> str | None:
        """Return the name of the one column that has this role, or None. Several are an error."""
        found = without_repeats(self.table, self.columns(role))
        if len(found) > 1:
            raise InputError(f"{self.name}: {listed(found)} could each be the {role}. Rename all but one.")
        return found[0] if found else None

    def cells(self, role: str) -> list[str] | None:
        """Return the texts in the one column that has this role, or None."""
        name = self.column(role)
        return None if name is None else self.texts(name)

    def texts(self, column: str) -> list[str]:
        """Return a column's cells as text, with no space at either end."""
        return [cell.replace("\r\n", "\n") for cell in texts_of(self.table.columns[column])]

    def numbers(self, column: str, unit: str = "") -> list[float | None]:
        """Return a column's numbers, or None where one is missing. The pattern `unit` is removed first."""
        cells = [re.sub(unit, "", cell) for cell in self.texts(column)]
        numbers = plain_numbers(cells)
        for row, (cell, number) in enumerate(zip(cells, numbers, strict=True), 1):
            if number is None and not is_missing(cell):
                raise InputError(f"{self.name}, row {row}: {cell[:40]!r} in {column!r} is not a number.")
        return [None if number is None else float(number) for number in numbers]


def _columns_in_text(text: str, suffix: str, account: Account) -> Columns:
    """One --layout serves all of a command's files, so it gives way where a name tells the format."""
    layout, like_json = account.options.layout, _LIKE_JSON.search(text, 0, 5000)
    if suffix in _JSON or (layout == "json" and (like_json or suffix not in _DELIMITED)):
        return read_json(text, account)
    if like_json and layout is None:
        raise InputError(f"{account.where} looks like JSON. Pass --layout json, or else lines or table.")
    if suffix in _DELIMITED or layout == "table" or (layout is None and is_table(text, account.headings)):
        rows, separator = rows_in(text, account.headings, account.where)
        return columns_in(rows, account, separator)
    return jokes_in(text, account)


def _read_parquet(content: bytes, where: str) -> Columns:
    import pyarrow.parquet

    try:
        file = pyarrow.parquet.ParquetFile(pyarrow.BufferReader(content))
        check_size(sum(file.metadata.row_group(i).total_byte_size for i in range(file.num_row_groups)), where)
        table = file.read()
        return dict(table.rename_columns(unique_names(table.column_names)).to_pydict())
    except (pyarrow.ArrowException, OSError) as error:
        raise InputError(f"{where} is not a readable Parquet file: {error}") from None


def _sheet_in(content: bytes, account: Account) -> Rows:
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
