"""Rows of cells, and which of them is the header."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from typing import Any

from humourkit.corpora.files.cells import as_number, could_be_name, holds_classes, is_prose
from humourkit.corpora.files.names import Headings
from humourkit.corpora.table import as_text

# A line of a text file or a row of a sheet, by its number, and the cells that start on it.
Record = tuple[int, Sequence[Any]]
OPENING, _HEADER_WITHIN = 100, 20


def is_blank(cells: Sequence[Any]) -> bool:
    return not any(map(str.strip, map(as_text, cells)))


@dataclass(frozen=True)
class Grid:
    """A sheet or a delimited file, with its blank rows."""

    records: Sequence[Record]
    separator: str = ""

    @cached_property
    def opening(self) -> dict[int, list[str]]:
        """The first rows that are not blank, as text, by their places in `records`."""
        rows = ((at, texts_of(cells)) for at, (_, cells) in enumerate(self.records))
        return dict(islice((row for row in rows if any(row[1])), OPENING))

    def header(self, headings: Headings) -> tuple[int, set[str]]:
        """The place of the first row that names a column, and the roles that it names.

        A later row wins only over a title. If no row names one, it is the first below any titles.
        """
        rows = list(self.opening.values())
        fills = [len(cells) - cells.count("") for cells in rows]
        best, named, widest = 0, set[str](), 0
        for at, cells in enumerate(rows[:_HEADER_WITHIN]):
            wider, widest = fills[at] > widest, max(widest, fills[at])
            if not ((wider or not named) and any(map(headings.role, cells))):
                continue
            roles, tidy = _roles(cells, rows[at + 1 :], headings), all(map(could_be_name, cells))
            if named:
                is_title = 2 * sum(fill > fills[best] for fill in fills) > len(fills)
                wins = is_title and len(roles) >= len(named) and (tidy or fills[best] == 1 < len(roles))
            else:
                wins = wider or (tidy and len(roles) > 1)
            if roles and wins:
                best, named = at, roles
        if not named and 2 * (len(fills) - fills.count(1)) > len(fills):
            best = next(at for at, fill in enumerate(fills) if fill > 1)
            best = 0 if starts_with_data(rows[best:]) else best
        return [*self.opening, 0][best], named


def texts_of(cells: Sequence[Any]) -> list[str]:
    return [(cell if type(cell) is str else as_text(cell)).strip() for cell in cells]


def filled_in(rows: Sequence[Sequence[str]], at: int) -> list[str]:
    return [cells[at] for cells in rows if at < len(cells) and cells[at]]


def _roles(cells: list[str], below: list[list[str]], headings: Headings) -> set[str]:
    """The roles that a row names, unless its known words are a row's classes, as in `…,tweet,humor`."""
    known = {at: role for at, cell in enumerate(cells) if (role := headings.role(cell))}
    below = [row for row in below if row != cells]
    columns = {at: filled_in(below, at) for at in known}
    short = [at for at, column in columns.items() if column and max(map(len, column)) <= 16]
    recurring = sum(cells[at] in columns[at] for at in short)
    unlike_names = any(not could_be_name(cell) for at, cell in enumerate(cells) if at not in known)
    is_data = (
        recurring == len(known)
        or (unlike_names and recurring)
        or (len(known) == 1 and any(map(is_prose, cells)) and not any(map(is_prose, *columns.values())))
    )
    roles = set(known.values())
    # Half of a pair, such as Title, as often labels a row about the file.
    return set() if (is_data and sum(map(bool, cells)) > 1) or roles in ({"opening"}, {"ending"}) else roles


def starts_with_data(rows: Sequence[list[str]]) -> bool:
    """A header does not name a column with one of its values, or with a number but for pandas' 0, 1, 2."""
    first, rest = rows[0], [cells for cells in rows[1:] if cells != rows[0]]
    return not (len(first) < 2 or all(not cell or cell.isdigit() for cell in first)) and any(
        cell and (cell in column or as_number(cell) is not None) and holds_classes([cell, *column])
        for at, cell in enumerate(first)
        for column in [filled_in(rest, at)]
    )
