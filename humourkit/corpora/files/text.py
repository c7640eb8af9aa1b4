"""Text files: a table through the csv module, or one joke a line or a paragraph."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from itertools import groupby, islice
from typing import Any

from humourkit.corpora.files.account import Account, Columns, Rows
from humourkit.corpora.files.cells import is_prose
from humourkit.corpora.files.content import LARGEST_FILE
from humourkit.corpora.files.grid import OPENING, Header
from humourkit.corpora.files.names import Headings
from humourkit.corpora.table import counted
from humourkit.errors import InputError

_SEPARATORS = "\t,;|"
_ONE_COLUMN = "\x1f"  # As a separator, this stands for none, since text never holds it.
_EXCEL_HINT = re.compile(r'"?sep=(.)"?(?=\n)', re.IGNORECASE)
_BREAK = re.compile(r"%|[-*=_]{3,}|")


def rows_in(text: str, headings: Headings, where: str) -> tuple[Rows, str]:
    """Return every row of a delimited `text`, and its separator. Errors start with `where`."""
    hint = _EXCEL_HINT.match(text)
    text = text[hint.end() :] if hint else text
    separator, header = _separator(text, headings, hint[1] if hint else _ONE_COLUMN + _SEPARATORS)
    # In `a, "b"` the space is padding only if the header has it too.
    padded = len(header.names) > 1 and f"{separator} ".join(header.names) in text[: 1 << 16]
    may_be_unquoted = separator in ("\t", _ONE_COLUMN) and '"' in text
    try:
        rows: Rows = dict(_parsed(text, separator, strict=True, skipinitialspace=padded))
        if not (may_be_unquoted and _never_quoted(text, rows, separator)):
            return rows, separator
    except csv.Error as line:
        if not may_be_unquoted:
            raise InputError(
                f"{where}, line {line}: a quoted cell is not closed properly. "
                'Put quotes round the whole cell, and write a quote inside it as "".'
            ) from None
    return dict(_parsed(text, separator, quoting=csv.QUOTE_NONE)), separator


def is_table(text: str, headings: Headings) -> bool:
    """Return whether a .txt file has a header, or a tab on nearly every line without being a script."""
    separator, header = _separator(text, headings, _SEPARATORS)
    rows = [header.names, *header.below]
    parted = sum(sum(map(bool, cells)) > 1 and not cells[0].endswith((":", "：")) for cells in rows)
    if len(header.named) > 1:
        return True
    headed = not any(map(is_prose, header.names))
    likely = (headed or header.is_data()) if separator == "\t" else (headed and bool(header.named))
    return likely and parted > 0.9 * len(rows)


def jokes_in(text: str, account: Account) -> Columns:
    """Return a column with one joke for each line or, where blank lines part them, for each paragraph."""
    rows: Rows = dict(enumerate(zip(text.removesuffix("\n").split("\n")), 1))
    account.skip_as_asked(rows)
    options, name = account.options, "text"
    top, first = next(((number, line.strip()) for number, (line,) in rows.items() if line.strip()), (0, ""))
    if first and (account.headings.role(first) == "text" if options.header is None else options.header):
        account.skip(rows, top, "the header", certain=True)
        name = first
    lines = [line for (line,) in rows.values()]
    runs = groupby(lines, lambda line: not _BREAK.fullmatch(line.strip()))
    blocks = [list(block) for is_joke, block in runs if is_joke]
    jokes = list(filter(str.strip, lines))
    if (options.layout or _layout(blocks, account.where)) == "paragraphs":
        jokes = list(map("\n".join, blocks))
        account.notes.append(f"Read {counted(len(jokes), 'paragraph')}, each as one joke.")
    elif blank := len(lines) - len(jokes):
        account.notes.append(f"Skipped {counted(blank, 'blank line')}.")
    return {name: jokes}


def _layout(blocks: list[list[str]], where: str) -> str:
    gaps, breaks = len(blocks) - 1, sum(map(len, blocks)) - 1
    if 2 * gaps > breaks > 0:
        return "paragraphs"
    # Blank lines that fall at even steps, or before one opening, are not stray, however few they are.
    openings = [block[0] for block in blocks if len(block) > 1]
    regular = (gaps > 1 and len(set(map(len, blocks))) == 1) or len(set(openings)) < len(openings)
    if regular or gaps > 1 + min(breaks / 10, 5 + breaks / 100):
        raise InputError(f"{where}: a joke may be several lines. Pass --layout lines or --layout paragraphs.")
    return "lines"


def _separator(text: str, headings: Headings, choices: str) -> tuple[str, Header]:
    """The separator that shows most usual names, or else splits most evenly, and the header under it."""

    def merit(choice: tuple[str, Header]) -> tuple[int, bool, float]:
        widths = Counter(map(len, [choice[1].names, *choice[1].below]))
        ((width, rows),) = widths.most_common(1)
        return len(choice[1].named), width > 1 and rows > 0.8 * widths.total(), rows / widths.total()

    start = text[: 1 << 16]
    tried = [each for each in choices if each in start or each == _ONE_COLUMN] or [_ONE_COLUMN]
    return max(((s, Header(dict(islice(_parsed(start, s), OPENING)), headings)) for s in tried), key=merit)


def _parsed(text: str, separator: str, **dialect: Any) -> Iterator[tuple[int, tuple[str, ...]]]:
    csv.field_size_limit(LARGEST_FILE)
    reader, line = csv.reader(io.StringIO(text), delimiter=separator, **dialect), 1
    try:
        for cells in reader:
            yield line, tuple(cells)  # The garbage collector need not follow a tuple of strings.
            line = reader.line_num + 1
    except csv.Error:
        raise csv.Error(line) from None


def _never_quoted(text: str, rows: Rows, separator: str) -> bool:
    """Many TSV writers do not quote. Then a quoted cell would swallow rows, or quotes stand inside cells."""
    cells = [cell for row in rows.values() for cell in row]
    if spanning := [cell.rstrip("\n").replace("\n\n", "\n") for cell in cells if "\n" in cell]:
        return all(cell.count(separator) >= cell.count("\n") > 0 for cell in spanning)
    inside = re.search(rf'(?:^|{separator})[^"\n{separator}]+"', text, re.M)
    return bool(inside) and not any(separator in cell for cell in cells)
