"""Cells as labels: one spelling for one value, and None for a missing one."""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from decimal import Decimal
from typing import Any

from humourkit.corpora.table import as_text, counted

# A comma is a decimal mark only where it cannot be grouping thousands.
_NUMBER = re.compile(r"[+-]?(\d+(\.\d*|,\d{1,2})?|\.\d+)([eE][+-]?\d{1,2})?")
_NO_NUMBER = re.compile(r"n/?a|nan|null|none|[-?]|-?inf(inity)?|#(n/a|div/0!|value!|ref!|num!|name\?)", re.I)


def as_number(cell: str) -> float | None:
    plain = _plain_number(cell)
    return None if plain is None else float(plain)


def read_labels(cells: Sequence[Any]) -> tuple[tuple[str | None, ...], list[str]]:
    """The labels, and a note on any that were not taken as typed."""
    typed = list(map(as_text, cells))
    uses = Counter(typed)
    numbers = {cell: number for cell in uses if (number := _plain_number(cell))}
    markers = [cell for cell in uses if _NO_NUMBER.fullmatch(cell.strip())]
    words = [cell for cell in uses if cell.strip() and cell not in numbers and cell not in markers]
    meant = {cell: cell.strip() or None for cell in uses}
    numbered, marked, worded = (sum(uses[cell] for cell in group) for group in (numbers, markers, words))
    notes = []
    if numbered > 5 * worded:
        # 1 and 1.0 are one grade, but a code such as 007 keeps its zeros.
        meant |= {cell: number for cell, number in numbers.items() if not re.match(r"\s*0\d", cell)}
        meant |= dict.fromkeys(markers)
        if markers:
            notes.append(f"Read {counted(marked, 'label')} such as {markers[0]!r} as missing, among numbers.")
        if words:
            notes.append(f"Most labels are numbers, but not {worded:,} such as {words[0][:40]!r}.")
    # TRUE and True are one class, but A and a may be two.
    spellings: dict[str, str] = {}
    for cell, _ in uses.most_common():
        if (label := meant[cell]) and len(label) > 1:
            meant[cell] = spellings.setdefault(label.casefold(), label)
    first_spelling: dict[str | None, str] = {}
    respelt = [
        (first, cell)
        for cell in uses
        if meant[cell] and (first := first_spelling.setdefault(meant[cell], cell)).strip() != cell.strip()
    ]
    if respelt:
        notes.append(
            f"Took spellings such as {respelt[0][0][:40]!r} and {respelt[0][1][:40]!r} as one label."
        )
    return tuple(map(meant.__getitem__, typed)), notes


def _plain_number(cell: str) -> str | None:
    cell = unicodedata.normalize("NFKC", cell).strip().replace("−", "-")
    return format(Decimal(cell.replace(",", ".")).normalize() + 0, "f") if _NUMBER.fullmatch(cell) else None
