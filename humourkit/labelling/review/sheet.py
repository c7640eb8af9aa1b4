"""A filled-in sheet's cells, each with the row and column in which a spreadsheet shows it.

The corpus reader will not do: it drops blank rows and mends ragged ones, and an answer is never guessed.
"""

import csv
import io
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from humourkit.corpora.files import format_of
from humourkit.corpora.files.content import LARGEST_FILE, decode, read_bytes
from humourkit.corpora.files.workbooks import sheets_in
from humourkit.corpora.table import as_text
from humourkit.errors import InputError
from humourkit.labelling.review.columns import HEADINGS, role_of

_WORKBOOKS, _TEXT_FILES = (".xlsx", ".xlsm", ".xls", ".ods"), (".csv", ".tsv", ".txt")
_HEADER_WITHIN = 20
_NEEDED = ("code", "primary")
Grid = list[list[str]]


@dataclass(frozen=True)
class Cell:
    row: int
    column: str
    heading: str
    text: str


# A row's cells by role. Further mechanisms and bonuses have several each.
Line = dict[str, list[Cell]]


@dataclass(frozen=True)
class Sheet:
    lines: list[Line]
    unread: list[str]
    """The headings, or else the letters, of other columns that hold something."""


def read_sheet(path: Path, encoding: str | None, sheet: str | None) -> Sheet:
    from xlsxwriter.utility import xl_col_to_name

    grid, top = _table(path, encoding, sheet)
    header = grid[top]
    roles = [role_of(heading) for heading in header]
    for single in HEADINGS.keys() - {"further", "bonuses"}:
        if roles.count(single) > 1:
            raise InputError(f"{path} has two columns named {header[roles.index(single)]!r}. Remove one.")
    lines = []
    for number, cells in enumerate(grid[top + 1 :], top + 2):
        if any(cells[len(header) :]):
            raise InputError(
                f"{path}, row {number}: there are more cells than headings. Save the sheet again."
            )
        if any(cells) and cells != header:
            line: Line = {role: [] for role in HEADINGS}
            for at, role in enumerate(roles):
                if role:
                    text = cells[at] if at < len(cells) else ""
                    line[role].append(Cell(number, xl_col_to_name(at), header[at], text))
            lines.append(line)
    # A heading that was retyped must not take its column's answers with it unnoticed.
    if absent := [role for role in ("further", "bonuses", "unsure", "note") if role not in roles]:
        raise InputError(f"{path} has no column {_headings(absent[0])}. Put its heading back, even if empty.")
    used = {at for cells in grid[top + 1 :] for at, text in enumerate(cells) if text}
    return Sheet(lines, [header[at] or xl_col_to_name(at) for at in sorted(used) if not roles[at]])


def _table(path: Path, encoding: str | None, sheet: str | None) -> tuple[Grid, int]:
    """The grid that has the sheet's headings, and the index of their row."""
    suffix = format_of(path)
    if suffix not in _WORKBOOKS + _TEXT_FILES:
        raise InputError(f"Cannot import {path}. These are read: {', '.join(_WORKBOOKS + _TEXT_FILES)}.")
    grids = _sheets(path, sheet) if suffix in _WORKBOOKS else _splittings(path, encoding)
    found = {name: (grid, top) for name, grid in grids if (top := _header_of(grid)) is not None}
    if not found:
        raise InputError(
            f"{path} has no columns {' and '.join(map(_headings, _NEEDED))}. Import a sheet that "
            "`humourkit label review --workbook` wrote, with its headings."
            + ("" if suffix in _WORKBOOKS else " If they are there, name the file's --encoding.")
        )
    if len(found) > 1:
        raise InputError(f"{path}: choose one of the sheets {', '.join(map(repr, found))} with --sheet.")
    return next(iter(found.values()))


def _header_of(grid: Grid) -> int | None:
    rows = enumerate(grid[:_HEADER_WITHIN])
    return next((at for at, cells in rows if set(_NEEDED) <= set(map(role_of, cells))), None)


def _headings(role: str) -> str:
    return "{en!r} ({zh})".format(**HEADINGS[role])


def _sheets(path: Path, wanted: str | None) -> Iterator[tuple[str, Grid]]:
    for name, rows in sheets_in(read_bytes(path), wanted, str(path)).items():
        yield name, [[as_text(cell).strip() for cell in row] for row in rows]


def _splittings(path: Path, encoding: str | None) -> Iterator[tuple[str, Grid]]:
    """The file under each separator. Only the right one shows the headings."""
    text, _ = decode(read_bytes(path), encoding, str(path))
    csv.field_size_limit(LARGEST_FILE)
    for separator in ",\t;|":
        grid: Grid = []
        try:
            for cells in csv.reader(
                io.StringIO(text), delimiter=separator, skipinitialspace=True, strict=True
            ):
                grid.append([cell.strip() for cell in cells])
        except csv.Error:
            if _header_of(grid) is not None:
                raise InputError(
                    f"{path}, row {len(grid) + 1}: a quoted cell is not closed properly."
                ) from None
        yield separator, grid
