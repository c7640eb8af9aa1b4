"""Tables that fit any terminal, with no word or interval cut in two."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from rich import box
from rich.cells import cell_len
from rich.console import Console, ConsoleOptions, RenderableType
from rich.table import Table
from rich.text import Text

from humourkit.reports.plain import one_line

_GAP = 2


def empty_table() -> Table:
    return Table(box=box.SIMPLE_HEAD, pad_edge=False, show_edge=False, padding=(0, 1, 0, 0))


def table(headings: Sequence[str], rows: Iterable[Sequence[object]], left: int = 1) -> RenderableType:
    """The first `left` columns are words, and the rest are figures."""
    cells = [[f"{cell:,}" if isinstance(cell, int) else one_line(str(cell)) for cell in row] for row in rows]
    return _Fitted(list(map(one_line, headings)), cells, left)


@dataclass(frozen=True)
class _Fitted:
    headings: list[str]
    rows: list[list[str]]
    left: int

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> Iterator[RenderableType]:
        """Figures that do not fit go on in another table below, beside the same words."""
        room, columns = options.max_width + _GAP, range(len(self.headings))
        widths = [self._width(at, whole_heading=True) for at in columns]
        if sum(widths) > room:
            widths = [self._width(at, whole_heading=False) for at in columns]
        # The words give way to the figures, but keep half of the room.
        figures = widths[self.left :]
        least = min(room // 2, room - max(figures, default=0))
        while sum(widths[: self.left]) > max(room - sum(figures), least, self.left * (_GAP + 2)):
            widths[max(range(self.left), key=widths.__getitem__)] -= 1
        bands = [list(columns[: self.left])]
        for at in columns[self.left :]:
            if len(bands[-1]) > self.left and sum(widths[each] for each in [*bands[-1], at]) > room:
                bands.append(list(columns[: self.left]))
            bands[-1].append(at)
        for band in bands:
            yield from [] if band is bands[0] else [""]
            yield self._band(band, widths)

    def _width(self, at: int, *, whole_heading: bool) -> int:
        heading = [self.headings[at]] if whole_heading else self.headings[at].split()
        return _GAP + max(map(cell_len, [" ", *heading, *(row[at] for row in self.rows)]))

    def _band(self, columns: list[int], widths: list[int]) -> Table:
        grid = empty_table()
        for at in columns:
            grid.add_column(
                Text(self.headings[at]),
                justify="left" if at < self.left else "right",
                overflow="fold",
                max_width=widths[at] - _GAP,
            )
        for row in self.rows:
            grid.add_row(*(Text(row[at]) for at in columns))
        return grid
