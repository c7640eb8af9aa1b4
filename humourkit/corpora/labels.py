"""Cells as labels: one spelling for one value, and None for a missing one."""

import re
import unicodedata
from collections.abc import Sequence
from decimal import Decimal
from typing import Any

from humourkit.corpora.table import as_text, counted

# A comma is a decimal mark only where it cannot be grouping thousands.
_NUMBER = re.compile(r"[+-]?(\d+(\.\d*|,\d{1,2})?|\.\d+)([eE][+-]?\d{1,2})?")
_NO_NUMBER = {"na", "n/a", "#n/a", "nan", "null", "none", "-", "?"}


def as_number(cell: str) -> float | None:
    plain = _plain_number(cell)
    return None if plain is None else float(plain)


def read_labels(cells: Sequence[Any]) -> tuple[tuple[str | None, ...], list[str]]:
    """The labels, and a note on any that were not taken as typed."""
    typed = [as_text(cell) for cell in cells]
    spelt = {cell: cell.strip() for cell in set(typed)}
    numbers = {cell: _plain_number(cell) for cell in spelt}
    words = {spelt[cell].lower() for cell, number in numbers.items() if number is None}
    numeric = any(numbers.values()) and words <= {"", *_NO_NUMBER}
    # 1 and 1.0 are one grade, but a code such as 007 keeps its zeros.
    meant = {
        cell: (numbers[cell] if numeric and not re.match(r"0\d", label) else label) or None
        for cell, label in spelt.items()
    }
    notes = []
    if markers := sorted({label for cell, label in spelt.items() if label and meant[cell] is None}):
        count = sum(spelt[cell] in markers for cell in typed)
        notes.append(
            f"Read {counted(count, 'label')} ({', '.join(markers)}) as missing: the rest are numbers."
        )
    return tuple(map(meant.__getitem__, typed)), notes


def _plain_number(cell: str) -> str | None:
    cell = unicodedata.normalize("NFKC", cell).strip().replace("−", "-")
    return format(Decimal(cell.replace(",", ".")).normalize() + 0, "f") if _NUMBER.fullmatch(cell) else None
