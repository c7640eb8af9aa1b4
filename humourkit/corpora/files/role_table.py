"""A user's table that is no corpus, such as a sheet of gags or a file of scores."""

import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from humourkit.corpora.files.cells import is_missing, plain_numbers
from humourkit.corpora.files.names import Headings
from humourkit.corpora.files.options import FileOptions
from humourkit.corpora.files.reading import read_table
from humourkit.corpora.table import Table, as_text, listed, table_of_frame
from humourkit.errors import InputError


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
