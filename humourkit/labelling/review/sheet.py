"""A filled-in sheet's cells, each with the row and column in which a spreadsheet shows it."""

from dataclasses import dataclass
from pathlib import Path

from humourkit.corpora.files import FileOptions, format_of, read_bytes
from humourkit.corpora.files.binary import WORKBOOKS, sheet_in
from humourkit.corpora.files.cells import texts_of
from humourkit.corpora.files.content import read_text
from humourkit.corpora.files.grid import Account, Header
from humourkit.corpora.files.text import rows_in
from humourkit.errors import InputError
from humourkit.labelling.review.columns import HEADINGS, KNOWN_HEADINGS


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

    if format_of(path) in WORKBOOKS:
        rows = sheet_in(read_bytes(path), Account(str(path), FileOptions(sheet=sheet), KNOWN_HEADINGS))
    else:
        rows, _ = rows_in(read_text(path, encoding)[0], KNOWN_HEADINGS, str(path))
    found = Header(rows, KNOWN_HEADINGS)
    if not found.named >= {"code", "primary"}:
        raise InputError(
            f"{path} has no columns {_headings('code')} and {_headings('primary')}. Import a sheet that "
            "`humourkit label review --workbook` wrote, with its headings. A CSV file may need --encoding."
        )
    header, roles = found.names, found.roles
    below = {number: texts_of(rows[line]) for number, line in enumerate(rows, 1) if line > found.line}
    for single in HEADINGS.keys() - {"further", "bonuses"}:
        if roles.count(single) > 1:
            raise InputError(f"{path} has two columns named {header[roles.index(single)]!r}. Remove one.")
    lines = []
    for number, cells in below.items():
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
    used = {at for cells in below.values() for at, text in enumerate(cells) if text}
    return Sheet(lines, [header[at] or xl_col_to_name(at) for at in sorted(used) if not roles[at]])


def _headings(role: str) -> str:
    return "{en!r} ({zh})".format(**HEADINGS[role])
