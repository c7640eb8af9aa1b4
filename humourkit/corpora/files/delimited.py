"""CSV, TSV, and one joke a line."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice

from humourkit.corpora.files.columns import FileOptions
from humourkit.corpora.files.content import LARGEST_FILE
from humourkit.corpora.files.formulas import unguarded
from humourkit.corpora.files.grid import is_blank, table_from_grid
from humourkit.corpora.files.headers import Record, find_header
from humourkit.corpora.table import Skipped, Table, counted
from humourkit.errors import InputError

_SEPARATORS = "\t,;|"
# With one column there is no separator, so a character that text never holds stands in.
_ONE_COLUMN = "\x1f"
_EXCEL_HINT = re.compile(r'"?sep=(.)"?\n', re.IGNORECASE)


def read_delimited(text: str, options: FileOptions, where: str) -> Table:
    csv.field_size_limit(LARGEST_FILE)
    if hint := _EXCEL_HINT.match(text):
        text, separator = text[hint.end() - 1 :], hint[1]
    else:
        separator = _separator(text, options)
    records = _records(text, separator, options, where)
    return unguarded(table_from_grid(records, options, where, separator))


def read_lines(text: str, options: FileOptions, where: str) -> Table:
    """One joke a line, unless the file is a table, as Excel's "Text" formats are."""
    lines = text.removesuffix("\n").split("\n")
    jokes = [line for line in lines if line.strip()]
    at, known = find_header(_opening(text, _separator(text, options)), options)
    tabbed = sum("\t" in line.strip() for line in jokes) > 0.9 * len(jokes)
    if tabbed or (known > 1 and options.header is not False):
        return read_delimited(text, options, where)
    notes = [f"Skipped {counted(blank, 'blank line')}."] if (blank := len(lines) - len(jokes)) else []
    if 2 <= sum("\n" in block.strip() for block in text.split("\n\n")) >= blank / 2:
        notes.append("Each line was read as a joke. If blank lines separate the jokes, save them as a table.")
    if jokes and (options.header or (options.header is None and at == 0 and options.known_names(jokes[:1]))):
        return Table(
            {jokes[0].strip(): jokes[1:]},
            (*notes, f"Took {jokes[0]!r} as the header."),
            skipped=(Skipped.of("the header", [jokes[:1]]),),
        )
    return Table({"text": jokes}, tuple(notes))


def _opening(text: str, separator: str) -> list[Record]:
    records = _parsed(text[: 1 << 16], separator, strict=False)
    return list(islice((record for record in records if not is_blank(record[1])), 200))


def _separator(text: str, options: FileOptions) -> str:
    """The one that shows the most known column names, or else splits the rows most evenly."""

    def merit(separator: str) -> tuple[int, bool, float]:
        records = _opening(text, separator)
        if not records:
            return 0, False, 0
        at, known = find_header(records, options)
        widths = Counter(len(cells) for _, cells in records[at:])
        width = len(records[at][1]) if known else widths.most_common(1)[0][0]
        evenness = widths[width] / widths.total()
        return known, width > 1 and (known > 0 or evenness > 0.8), evenness

    merits = {separator: merit(separator) for separator in _SEPARATORS}
    best = max(merits, key=merits.__getitem__)
    return best if merits[best][1] else _ONE_COLUMN


def _parsed(text: str, separator: str, *, strict: bool, padded: bool = False) -> Iterator[Record]:
    reader = csv.reader(io.StringIO(text), delimiter=separator, strict=strict, skipinitialspace=padded)
    line = 1
    try:
        for cells in reader:
            yield line, cells
            line = reader.line_num + 1
    except csv.Error:
        raise _QuotingError(line) from None


class _QuotingError(Exception):
    pass


def _records(text: str, separator: str, options: FileOptions, where: str) -> list[Record]:
    opening = _opening(text, separator)
    header = opening[find_header(opening, options)[0]][1] if opening else []
    padded = len(header) > 1 and all(cell.startswith(" ") for cell in header[1:])
    may_be_unquoted = separator in ("\t", _ONE_COLUMN)
    try:
        quoted = list(_parsed(text, separator, strict=True, padded=padded))
    except _QuotingError as error:
        if may_be_unquoted:
            return _split(text, separator)
        raise InputError(
            f"{where}, line {error}: a quoted cell is not closed properly. "
            'Put quotes round the whole cell, and write a quote inside it as "".'
        ) from None
    if may_be_unquoted and '"' in text:
        plain = _split(text, separator)
        if _never_quoted(plain, quoted, separator):
            return plain
    return quoted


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
