"""Where a table's header is, and whether it has one."""

from collections.abc import Sequence
from typing import Any

from humourkit.corpora.files.columns import FileOptions, holds_classes
from humourkit.corpora.files.labels import as_number
from humourkit.corpora.table import as_text

# A line number, and the cells that start on it.
Record = tuple[int, Sequence[Any]]
_HEADER_WITHIN = 12


def find_header(records: Sequence[Record], options: FileOptions) -> tuple[int, int]:
    """Among the first records, the one that names the most known columns, and how many it names."""
    scores = [
        (options.known_names(list(map(as_text, cells))), sum(cell != "" for cell in cells), -index)
        for index, (_, cells) in enumerate(records[:_HEADER_WITHIN])
    ]
    known, filled, index = max(scores, default=(0, 0, 0))
    # One known word is a joke or a label, not a header, if it recurs or lies below as full a row.
    if known == 1 and filled > 1:
        header = records[-index][1]
        column = next(at for at, cell in enumerate(header) if options.known_names([as_text(cell)]))
        recurs = any(
            cells != header and header[column] in cells[column : column + 1] for _, cells in records[:200]
        )
        known = 0 if recurs or any(above[1] >= filled for above in scores[:-index]) else 1
    if known:
        return -index, known
    # With no name to go by, titles are the lone cells above the first fuller row.
    fuller = [at for at, score in enumerate(scores) if score[1] > 1]
    return (
        fuller[0] if 2 * len(fuller) > len(scores) and not starts_with_data(records[fuller[0] :]) else 0
    ), 0


def starts_with_data(records: Sequence[Record]) -> bool:
    """A header does not name a column with one of its values, or with a number but for pandas' 0, 1, 2."""
    first = [as_text(cell) for cell in records[0][1]]
    if len(first) < 2 or all(not cell or cell.isdigit() for cell in first):
        return False
    rest = [list(map(as_text, cells)) for _, cells in records[1:1000] if cells != records[0][1]]
    below = ([cells[at] for cells in rest if at < len(cells)] for at in range(len(first)))
    return any(
        cell and holds_classes([cell, *column]) and (cell in column or as_number(cell) is not None)
        for cell, column in zip(first, below, strict=True)
    )
