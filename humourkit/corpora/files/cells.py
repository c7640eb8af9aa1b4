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


def plain_number(cell: str, *, decimal_commas: bool = False) -> str | None:
    """The one number parser: a cell as Python spells a number. `1,250` is one only with `decimal_commas`."""
    cell = unicodedata.normalize("NFKC", cell).strip().replace("−", "-")
    if not _NUMBER.fullmatch(cell) or (not decimal_commas and _MAYBE_THOUSANDS.fullmatch(cell)):
        return None
    return cell.replace(",", ".") if math.isfinite(float(cell.replace(",", "."))) else None


def plain_numbers(cells: Sequence[str]) -> list[str | None]:
    """A column's numbers. One comma that must be a decimal mark makes them all so."""
    commas = any("," in cell and plain_number(cell) for cell in cells)
    return [plain_number(cell, decimal_commas=commas) for cell in cells]


def as_number(cell: str) -> float | None:
    """The number that a cell holds, or None."""
    return None if (number := plain_number(cell)) is None else float(number)


def is_missing(cell: str) -> bool:
    """Whether a cell is blank or, among numbers, says that there is none."""
    return _MISSING.fullmatch(cell.strip()) is not None


def is_code(cell: str) -> bool:
    """Whether a cell is a URL, an id, a file's name, or a date: a year, and a third digits."""
    is_date = _YEAR.search(cell) and 3 * sum(map(str.isdigit, cell)) > len(cell)
    return 5 < len(cell) < 500 and bool(is_date or _CODE.fullmatch(cell))


def is_prose(cell: str) -> bool:
    """Three words or more, at two Chinese characters to a word."""
    return len(_WORD.findall(cell[:200])) >= 3 and not is_code(cell)


def could_be_name(*cells: str) -> bool:
    """Whether each is a few words, with no sentence's punctuation, and is no number."""
    short = all(len(_WORD.findall(cell[:200])) <= 3 and as_number(cell) is None for cell in cells)
    return short and not any(re.search(r"[,，。!！?？]|\.$", cell) for cell in cells)


def texts_of(cells: Iterable[Any]) -> list[str]:
    return [(cell if type(cell) is str else as_text(cell)).strip() for cell in cells]


def sample_of(cells: Sequence[Any]) -> list[str]:
    """Some of the filled cells of a column."""
    return list(islice(filter(None, map(str.strip, map(as_text, cells))), 1000))


def holds_numbers(cells: Iterable[str]) -> bool:
    given = [cell for cell in set(cells) if not is_missing(cell)]
    return bool(given) and all(plain_number(cell, decimal_commas=True) for cell in given)


def holds_classes(filled: Sequence[str]) -> bool:
    """Whether a column's filled cells are numbers, or a few short words repeated, rather than text."""
    words = set(filled)
    return holds_numbers(words) or (0 < 2 * len(words) <= len(filled) and max(map(len, words)) <= 16)


def strings_in(value: Any) -> Iterator[str]:
    """Every string in a value, however deep."""
    pending = [value]
    while pending:
        if isinstance(item := pending.pop(), str):
            yield item
        elif isinstance(item, dict | list):
            pending += reversed([*item, *item.values()] if isinstance(item, dict) else item)


_RISKY = re.compile(r"'*(?:[\t\r]|\s*[=+\-@])")
_SIGNED_NUMBER = re.compile(r"[+-]?\d+(\.\d+)?([eE][+-]?\d+)?")


def guarded(cell: str) -> str:
    return "'" + cell if _RISKY.match(cell) and not _SIGNED_NUMBER.fullmatch(cell) else cell


def unguarded(cell: str) -> str:
    """A cell as it was if `guarded` marked it. This is for matching alone: a user may have typed the mark."""
    return cell[1:] if cell[:1] == "'" and _RISKY.match(cell, 1) else cell
