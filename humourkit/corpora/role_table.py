"""A user's table that is no corpus, such as a sheet of gags or a file of scores."""

import math
import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from humourkit.corpora.files import FileOptions, read_table
from humourkit.corpora.files.labels import as_number, read_labels
from humourkit.corpora.own import table_of_frame
from humourkit.corpora.table import Table, as_text, listed
from humourkit.errors import InputError
from humourkit.text import normalise

# One comma before exactly three digits may group thousands. Any other is a decimal mark.
_DECIMAL_COMMA = re.compile(r"[+-]?(\d+,(?!\d{3}$)\d+|0,\d+)([eE][+-]?\d+)?")


class RoleTable:
    """A file or a DataFrame, whose columns are known by any of the usual names for each role."""

    def __init__(
        self, source: Any, roles: Mapping[str, str], encoding: str | None = None, sheet: str | None = None
    ) -> None:
        self.path = Path(source).expanduser() if isinstance(source, Path | str) else None
        self.name = str(self.path or "the table")
        self._roles = {role: set(map(normalise, names.split())) for role, names in roles.items()}
        if self.path is None:
            self.table: Table = table_of_frame(source)
        elif self.path.exists():
            # Names that are asked for tell the reader which row is the header.
            names = ",".join(name for usual in roles.values() for name in usual.split())
            self.table = read_table(self.path, FileOptions(text_column=names, encoding=encoding, sheet=sheet))
        else:
            raise InputError(f"There is no file or folder named {self.name!r}.")
        if not len(self.table):
            raise InputError(f"{self.name} has no rows.")

    def columns(self, role: str) -> list[str]:
        """A name may end in a number, as when the reader renames the second of two alike."""
        return [n for n in self.table.columns if normalise(n).rstrip("123456789") in self._roles[role]]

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
        numbers = parse_numbers(cells)
        for row, (cell, number) in enumerate(zip(cells, numbers, strict=True), 1):
            if number is None and not _is_missing(cell):
                raise InputError(f"{self.name}, row {row}: {cell[:40]!r} in {column!r} is not a number.")
        return numbers


def parse_numbers(cells: Sequence[str]) -> list[float | None]:
    decimal_commas = any(map(_DECIMAL_COMMA.fullmatch, cells))
    return [_number(cell.replace(",", ".") if decimal_commas else cell) for cell in cells]


def _number(cell: str) -> float | None:
    try:
        number = float(cell)
    except ValueError:
        return as_number(cell)
    return number if math.isfinite(number) and "_" not in cell else None  # Python reads 1_5 as 15.


def _is_missing(cell: str) -> bool:
    """Whether the reader of labels would take this cell as missing, were it among numbers."""
    return read_labels([cell, 1])[0][0] is None
