"""What a cell holds: a number, a mark for a missing one, a code, a name or prose."""

import math
import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import Any

from humourkit.corpora.table import as_text

_NUMBER = re.compile(r"[+-]?(\d+([.,]\d+|\.)?|\.\d+)(e[+-]?\d{1,3})?", re.I)
_MAYBE_THOUSANDS = re.compile(r"[+-]?[1-9]\d{0,2},\d{3}")
_MISSING = re.compile(r"|n/?a|nan|null|none|[-?]|-?inf(inity)?|#(n/a|div/0!|value!|ref!|num!|name\?)", re.I)
_CODE = re.compile(r"(?=.*([\d/@_]|\.\w))[!-~]+|\S+\.[a-z]{3}|\S*[\\/].*\.[a-z]{3}")
_YEAR = re.compile(r"(19|20)\d\d")
_WORD = re.compile(r"[\u0e00-\u0e7f\u3040-\u9fff]{1,2}|[^\W\d_][^\s\u3040-\u9fff]*")
_RISKY = re.compile(r"'*(?:[\t\r]|\s*[=+\-@])")
_SIGNED_NUMBER = re.compile(r"[+-]?\d+(\.\d+)?([eE][+-]?\d+)?")


def plain_numbers(cells: Sequence[str]) -> list[str | None]:
    """Return each cell as Python spells a number, or None. One sure decimal comma makes all commas so.

    >>> plain_numbers(["1,250", "x"]), plain_numbers(["1,250", "０,5"])
    ([None, None], ['1.250', '0.5'])
    """
    commas = any("," in cell and _plain_number(cell) for cell in cells)
    return [_plain_number(cell, decimal_commas=commas) for cell in cells]


def as_number(cell: str) -> float | None:
    """Return the number that a cell holds, or None. `1,250` could be two numbers, and so is none."""
    return None if (number := _plain_number(cell)) is None else float(number)


def _plain_number(cell: str, *, decimal_commas: bool = False) -> str | None:
    cell = unicodedata.normalize("NFKC", cell).strip().replace("−", "-")
    if not _NUMBER.fullmatch(cell) or (not decimal_commas and _MAYBE_THOUSANDS.fullmatch(cell)):
        return None
    return cell.replace(",", ".") if math.isfinite(float(cell.replace(",", "."))) else None


def is_missing(cell: str) -> bool:
    """Return whether a cell is blank or, among numbers, says that there is none."""
    return _MISSING.fullmatch(cell.strip()) is not None


def is_code(cell: str) -> bool:
    """Return whether a cell is a URL, an id, a file's name, or a date (a year amid many digits)."""
    is_date = _YEAR.search(cell) and 3 * sum(map(str.isdigit, cell)) > len(cell)
    return 5 < len(cell) < 500 and bool(is_date or _CODE.fullmatch(cell))


def is_prose(cell: str) -> bool:
    """Return whether a cell has three words or more, at two Chinese characters to a word."""
    return len(_WORD.findall(cell[:200])) >= 3 and not is_code(cell)


def could_be_name(*cells: str) -> bool:
    """Return whether each cell is a few words, with no sentence's punctuation, and is no number."""
    short = all(len(_WORD.findall(cell[:200])) <= 3 and as_number(cell) is None for cell in cells)
    return short and not any(re.search(r"[,，。!！?？]|\.$", cell) for cell in cells)


def texts_of(cells: Iterable[Any]) -> list[str]:
    """Return each cell as text, with no space at either end."""
    return [(cell if type(cell) is str else as_text(cell)).strip() for cell in cells]


def sample_of(cells: Sequence[Any]) -> list[str]:
    """Return the first thousand filled cells of a column, as text."""
    return list(islice(filter(None, map(str.strip, map(as_text, cells))), 1000))


def holds_numbers(cells: Iterable[str]) -> bool:
    """Return whether there is a number among the cells, and every other is one or is missing."""
    given = [cell for cell in set(cells) if not is_missing(cell)]
    return bool(given) and all(_plain_number(cell, decimal_commas=True) for cell in given)


def holds_classes(filled: Sequence[str]) -> bool:
    """Return whether a column's filled cells are numbers, or a few short words repeated, rather than text."""
    words = set(filled)
    return holds_numbers(words) or (0 < 2 * len(words) <= len(filled) and max(map(len, words)) <= 16)


def strings_in(value: Any) -> Iterator[str]:
    """Yield every string in a value, however deep."""
    pending = [value]
    while pending:
        if isinstance(item := pending.pop(), str):
            yield item
        elif isinstance(item, dict | list):
            pending += reversed([*item, *item.values()] if isinstance(item, dict) else item)


def guarded(cell: str) -> str:
    """Return the cell with an apostrophe before it if a spreadsheet would run it as a formula."""
    return "'" + cell if _RISKY.match(cell) and not _SIGNED_NUMBER.fullmatch(cell) else cell


def unguarded(cell: str) -> str:
    """Return a cell as it was before `guarded`. Use it only to match: a user may have typed the mark."""
    return cell[1:] if cell[:1] == "'" and _RISKY.match(cell, 1) else cell
