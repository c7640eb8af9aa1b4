"""What is wrong with a file that is refused, cell by cell."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from humourkit.errors import InputError
from humourkit.labelling.answers import Answer
from humourkit.labelling.review.form import FIELDS

_MOST_NAMED = 50


@dataclass(frozen=True)
class BadCell:
    """What is wrong with a cell, and where it is."""

    row: int
    """As a spreadsheet numbers it. In JSON or Parquet it counts records, and in Label Studio it is a task."""
    column: str
    """The column's letter in a review's workbook. Elsewhere it is empty."""
    heading: str
    problem: str


class BadCellsError(InputError):
    """A file was refused, and nothing was stored. `cells` lists every fault."""

    def __init__(self, file: Path | str, cells: Sequence[BadCell], remedy: str, unit: str = "row") -> None:
        self.cells = tuple(cells)
        lines = [f"  {unit} {cell.row}, {_column(cell)}: {cell.problem}" for cell in cells[:_MOST_NAMED]]
        lines += [f"  and {len(cells) - _MOST_NAMED:,} more"] if len(cells) > _MOST_NAMED else []
        super().__init__("\n".join([f"Nothing was imported from {file}. {remedy}", *lines]))


def _column(cell: BadCell) -> str:
    return f"column {cell.column} ({cell.heading})" if cell.column else f"column {cell.heading!r}"


def difference(stored: Answer, new: Answer) -> str:
    """Return in words the first thing in which a file's answer differs from the stored one."""
    name = next(name for name in (*FIELDS, *vars(new)) if getattr(stored, name) != getattr(new, name))
    was, now = (getattr(answer, name) for answer in (stored, new))
    was, now = (repr(" ".join(v) if isinstance(v, tuple) else str(v)[:40]) for v in (was, now))
    return f"{name} is {was} in the run, and {now} here"
