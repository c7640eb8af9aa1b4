"""From rows of cells to columns: the header, and an account of every row that is not data."""

import math
import re
from array import array
from collections.abc import Iterable, Sequence
from itertools import compress, count, islice, takewhile, zip_longest
from statistics import mode
from typing import Any

from humourkit.corpora.files.account import Account, Columns, Rows
from humourkit.corpora.files.cells import (
    as_number,
    could_be_name,
    holds_classes,
    holds_numbers,
    is_missing,
    is_prose,
    sample_of,
    texts_of,
)
from humourkit.corpora.files.names import NONE, Headings, has_name
from humourkit.corpora.table import Skipped, as_text, counted, listed, unique_names
from humourkit.errors import EmptyTableError, InputError

OPENING = 100  # This many rows are enough to tell the header and the separator.
_TOTALS = "total totals grandtotal sum average mean 合计 总计 平均"
_UNIT = re.compile(r"[(（\[【].*[)）\]】]|-*")


class Header:
    """The likeliest header among the first `rows` of a table, given the `headings` that are usual.

    It is the first row with several cells or, if that has no usual name, a later row of names that has.

    Attributes:
        line: Its number among the rows.
        names, roles: Its cells, and the role that each names, or None.
        named: The roles that it names.
        below: The first rows under it.
    """

    def __init__(self, rows: Rows, headings: Headings) -> None:
        texts = ((line, texts_of(cells)) for line, cells in rows.items())
        top = dict(islice((row for row in texts if any(row[1])), OPENING)) or {1: []}
        lines = [line for line, cells in top.items() if sum(map(bool, cells)) > 1] or list(top)

        def is_names(line: int) -> bool:
            roles = list(map(headings.role, top[line]))
            return ("text" in roles or (all(roles) and len(roles) > 1)) and could_be_name(*top[line])

        usual = set(map(headings.role, top[lines[0]])) - {None, "opening"}  # `Title` may start a title.
        self.line = lines[0] if usual else next(filter(is_names, lines[:12]), lines[0])
        self.names = top[self.line]
        self.roles = list(map(headings.role, self.names))
        self.named = {role for role in self.roles if role}
        self.below = [cells for line, cells in top.items() if line > self.line and cells != self.names]

    def is_data(self) -> bool:
        """Return whether it has a number, or a class that recurs below. Any usual names must all recur."""
        if len(self.names) < 2 or not self.below or "".join(self.names).isdigit():  # pandas writes 0,1,2.
            return False
        values = (
            (cell in column or as_number(cell) is not None) and holds_classes([cell, *column])
            for cell, column in zip(self.names, _filled(self.below), strict=False)
        )
        return all(compress(values, self.roles)) if self.named else any(values)


def columns_in(everything: Rows, account: Account, separator: str = "") -> Columns:
    """Return the columns in the rows of a sheet, or of a file whose cells `separator` parts."""
    options, rows = account.options, {line: cells for line, cells in everything.items() if _has_text(cells)}
    if blank := len(everything) - len(rows):
        account.notes.append(f"Skipped {counted(blank, 'blank row')}.")
    account.skip_as_asked(rows)
    if not rows:
        raise EmptyTableError(f"{account.where} has no rows.")
    header = Header(rows, account.headings)
    headless = header.is_data() if options.header is None else not options.header
    if options.header is not False:
        _skip_titles(rows, header, headless, account)
    if headless:
        names = [str(at + 1) for at in range(mode(map(len, rows.values())))]
        account.notes.append("There is no header, so the columns are numbered from 1.")
    else:
        names = _take_header(rows, header, account)
    if len(names) > 1 and len(rows) > 1 and options.skip_rows != NONE:
        if not headless and header.below:
            _skip_second_header(rows, header, account)
        _skip_total(rows, header.roles, account)
    text_last = is_prose(header.names[-1]) if headless else header.roles[-1] == "text"
    _square(rows, len(names), separator if text_last else "", account)
    account.row_numbers = array("q", compress(count(1), map(rows.__contains__, everything)))
    columns = list(zip(*rows.values(), strict=True)) or [()] * len(names)
    if headless and not (options.text_column or options.label_column):
        names = _roles_by_content(columns, account) or names
    used = [at for at, name in enumerate(names) if name or _has_text(columns[at])]
    return dict(zip(unique_names(names[at] for at in used), (columns[at] for at in used), strict=True))


def _skip_titles(rows: Rows, header: Header, headless: bool, account: Account) -> None:
    """A title is narrower than the header, or is names above usual names. Any other row may be data."""
    for line in list(takewhile(lambda line: line < header.line, rows)):
        cells = list(filter(None, texts_of(rows[line])))
        plainly = len(cells) < sum(map(bool, header.names)) or (could_be_name(*cells) and all(header.roles))
        account.skip(rows, line, "a title", certain=plainly and not headless)


def _take_header(rows: Rows, header: Header, account: Account) -> list[str]:
    """Remove the header and its repeats from the rows, and return its names."""
    names, typed = header.names, rows.pop(header.line)
    account.header_assumed = account.options.header is None
    if "text" not in header.named or not could_be_name(*names):
        account.skipped.append(Skipped.of("the row that was taken as the header", [names]))
    repeats = [line for line, cells in rows.items() if cells == typed and len(names) > 1]
    if removed := [rows.pop(line) for line in repeats]:
        account.notes.append(f"Skipped {counted(len(removed), 'repeat')} of the header.")
    return names


def _skip_second_header(rows: Rows, header: Header, account: Account) -> None:
    """The first row may give the names in another language, or units. Words above numbers are a doubt."""
    line, (first, *rest) = next(line for line in rows if line > header.line), header.below
    if any(as_number(cell.strip("s秒x×倍")) is not None for cell in first):  # A gag's figure may have a unit.
        return
    ids = (cell for cell, role in zip(first, header.roles, strict=False) if role == "id")
    if any(cell[-1:].isdigit() for cell in ids):
        return
    same_roles = all(header.roles) and header.roles == list(map(account.headings.role, first))
    translated = same_roles and first[0].isascii() != header.names[0].isascii()
    under_words = compress(_filled(rest), (not is_missing(cell) for cell in first))
    over_numbers = any(len(cells) > 1 and holds_numbers(cells) for cells in under_words)
    units = all(map(_UNIT.fullmatch, first))
    certain = translated or (units and over_numbers) or not "".join(first).strip("-")
    if certain or over_numbers or (units and all(first)):
        account.skip(rows, line, "a second header", certain=certain)


def _skip_total(rows: Rows, roles: list[str | None], account: Account) -> None:
    """A last row such as `Total,12` goes if it adds up, and stays if it could be a joke with its label."""
    line, *previous = islice(reversed(rows), 2)
    (start, word), *others = ((at, cell) for at, cell in enumerate(texts_of(rows[line])) if cell)
    ids = [at for at, role in enumerate(roles) if role == "id"]
    figures = {at: number for at, cell in others if at not in ids and (number := as_number(cell)) is not None}
    if not has_name(word, _TOTALS) or len(figures) < len(others):
        return
    certain = start in ids
    # A mean often follows a sum, and then neither adds up.
    odd = any(has_name(cell, _TOTALS) for above in previous for cell in texts_of(rows[above]))
    for at, figure in () if odd else figures.items():
        cells = texts_of(cell for other in rows if other != line for cell in rows[other][at : at + 1])
        above = [number for number in map(as_number, cells) if number is not None]
        if above and figure not in above:
            certain |= math.isclose(figure, sum(above), abs_tol=0.006)
            odd |= figure > max(above) + 1 or not figure.is_integer()
    if certain or odd:
        account.skip(rows, line, "a total", certain=certain)


def _square(rows: Rows, width: int, separator: str, account: Account) -> None:
    """Give all rows one width. Spare cells join the last one by `separator`, and without it are an error."""
    if ragged := [line for line, cells in rows.items() if len(cells) != width]:
        account.notes.append(f"Fitted {counted(len(ragged), 'row')} to {width} cells, from line {ragged[0]}.")
    for line in ragged:
        cells, rest = rows[line][: width - 1], rows[line][width - 1 :]
        if (spare := _has_text(rest[1:])) and not separator:
            raise InputError(
                f"{account.where} has more than {counted(width, 'cell')} on line {line}. Put quotes round "
                "text that holds the separator. A .txt file that is no table needs --layout lines."
            )
        rows[line] = [*cells, *([separator.join(rest)] if spare else rest), *[""] * width][:width]


def _roles_by_content(columns: Sequence[Sequence[Any]], account: Account) -> list[str]:
    """Names for the columns of a headerless table, if only one reading of them makes sense."""
    roles = []
    for cells in map(sample_of, columns):
        is_counter = len(set(cells)) == len(cells) > 5
        roles.append(("id" if is_counter else "label") if holds_classes(cells) else "text")
    if "text" not in roles or len(set(roles)) < len(roles):
        return []
    account.notes.append(f"Took the columns as {listed(roles)}.")
    return roles


def _has_text(cells: Sequence[Any]) -> bool:
    return any(map(str.strip, map(as_text, cells)))


def _filled(rows: Iterable[Sequence[str]]) -> list[list[str]]:
    """The filled cells of each column."""
    return [list(filter(None, column)) for column in zip_longest(*rows)]
