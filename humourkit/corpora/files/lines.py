"""A .txt file: how it holds its jokes, and reading it by lines or paragraphs."""

import re
from itertools import groupby

from humourkit.corpora.files.body import Account
from humourkit.corpora.files.cells import could_be_name, holds_classes
from humourkit.corpora.files.delimited import opening_of
from humourkit.corpora.files.grid import Record, filled_in, starts_with_data
from humourkit.corpora.files.names import Headings
from humourkit.corpora.files.options import FileOptions
from humourkit.corpora.table import Skipped, Table, counted
from humourkit.errors import InputError

_BREAK = re.compile(r"|%|[-*=_]{3,}")
_SPEAKER = re.compile(r"[:：] *\t")


def is_table(text: str, headings: Headings) -> bool:
    """Whether it has a header, or tabs and a column of numbers or classes, as Excel's text files do."""
    if not (grid := opening_of(text, headings)):
        return False
    at, named = grid.header(headings)
    rows = [cells for place, cells in grid.opening.items() if place >= at]
    if len(named) > 1:
        return True
    spoken = sum(bool(_SPEAKER.search("\t".join(cells))) for cells in rows)
    if sum(len(cells) > 1 for cells in rows) <= 0.9 * len(rows) or 2 * spoken > len(rows):
        return False
    if named or grid.separator != "\t":
        return bool(named) and at == 0
    columns = list(filter(None, (filled_in(rows[1:], column) for column in range(len(rows[0])))))
    headed = all(map(could_be_name, rows[0])) and any(map(holds_classes, columns))
    return len(columns) > 1 and (headed or starts_with_data(rows))


def read_lines(text: str, headings: Headings, options: FileOptions, where: str) -> Table:
    """One joke a line or, where blank lines part them, one a paragraph."""
    account = Account(where, "line", options.skip_rows)
    notes = account.notes
    numbered: list[Record] = [(n, (line,)) for n, line in enumerate(text.removesuffix("\n").split("\n"), 1)]
    lines = [cells[0] for _, cells in account.unskipped(numbered)]
    name, first = "text", next((at for at, line in enumerate(lines) if line.strip()), None)
    if first is not None and (
        options.header or (options.header is None and headings.role(lines[first]) == "text")
    ):
        name = lines.pop(first).strip()
        notes.append(f"Took {name!r} as the header.")
        account.skipped.append(Skipped.of("the header", [[name]]))
    blocks = [list(block) for is_break, block in groupby(lines, _is_break) if not is_break]
    if (options.layout or _layout(blocks, where)) == "paragraphs":
        jokes = list(map("\n".join, blocks))
        notes.append(f"Read {counted(len(jokes), 'paragraph')}, each as one joke.")
    else:
        jokes = [line for line in lines if line.strip()]
        notes += [f"Skipped {counted(blank, 'blank line')}."] if (blank := len(lines) - len(jokes)) else []
    return account.table({name: jokes})


def _is_break(line: str) -> bool:
    return _BREAK.fullmatch(line.strip()) is not None


def _layout(blocks: list[list[str]], where: str) -> str:
    gaps, breaks = len(blocks) - 1, sum(map(len, blocks)) - 1
    if 2 * gaps > breaks > 0:
        return "paragraphs"
    # Blank lines that fall at even steps, or before one opening, are not stray, however few they are.
    openings = [block[0] for block in blocks if len(block) > 1]
    regular = (gaps > 1 and len(set(map(len, blocks))) == 1) or len(set(openings)) < len(openings)
    if gaps <= 1 + min(breaks / 10, 5 + breaks / 100) and not regular:
        return "lines"
    raise InputError(
        f"{where} has {breaks + 1:,} lines in {gaps + 1:,} paragraphs, so a joke could be either. "
        "Pass --layout lines or --layout paragraphs."
    )
