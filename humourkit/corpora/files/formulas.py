"""Keeping CSV cells from running as formulas in a spreadsheet, in a way that can be undone."""

import re

from humourkit.corpora.table import Table, counted

_RISKY = re.compile(r"'*(?:[\t\r]|\s*[=+\-@])")
_NUMBER = re.compile(r"[+-]?\d+(\.\d+)?([eE][+-]?\d+)?")


def guarded(cell: str) -> str:
    return "'" + cell if _RISKY.match(cell) and not _NUMBER.fullmatch(cell) else cell


def unguarded(table: Table) -> Table:
    """Remove the apostrophes that `guarded` added."""
    columns, count = dict(table.columns), 0
    for name, cells in table.columns.items():
        marked = {i for i, cell in enumerate(cells) if cell[:1] == "'" and guarded(cell[1:]) == cell}
        if marked:
            columns[name] = [cell[1:] if i in marked else cell for i, cell in enumerate(cells)]
            count += len(marked)
    note = f"Removed the apostrophe that marks {counted(count, 'cell')} as text for spreadsheets."
    return Table(columns, (*table.notes, note), skipped=table.skipped) if count else table
