"""From a grid to a table: which rows are data, with an account of all the others."""

import math
import re
from collections.abc import Mapping, Sequence
from typing import Any

from humourkit.corpora.files.cells import (
    as_number,
    could_be_name,
    holds_classes,
    holds_numbers,
    is_missing,
    sample_of,
)
from humourkit.corpora.files.grid import (
    OPENING,
    Grid,
    Record,
    filled_in,
    is_blank,
    starts_with_data,
    texts_of,
)
from humourkit.corpora.files.names import Headings, has_name
from humourkit.corpora.files.options import NONE, FileOptions
from humourkit.corpora.table import Skipped, Table, as_text, counted, unique_names
from humourkit.errors import InputError

_TOTALS = "total totals grandtotal sum average mean 合计 总计 平均"
_UNIT = re.compile(r"[(（\[【][^\"']*[)）\]】]|-*")
_QUANTITY = re.compile(r"[x×]?\s*[\d.,]+\s*[sx×秒倍]?")


class DoubtfulRowError(InputError):
    """A row may or may not be data."""

    def __init__(self, problem: str, number: int) -> None:
        super().__init__(f"{problem} Pass --skip-rows {number} to skip it, or --skip-rows none to keep it.")
        self.problem = problem


class Account:
    """What is left out of a file. Each such row is in a note, and in the table's `skipped`."""

    def __init__(self, where: str, unit: str, skip_rows: str | None) -> None:
        self._where, self._unit, self._asked = where, unit, skip_rows
        self.notes: list[str] = []
        self.skipped: list[Skipped] = []

    def unskipped(self, records: list[Record]) -> list[Record]:
        """The records that `--skip-rows` does not name."""
        if self._asked is None or self._asked == NONE or not records:
            return records
        asked = self._asked.replace("last", str(records[-1][0])).replace(" ", "")
        if not re.fullmatch(r"(\d{1,9}(-\d{1,9})?(,|$))+", asked):
            raise InputError(
                f"--skip-rows takes numbers, as in 2 or 1-3,last, or none. It is {self._asked!r}."
            )
        spans = [range(int(a), int(b or a) + 1) for a, b in re.findall(r"(\d+)-?(\d*)", asked)]
        named = {number: cells for number, cells in records if any(number in span for span in spans)}
        self.notes.append(f"Skipped {counted(len(named), 'row')} that --skip-rows names.")
        self.skipped.append(Skipped.of("the rows that --skip-rows names", named.values()))
        return [record for record in records if record[0] not in named]

    def skips(self, record: Record, what: str, *, certain: bool) -> bool:
        """Skip a row that is certainly no data. One in doubt is an error, or stays after --skip-rows."""
        place, shown = f"{self._unit} {record[0]}", repr(" ".join(filter(None, texts_of(record[1])))[:60])
        if certain:
            self.notes.append(f"Skipped {place}, {what}: {shown}")
            self.skipped.append(Skipped.of(place, [record[1]]))
        elif self._asked is None:
            raise DoubtfulRowError(f"{self._where}, {place}: {shown} may be {what}, or data.", record[0])
        else:
            self.notes.append(f"Kept {place} as data, though it may be {what}: {shown}")
        return certain

    def table(self, columns: Mapping[str, Sequence[Any]], header_assumed: bool = False) -> Table:
        return Table(columns, tuple(self.notes), skipped=tuple(self.skipped), header_assumed=header_assumed)


def table_of(grid: Grid, headings: Headings, options: FileOptions, where: str) -> Table:
    account = Account(where, "line" if grid.separator else "row", options.skip_rows)
    records = [record for record in grid.records if not is_blank(record[1])]
    if blank := len(grid.records) - len(records):
        account.notes.append(f"Skipped {counted(blank, 'blank row')}.")
    if not (records := account.unskipped(records)):
        raise InputError(f"{where} has no rows.")
    filled = Grid(records)
    opening, (at, named) = list(filled.opening.values()), filled.header(headings)
    if options.header is False or (options.header is None and not named and starts_with_data(opening[at:])):
        widths = list(map(len, opening))
        names = [str(number + 1) for number in range(max(widths, key=widths.count))]
        account.notes.append("There is no header, so the columns are numbered from 1.")
        columns = _columns(names, _squared(records, len(names), grid.separator, where, account.notes))
        asked = options.text_column or options.label_column
        return account.table(columns if asked else _named_by_content(columns, account.notes))

    names, body = opening[at], records[at + 1 :]
    below = [filled_in(opening[at + 1 :], column) for column in range(len(names))]
    above = [r for r in records[:at] if not account.skips(r, "a title", certain=not _fits(r, names, below))]
    if len(names) > 1 and (repeats := sum(cells == records[at][1] for _, cells in body)):
        body = [record for record in body if record[1] != records[at][1]]
        account.notes.append(f"Skipped {counted(repeats, 'repeat')} of the header.")
    for end, what, judge in ((0, "a second header", _is_second_header), *[(-1, "a total", _is_total)] * 2):
        verdict = judge(names, body, headings) if len(body) > 1 < len(names) else False
        if verdict is not False and account.skips(
            body[end], what, certain=bool(verdict) and options.skip_rows != NONE
        ):
            del body[end]
    certain = options.header or "text" in named or len(named) > 1
    if not certain:
        account.skipped.append(Skipped.of("the row that was taken as the header", [names]))
        certain = all(map(could_be_name, names)) and any(map(holds_numbers, below))
    rows = _squared(above + body, len(names), grid.separator, where, account.notes)
    return account.table(_columns(names, rows), header_assumed=not certain)


def _columns(names: list[str], rows: list[Any]) -> dict[str, Any]:
    columns = list(zip(*rows, strict=True)) if rows else [()] * len(names)
    used = [index for index, name in enumerate(names) if name or not is_blank(columns[index])]
    return dict(zip(unique_names(names[i] for i in used), (columns[i] for i in used), strict=True))


def _fits(record: Record, names: list[str], below: list[list[str]]) -> bool:
    """Whether a row above the header has the shape of those below it."""
    cells = texts_of(record[1])
    classes = ((cell, column) for cell, column in zip(cells, below, strict=False) if holds_classes(column))
    full = sum(map(bool, cells)) >= sum(map(bool, names))
    return full and all(cell in column or as_number(cell) is not None for cell, column in classes)


def _is_second_header(names: list[str], body: list[Record], headings: Headings) -> bool | None:
    """Whether the first row gives units, or the names in another language. None if it may."""
    first = texts_of(body[0][1])
    roles = [headings.role(name) for name in names]
    if all(roles) and roles == list(map(headings.role, first)) and first[0].isascii() != names[0].isascii():
        return True
    among_numbers = all(as_number(cell) is None for cell in first) and any(
        role != "text"
        and not (is_missing(cell) or _QUANTITY.fullmatch(cell))
        and len(column := filled_in([texts_of(cells) for _, cells in body[1:OPENING]], at)) > 1
        and holds_numbers(column)
        for at, (role, cell) in enumerate(zip(roles, first, strict=False))
    )
    if all(map(_UNIT.fullmatch, first)):
        return True if among_numbers or not "".join(first).strip("-") else None if all(first) else False
    return None if among_numbers else False


def _says_total(cells: Sequence[Any]) -> bool:
    return has_name(next(filter(None, texts_of(cells)))[:20], _TOTALS)


def _is_total(names: list[str], body: list[Record], headings: Headings) -> bool | None:
    """Whether the last row is a word such as Total, with no id, and sums. None if it may be."""
    (place, _), *others = ((at, cell) for at, cell in enumerate(texts_of(body[-1][1])) if cell)
    ids = [at for at, name in enumerate(names) if headings.role(name) == "id"]
    figures = {at: number for at, cell in others if at not in ids and (number := as_number(cell)) is not None}
    if not _says_total(body[-1][1]) or len(figures) < len(others):
        return False
    verdict: bool | None = None if ids else False
    data = [*(row for _, row in body[:-2]), *(row for _, row in body[-2:] if not _says_total(row))]
    for at, figure in figures.items():
        cells = (as_number(as_text(cell)) for row in data for cell in row[at : at + 1])
        if (above := [number for number in cells if number is not None]) and figure not in above:
            if math.isclose(figure, sum(above), abs_tol=0.006):
                return True
            if figure > max(above) + 1 or math.isclose(figure, sum(above) / len(above), abs_tol=0.051):
                verdict = None
    return place in ids or verdict


def _squared(body: Sequence[Record], width: int, separator: str, where: str, notes: list[str]) -> list[Any]:
    """Rows of one width. Only when the text comes last is it certain where a stray separator belongs."""
    rows = [cells for _, cells in body]
    ragged = [(index, line, cells) for index, (line, cells) in enumerate(body) if len(cells) != width]
    long = [line for _, line, cells in ragged if not is_blank(cells[width:])]
    if long:
        whole = [cells for cells in rows if len(cells) == width][:1000]
        sizes = [sum(len(as_text(cells[index])) for cells in whole) for index in range(width)]
        if not (whole and separator) or sizes[-1] < max(sizes):
            raise InputError(
                f"{where} has more than {counted(width, 'cell')} on {_lines(long)}. Put quotes round text "
                f"that holds {separator!r}. A .txt file that is no table needs --layout lines."
            )
        notes.append(f"Kept {separator!r} as part of the last column on {_lines(long)}.")
    if short := [line for _, line, cells in ragged if len(cells) < width]:
        notes.append(f"Read the last cells as empty on {_lines(short)}.")
    for index, _, cells in ragged:
        stray = not is_blank(cells[width:])
        rest = [separator.join(cells[width - 1 :])] if stray else [*cells[width - 1 :], *[""] * width]
        rows[index] = [*cells[: width - 1], *rest][:width]
    return rows


def _named_by_content(columns: dict[str, Any], notes: list[str]) -> dict[str, Any]:
    """Name the columns of a headerless table, if only one reading of them makes sense."""
    classes = [name for name, cells in columns.items() if holds_classes(sample_of(cells))]
    counters = [name for name in classes if len(set(columns[name])) == len(columns[name]) > 5]
    roles = {
        "text": [name for name in columns if name not in classes],
        "label": [name for name in classes if name not in counters],
        "id": counters,
    }
    if not roles["text"] or any(len(names) > 1 for names in roles.values()):
        return columns
    renamed = {names[0]: role for role, names in roles.items() if names}
    notes.append("Took " + ", ".join(f"column {name} as the {role}" for name, role in renamed.items()) + ".")
    return {renamed[name]: cells for name, cells in columns.items()}


def _lines(lines: Sequence[int]) -> str:
    return f"line {lines[0]}" if len(lines) == 1 else f"{len(lines):,} lines, from line {lines[0]}"
