"""The rows that must stay on one side of a split because they share an author, a source or another value."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from humourkit.arrays import Ints, Mask, numbered
from humourkit.audit.copies import AnyCorpus
from humourkit.audit.scoring.keys import as_key
from humourkit.corpora.files.names import column_named
from humourkit.corpora.table import as_text, listed
from humourkit.errors import InputError
from humourkit.text import simplified


class Groups:
    """Which groups each row of some parts is in, by the values of each of the `columns`.

    `a,b` takes the first of those columns that a part has. Where no part has a column `source`, that
    stands for the corpus or file that a row came from, and so does `source_part` for its part.
    """

    def __init__(self, parts: Sequence[AnyCorpus], columns: Sequence[str]) -> None:
        numbers: dict[tuple[str, str], int] = {}
        members = [
            (row, numbers.setdefault((column, name), len(numbers)))
            for column in columns
            for row, cell in enumerate(_cells(parts, column))
            for name in _names(cell)
        ]
        if not members:
            raise InputError(f"No row has a value in {listed(columns)}, so there is nothing to group by.")
        self.columns, self.count = tuple(columns), len(numbers)
        self._rows, self._groups = np.array(members).T
        self.grouped: Mask = np.isin(np.arange(sum(map(len, parts))), self._rows)

    def joined(self, family: Ints, among: Mask, linking: Mask | bool = True) -> Ints:
        """Number the rows `among` which a chain of groups and families joins, where `linking` rows' do."""
        count, held = len(family), among[self._rows]
        rows = np.flatnonzero(among & linking)
        left = np.r_[self._rows[held], rows]
        right = count + np.r_[self._groups[held], self.count + family[rows]]
        graph = coo_array((np.ones(len(left)), (left, right)), (2 * count + self.count,) * 2)
        return numbered(connected_components(graph, directed=False)[1][:count][among])


def _cells(parts: Sequence[AnyCorpus], wanted: str) -> Iterator[Any]:
    names = [column_named(part.table.columns, wanted, *wanted.split(",")) for part in parts]
    if not any(names) and wanted in ("source", "source_part"):
        yield from (part.task if wanted == "source" else part.name for part in parts for _ in part.texts)
        return
    for part, name in zip(parts, names, strict=True):
        # A user can add the column to a file, or name it, but not to a public corpus.
        if name is None and (part.source is None or not any(names)):
            raise InputError(
                f"{part.name} has no column {wanted!r} for --group-by. Its columns are "
                f"{listed(part.table.columns)}. If your files differ, list a name for each, as in "
                "--group-by a,b. A blank cell is in no group."
            )
        yield from [None] * len(part) if name is None else part.table.columns[name]


def _names(cell: Any) -> Iterator[str]:
    """A list, such as of authors, is in each one's group. Spellings of one name are one, to be safe."""
    for each in cell if isinstance(cell, list) else [cell]:
        name = as_key(unicodedata.normalize("NFKC", as_text(each))).casefold()
        if name:
            yield " ".join(re.findall(r"\w+", simplified(name))) or name
