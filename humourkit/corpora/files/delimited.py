"""CSV and TSV, through the csv module."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice

from humourkit.corpora.files.content import LARGEST_FILE
from humourkit.corpora.files.grid import OPENING, Grid, Record
from humourkit.corpora.files.names import Headings
from humourkit.errors import InputError

# With one column there is no separator, so a character that text never holds stands in.
_ONE_COLUMN = "\x1f"
_EXCEL_HINT = re.compile(r'"?sep=(.)"?\n', re.IGNORECASE)


def opening_of(text: str, headings: Headings) -> Grid | None:
    """The first rows, under the separator that shows most known names, or else splits most evenly.

    None if the text has one column.
    """

    def merit(grid: Grid) -> tuple[int, bool, float]:
        at, named = grid.header(headings)
        widths = Counter(len(cells) for place, cells in grid.opening.items() if place >= at) or Counter([0])
        width = len(grid.opening[at]) if named else widths.most_common(1)[0][0]
        evenness = widths[width] / widths.total()
        return len(named), width > 1 and (bool(named) or evenness > 0.8), evenness

    csv.field_size_limit(LARGEST_FILE)
    start, hint = text[: 1 << 16], _EXCEL_HINT.match(text)
    separators = [hint[1]] if hint else [each for each in "\t,;|" if each in start]
    grids = [Grid(list(islice(_parsed(start, each), OPENING)), each) for each in separators]
    merits = list(map(merit, grids))
    return grids[merits.index(max(merits))] if grids and (hint or max(merits)[1]) else None


def grid_of(text: str, headings: Headings, where: str) -> Grid:
    """Every row of a delimited file."""
    opening = opening_of(text, headings)
    separator = opening.separator if opening else _ONE_COLUMN
    header = opening.records[opening.header(headings)[0]][1] if opening else []
    if hint := _EXCEL_HINT.match(text):
        text = text[hint.end() - 1 :]
    padded = len(header) > 1 and all(cell.startswith(" ") for cell in header[1:])
    quoted: list[Record] = []
    may_be_unquoted = separator in ("\t", _ONE_COLUMN) and '"' in text
    try:
        quoted += _parsed(text, separator, strict=True, skipinitialspace=padded)
    except csv.Error as error:
        if may_be_unquoted:
            return Grid(_split(text, separator), separator)
        raise InputError(
            f"{where}, line {error}: a quoted cell is not closed properly. "
            'Put quotes round the whole cell, and write a quote inside it as "".'
        ) from None
    if may_be_unquoted and _never_quoted(plain := _split(text, separator), quoted, separator):
        return Grid(plain, separator)
    return Grid(quoted, separator)


def _parsed(
    text: str, separator: str, strict: bool = False, skipinitialspace: bool = False
) -> Iterator[Record]:
    reader = csv.reader(
        io.StringIO(text), delimiter=separator, strict=strict, skipinitialspace=skipinitialspace
    )
    line = 1
    try:
        for cells in reader:
            yield line, tuple(cells)  # The garbage collector need not follow a tuple of strings.
            line = reader.line_num + 1
    except csv.Error:
        raise csv.Error(line) from None


def _split(text: str, separator: str) -> list[Record]:
    return [(line, row.split(separator)) for line, row in enumerate(text.removesuffix("\n").split("\n"), 1)]


def _never_quoted(plain: list[Record], quoted: list[Record], separator: str) -> bool:
    """Many TSV writers do not quote, and then a joke's own quotation marks must not join rows."""
    if len(plain) == len(quoted):
        return not any(separator in cell for _, cells in quoted for cell in cells) and any(
            '"' in cell and not cell.startswith('"') for _, cells in plain for cell in cells
        )
    # A cell that swallowed rows holds separators after each of its line breaks.
    spanning = [cell for _, cells in quoted for cell in cells if "\n" in cell]
    return all(
        cell.count(separator) >= cell.rstrip("\n").replace("\n\n", "\n").count("\n") > 0 for cell in spanning
    )
