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
_CODE = re.compile(
    r"""(\w+://|www\.)\S+ | [\w.+-]*@[\w.-]+                                   # a URL or an address
    | (\w:\\|\\\\|~?\.{0,2}/\w+/).+ | \S+\.[a-z][a-z\d]{1,4} | [\w.-]+/(\S*/\w+|.*\w\.\w{3})  # a path
    | (?=.*\d)(?![a-z]+\d\d?$)[\w.:/=+-]{6,} | [a-z]+[_-]\d+                  # an id, a hash or a date
    | (?=.*\d{4})([\d\s.,:/+年月日时分秒TZ-]|(?<=\d)(st|nd|rd|th)|\b(?i:[ap]m|utc|gmt|mon|tue|wed|thu|fri
        |sat|sun|jan|feb|ma[ry]|apr|ju[nl]|aug|sep|oct|nov|dec)[a-z]{0,6}\b){6,40}  # a date in words""",
    re.X | re.A,
)
_WORD = re.compile(r"[\u0e00-\u0e7f\u3040-\u9fff]{1,2}|[^\W\d_][^\s\u3040-\u9fff]*")
_SAMPLE = 1000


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
    return len(cell) < 2000 and _CODE.fullmatch(cell.strip()) is not None


def is_prose(cell: str) -> bool:
    """Three words or more, at two Chinese characters to a word."""
    return len(_WORD.findall(cell[:200])) >= 3 and not is_code(cell)


def could_be_name(cell: str) -> bool:
    short = len(_WORD.findall(cell[:200])) <= 3 and not re.search(r"[,，。!！?？]|\.$", cell)
    return short and as_number(cell) is None


def sample_of(cells: Sequence[Any]) -> list[str]:
    """Some of the filled cells of a column."""
    return list(islice(filter(None, map(str.strip, map(as_text, cells))), _SAMPLE))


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
