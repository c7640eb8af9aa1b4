"""How a user's table names categories: several in one cell, or each in a column of 1s and 0s."""

import re
from collections.abc import Callable, Collection, Iterable, Sequence
from typing import Any

from rapidfuzz.distance import OSA

from humourkit.corpora.files.cells import texts_of
from humourkit.corpora.table import Table
from humourkit.errors import InputError
from humourkit.labelling.answers import NO_MECHANISM
from humourkit.prompts import Taxonomy
from humourkit.text import normalise

_SEPARATOR = re.compile(r"[,;/|+&，；、／＋\n]")
_FLAGS = (
    {"": None}
    | dict.fromkeys(("1", "true", "yes", "y", "是"), True)
    | dict.fromkeys(("0", "false", "no", "n", "否"), False)
)
_LISTS = ("primary", "further", "bonuses")


def names_in(cell: str, is_name: Callable[[str], object]) -> list[str]:
    """Return the names in a cell, known or not. Spaces part names too, but an English name may hold them.

    >>> names_in("word play, irony pun; no such thing", {"word play", "irony", "pun"}.__contains__)
    ['word play', 'irony', 'pun', 'no such thing']
    """
    names = []
    for piece in [cell] if is_name(cell) else map(str.strip, _SEPARATOR.split(cell)):
        words = piece.split()
        names += words if not is_name(piece) and any(map(is_name, words)) else [piece]
    return list(filter(None, names))


def flag_of(cell: str) -> bool | None:
    """Return what a cell in a category's column says, or None if it is empty. Else raise InputError."""
    if (plain := _plain(cell)) not in _FLAGS:
        raise InputError(f"{cell[:40]!r} is not 1, 0 or empty")
    return _FLAGS[plain]


def _plain(cell: str) -> str:
    return cell.strip().lower().removesuffix(".0")


def flag_columns(table: Table, taxonomy: Taxonomy, where: str) -> dict[str, str]:
    """Return the column that each category has to itself, if any does. Errors start with `where`.

    A column that was meant for labels but whose heading is misspelt is an error, since they would be lost.
    """
    found: dict[str, str] = {}
    for column, cells in table.columns.items():
        category = taxonomy.id_of(column)
        if category in found:
            raise InputError(f"{where}: {found[category]!r} and {column!r} are both {category}. Remove one.")
        if category and category != NO_MECHANISM:
            found[category] = column
        elif not category and (meant := _meant_by(column, cells, taxonomy, table.columns)):
            raise InputError(
                f"{where}: the column {column!r} looks like a misspelling of {meant!r}. "
                "Correct its heading or, if it is something else, give it another name."
            )
    return found


def holds_flags(cells: Iterable[Any]) -> bool:
    """Return whether a column says something, and only yes or no."""
    said = set(map(_plain, set(texts_of(cells)))) - {""}
    return bool(said) and said <= _FLAGS.keys()


def _meant_by(column: str, cells: Sequence[Any], taxonomy: Taxonomy, columns: Collection[str]) -> str | None:
    if column.startswith("p_"):  # An export's probabilities may all be 0 or 1.
        return None
    taken = set(map(taxonomy.id_of, columns))
    names = [name for name in taxonomy.ids if name not in taken]
    names += [w.categories[name].name for w in taxonomy.wordings.values() for name in names]
    if (name := _nearest(column, names)) and holds_flags(cells):
        return name
    absent = [name for name in _LISTS if not any(normalise(each).startswith(name[:5]) for each in columns)]
    if name := _nearest(column, absent):
        return name if any(map(taxonomy.id_of, set(texts_of(cells)))) else None
    return None


def _nearest(heading: str, names: Iterable[str]) -> str | None:
    """One slip in a short name, or two in a long one."""
    slips = [(OSA.distance(normalise(heading), normalise(name)), name) for name in names]
    return next(
        (name for count, name in sorted(slips, key=lambda slip: slip[0]) if count <= 1 + (len(name) > 7)),
        None,
    )
