"""A column's cells as labels: one spelling for each class, number or set of classes."""

import re
from collections import Counter
from collections.abc import Sequence
from decimal import Decimal
from typing import Any

from humourkit.corpora.files.cells import is_missing, plain_numbers, texts_of
from humourkit.corpora.table import listed

_LIST = re.compile(r"(?:[\[{]|\((?=\D))(?=.*[,'\"])([^\[{(:]*)[\]})]")
_ITEM = re.compile(r"""'[^']*'|"[^"]*"|[^,\s][^,]*""")
_SEPARATOR = re.compile(r"\s*[#+|;,｜；，、\n]\s*")
_FIGURE = re.compile(r"\d\.\d|\d,\d{3}")
# These may be inside one label, such as TV/Film, so they part a set only where a file has both orders.
_WEAK_SEPARATOR = re.compile(r"(?<=\w\w) ?[/&] ?(?=\w\w)|(?<=[^\W\d]), ?|^(\w\w+) (?=\w+$)")


def read_labels(cells: Sequence[Any], *, sets: bool = True) -> tuple[tuple[str | None, ...], list[str]]:
    """Return each cell's label, or None where it is missing, and notes on any that are not as typed.

    With `sets`, the order of several labels in one cell does not matter.

    >>> read_labels(["pun#irony", "satire", ""])
    (('irony#pun', 'satire', None), [])
    """
    typed = texts_of(cells)
    uses, notes = Counter(filter(None, typed)), []
    numbers = {cell: number for cell, number in zip(uses, plain_numbers(list(uses)), strict=True) if number}
    words = [cell for cell in uses if cell not in numbers and not is_missing(cell)]
    meant = {c: _sorted(c) if sets and c not in numbers and len(c) < 1000 else c for c in uses}
    numbered, worded = (sum(uses[cell] for cell in group) for group in (numbers, words))
    if numbered > 5 * worded:
        # 1 and 1.0 are one grade, but a code such as 007 keeps its zeros.
        meant |= {c: f"{Decimal(n).normalize() + 0:f}" for c, n in numbers.items() if not re.match(r"0\d", n)}
        if markers := dict.fromkeys(filter(is_missing, uses), ""):
            meant |= markers
            notes.append(f"Read the labels {listed(markers)} as missing, among numbers.")
        if words:
            notes.append(f"Most labels are numbers, but not {worded:,} such as {listed(words[:1])}.")
    # TRUE and True are one class, but A and a may be two.
    commonest: dict[tuple[str, ...], str] = {}
    merged = []
    for cell, _ in uses.most_common():
        folded = meant[cell].casefold() if len(meant[cell]) > 1 else meant[cell]
        names = filter(None, _WEAK_SEPARATOR.split(folded) if sets else [folded])
        if meant[cell] and (first := commonest.setdefault(tuple(sorted(names)), cell)) != cell:
            meant[cell] = meant[first]
            merged.append((first, cell))
    notes += [f"Took spellings such as {listed(merged[0])} as one label."] if merged else []
    return tuple(meant.get(cell) or None for cell in typed), notes


def _sorted(label: str) -> str:
    """A set of labels in one order. A vector, a sequence of tags and a phrase with a comma keep theirs."""
    inside, mark = _LIST.fullmatch(label), _SEPARATOR.search(label)
    names = [name.strip("'\" ") for name in (_ITEM.findall(inside[1]) if inside else _SEPARATOR.split(label))]
    names.sort(key=lambda name: name.zfill(9) if name.isdigit() else name.casefold())
    if len(set(names)) < len(names) or "" in names or {*names} <= {"0", "1"} or _FIGURE.search(label):
        return label
    if inside:
        return "[" + ", ".join(name if name.isdigit() else f'"{name}"' for name in names) + "]"
    is_phrase = re.search(r"[\[{(]", label) or (", " in label and " " in "".join(names))
    return mark[0].join(names) if mark and not is_phrase else label
