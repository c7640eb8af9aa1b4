"""Reading a user's file into a table, by its format."""

import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from humourkit.corpora.files.binary import WORKBOOKS, read_parquet, sheet_in
from humourkit.corpora.files.cells import is_missing, plain_numbers
from humourkit.corpora.files.content import format_of, read_bytes, read_text
from humourkit.corpora.files.grid import Account, Columns, columns_in
from humourkit.corpora.files.names import Headings, corpus_headings
from humourkit.corpora.files.options import FileOptions
from humourkit.corpora.files.records import read_json
from humourkit.corpora.files.text import is_table, jokes_in, rows_in
from humourkit.corpora.table import Table, as_text, listed, table_of_frame
from humourkit.errors import InputError

DELIMITED = (".csv", ".tsv", ".tab", ".txt")
_JSON = (".json", ".jsonl", ".ndjson")
_LIKE_JSON = re.compile(r"""^(\[\s*)?\{\s*["'][^"'\n]+["']\s*:|\A\s*\[[\s\[]*".*"\s*,""", re.M)


def read_table(path: Path, options: FileOptions, headings: Headings | None = None) -> Table:
    """A file's columns. `headings` are the names that mark its header: by default, those of a corpus."""
    asked = options.text_column, options.label_column, options.id_column, options.split_column
    account, suffix = Account(str(path), options, headings or corpus_headings(*asked)), format_of(path)
    if options.layout not in (None, "lines", "paragraphs", "table", "json"):
        raise InputError(f"--layout must be lines, paragraphs, table or json, not {options.layout!r}.")
    if suffix in WORKBOOKS:
        columns = columns_in(sheet_in(read_bytes(path), account), account)
    elif suffix == ".parquet":
        columns = read_parquet(read_bytes(path), str(path))
    elif suffix in DELIMITED + _JSON or options.layout:
        text, account.notes = read_text(path, options.encoding)
        columns = _columns_in_text(text, suffix, account)
    else:
        raise InputError(
            f"Cannot tell the format of {path} from its name. These are read, gzipped too: "
            f"{', '.join([*DELIMITED, *_JSON, '.parquet', *WORKBOOKS])}. For other text files, pass --layout."
        )
    for name in re.split("[+,]", ",".join(filter(None, asked))):
        outer, *keys = name.split(".")
        if name not in columns and outer in columns:
            columns[name] = columns[outer]
            for key in keys:
                columns[name] = [cell.get(key) if isinstance(cell, dict) else None for cell in columns[name]]
    return Table(columns, tuple(account.notes), None, tuple(account.skipped), account.header_assumed)


def _columns_in_text(text: str, suffix: str, account: Account) -> Columns:
    """One --layout serves all of a command's files, so it gives way where a name tells the format."""
    layout, like_json = account.options.layout, _LIKE_JSON.search(text, 0, 5000)
    if suffix in _JSON or (layout == "json" and (like_json or suffix not in DELIMITED[:-1])):
        return read_json(text, account)
    if like_json and layout is None:
        raise InputError(f"{account.where} looks like JSON. Pass --layout json, or else lines or table.")
    if suffix in DELIMITED[:-1] or layout == "table" or (layout is None and is_table(text, account.headings)):
        rows, separator = rows_in(text, account.headings, account.where)
        return columns_in(rows, account, separator)
    return jokes_in(text, account)


class RoleTable:
    """A file or a DataFrame, whose columns are known by any of the usual names for each role."""

    def __init__(
        self,
        source: Any,
        roles: Mapping[str, str],
        encoding: str | None = None,
        sheet: str | None = None,
        wanted: Sequence[str] = (),
    ) -> None:
        """Spaces part each role's names. `wanted` are further columns, which also mark the header."""
        self.path = Path(source).expanduser() if isinstance(source, Path | str) else None
        self.name = str(self.path or "the table")
        names = {"wanted": wanted, **{role: usual.split() for role, usual in roles.items()}}
        self._headings = Headings(names, numbered=True)
        if self.path is None:
            self.table: Table = table_of_frame(source)
        elif not self.path.exists():
            raise InputError(f"There is no file or folder named {self.name!r}.")
        else:
            options = FileOptions(encoding=encoding, sheet=sheet, header=True)
            self.table = read_table(self.path, options, self._headings)
        if not len(self.table):
            raise InputError(f"{self.name} has no rows.")

    def columns(self, role: str) -> list[str]:
        return [name for name in self.table.columns if self._headings.role(name) == role]

    def column(self, role: str) -> str | None:
        found = self.columns(role)
        if len(found) > 1:
            raise InputError(f"{self.name}: {listed(found)} could each be the {role}. Rename all but one.")
        return found[0] if found else None

    def cells(self, role: str) -> list[str] | None:
        name = self.column(role)
        return None if name is None else self.texts(name)

    def texts(self, column: str) -> list[str]:
        return [as_text(cell).replace("\r\n", "\n").strip() for cell in self.table.columns[column]]

    def numbers(self, column: str, unit: str = "") -> list[float | None]:
        """None where a cell is blank or marked as missing. `unit` is a pattern that may surround a number."""
        cells = [re.sub(unit, "", cell) for cell in self.texts(column)]
        numbers = plain_numbers(cells)
        for row, (cell, number) in enumerate(zip(cells, numbers, strict=True), 1):
            if number is None and not is_missing(cell):
                raise InputError(f"{self.name}, row {row}: {cell[:40]!r} in {column!r} is not a number.")
        return [None if number is None else float(number) for number in numbers]
