"""Cells as labels: one spelling for one value, and None for a missing one."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from decimal import Decimal
from typing import Any

from humourkit.corpora.files.cells import as_number, is_missing, plain_numbers
from humourkit.corpora.table import as_text, counted

_LIST = re.compile(r"\[(.*)\]|\{(.*)\}|\((.*,.*)\)", re.S)
_ITEM = re.compile(r'"((?:[^"\\]|\\.)*)"' + r"|'([^']*)'|([^,\s][^,]*)")
_SEPARATORS = (r"\s*[;；|｜、\n]\s*", r"\s*[,，]\s*", r"\s*[#+]\s*", r"\s*[/&]\s*", r"\s+")


def read_labels(cells: Sequence[Any], *, sets: bool = True) -> tuple[tuple[str | None, ...], list[str]]:
    """The labels, and a note on any that were not taken as typed. `sets` ignores the order within a cell."""
    typed = list(map(as_text, cells))
    uses = Counter(typed)
    meant = {cell: cell.strip() or None for cell in uses}
    numbers = {cell: number for cell, number in zip(uses, plain_numbers(list(uses)), strict=True) if number}
    markers = [cell for cell in uses if meant[cell] and is_missing(cell)]
    words = [cell for cell in uses if cell not in numbers and not is_missing(cell)]
    numbered, marked, worded = (sum(uses[cell] for cell in group) for group in (numbers, markers, words))
    notes = []
    if numbered > 5 * worded:
        # 1 and 1.0 are one grade, but a code such as 007 keeps its zeros.
        grades = {cell: Decimal(n).normalize() + 0 for cell, n in numbers.items() if not re.match(r"0\d", n)}
        meant |= {cell: format(grade, "f") for cell, grade in grades.items()} | dict.fromkeys(markers)
        if markers:
            notes.append(f"Read {counted(marked, 'label')} such as {markers[0]!r} as missing, among numbers.")
        if words:
            notes.append(f"Most labels are numbers, but not {worded:,} such as {words[0][:40]!r}.")
    if sets:
        meant |= _as_sets(words, beside_numbers=bool(numbers))
    # TRUE and True are one class, but A and a may be two.
    spellings: dict[str, str] = {}
    for cell, _ in uses.most_common():
        if (label := meant[cell]) and len(label) > 1:
            meant[cell] = spellings.setdefault(label.casefold(), label)
    firsts: dict[str | None, str] = {}
    for cell in filter(meant.get, uses):
        if (first := firsts.setdefault(meant[cell], cell)).strip() != cell.strip():
            notes.append(f"Took spellings such as {first[:40]!r} and {cell[:40]!r} as one label.")
            break
    return tuple(map(meant.__getitem__, typed)), notes


def _as_sets(cells: Iterable[str], beside_numbers: bool) -> dict[str, str]:
    """One spelling for all the cells that name one set of labels."""
    split = {cell: _members(cell.strip()) for cell in cells if len(cell) < 1000}
    lists = [members for members, _ in split.values()]
    numeric = [members for members in lists if len(members) > 1 and None not in map(as_number, members)]
    # Order is the meaning of a vector, such as [1, 0, 0], and of a sequence of tags, which repeats some.
    if any(len(set(members)) < len(members) for members in numeric) or (
        len(numeric) == len(lists) and not beside_numbers and len(set(map(len, lists))) == 1
    ):
        return {}
    keys = {
        cell: frozenset(members) if len(set(members)) == len(members) else cell
        for cell, (members, _) in split.items()
    }
    chosen = {keys[cell]: split[cell][1] for cell in sorted(split, key=lambda c: split[c][1], reverse=True)}
    return {cell: chosen[key] for cell, key in keys.items()}


def _members(cell: str) -> tuple[list[str], str]:
    """The labels in a cell, and the cell with them sorted, where it can be nothing but a set."""
    if (listed := _LIST.fullmatch(cell)) and re.search(r'[\[{]|":', cell[1:]):
        return [cell], cell
    if listed:
        members = ["".join(item).strip() for item in _ITEM.findall("".join(listed.groups("")))]
        items = (m if as_number(m) is not None else f'"{m}"' for m in sorted(members, key=str.casefold))
        return members, f"[{', '.join(items)}]" if len(set(members)) == len(members) else cell
    for rank, separator in enumerate(_SEPARATORS):
        if (found := re.search(separator, cell)) and all(members := re.split(separator, cell)):
            # These may be a phrase or a name, such as "yes, a little" or AC/DC, and so keep their spelling.
            if rank > 2 and (min(map(len, members)) < 2 or (rank == 4 and len(members) > 2)):
                break
            if rank > 2 or len(set(members)) < len(members) or (rank == 1 and " " in "".join(members)):
                return members, cell
            return members, found[0].join(sorted(members, key=str.casefold))
    return [cell], cell
