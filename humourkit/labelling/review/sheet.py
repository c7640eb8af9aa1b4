"""A filled-in sheet's cells, each with the row and column in which a spreadsheet shows it."""

from dataclasses import dataclass
from pathlib import Path

from humourkit.corpora.files import format_of, read_bytes
from humourkit.corpora.files.binary import WORKBOOKS, grids_in
from humourkit.corpora.files.delimited import grid_of
from humourkit.corpora.files.reading import DELIMITED, read_text
from humourkit.corpora.table import as_text, listed
from humourkit.errors import InputError
from humourkit.labelling.review.columns import HEADINGS, KNOWN_HEADINGS, role_of

_NEEDED = ("code", "primary")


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
    roles = list(map(role_of, header))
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


def _table(path: Path, encoding: str | None, sheet: str | None) -> tuple[list[list[str]], int]:
    """The rows of the sheet that has the headings, none dropped or mended, and the index of the header."""
    suffix, where = format_of(path), str(path)
    if suffix in WORKBOOKS:
        grids = grids_in(read_bytes(path), sheet, where)
    elif suffix in DELIMITED:
        grids = {"": grid_of(read_text(path, encoding)[0], KNOWN_HEADINGS, where)}
    else:
        raise InputError(f"Cannot import {path}. These are read: {', '.join(WORKBOOKS + DELIMITED)}.")
    headers = {name: grid.header(KNOWN_HEADINGS) for name, grid in grids.items()}
    found = [name for name, (_, roles) in headers.items() if roles >= set(_NEEDED)]
    if not found:
        raise InputError(
            f"{path} has no columns {' and '.join(map(_headings, _NEEDED))}. Import a sheet that "
            "`humourkit label review --workbook` wrote, with its headings."
            + ("" if suffix in WORKBOOKS else " If they are there, name the file's --encoding.")
        )
    if len(found) > 1:
        raise InputError(f"{path}: choose one of the sheets {listed(found)} with --sheet.")
    rows = [[as_text(cell).strip() for cell in cells] for _, cells in grids[found[0]].records]
    return rows, headers[found[0]][0]


def _headings(role: str) -> str:
    return "{en!r} ({zh})".format(**HEADINGS[role])
