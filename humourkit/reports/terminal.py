"""Blocks drawn in a terminal. Users' text only ever enters as `Text`, never as markup."""

from collections.abc import Iterable, Iterator

from rich import box
from rich.cells import cell_len
from rich.console import Console
from rich.padding import Padding
from rich.table import Table
from rich.text import Text

from humourkit.corpora import Row
from humourkit.reports.blocks import Block, Card, Group, Line, Listing, Plot, Quote, drawn, in_medium
from humourkit.text import Change, Marked, differences
from humourkit.wording import one_line, printable

# For each tone and each badge.
_STYLES = {
    **dict.fromkeys(["aside", "signature"], "dim"),
    **dict.fromkeys(["strong", "note"], "bold"),
    **dict.fromkeys(["bad", "problem", "contradicted"], "bold red"),
    **dict.fromkeys(["good", "supported"], "green"),
    **dict.fromkeys(["caution", "warning"], "yellow"),
}
_GAP, _CONTEXT = 2, 24
# None asks for a blank line.
_Pieces = Iterator[Text | Table | None]


def draw(blocks: Iterable[Block], console: Console) -> None:
    """Write the blocks to a console, with at most one blank line together and none at either end."""
    started = spaced = False
    for piece in _pieces(blocks, console.width, ""):
        if piece is None:
            spaced = started
            continue
        if spaced:
            console.print()
        started, spaced = True, False
        if isinstance(piece, Table):
            console.print(piece)
        elif console.is_terminal and not piece.no_wrap:
            indent = len(piece) - len(piece.plain.lstrip(" "))
            console.print(Padding.indent(piece[indent:], indent) if indent else piece, style=piece.style)
        else:  # In a pipe or a log, a sentence stays on one line, where a search will find it.
            console.print(piece, soft_wrap=True)


def _pieces(blocks: Iterable[Block], width: int, indent: str) -> _Pieces:
    for block in in_medium(blocks, "terminal"):
        match block:
            case Line(text, tone):
                text = f"{block.lead} {text}" if block.lead else text
                yield from [None] * (tone == "signature")
                shown = printable(text) if block.whole else one_line(text)
                yield Text(indent + shown, _STYLES.get(tone, ""), no_wrap=block.whole)
            case Group(title, inside):
                yield from _heading(title)
                yield from _pieces(inside, width, indent)
            case Card(headline, inside, badge, tag):
                style, text = _STYLES.get(badge, ""), one_line(headline)
                yield from [None] * bool(tag)
                yield Text.assemble((f"{badge} [{tag}] ", style), text) if tag else Text(text, style)
                yield from _pieces(inside, width, indent + "  ")
            case Listing():
                yield from _table(block, width)
            case Plot(listing=Listing() as listing):
                yield from _heading(block.title)
                yield from _table(listing, width)
            case Quote(row, other=None):
                yield Text(f"  {_row_heading(row)}: {one_line(row.text, 60)}")
            case Quote(row, remark, Row() as other):
                yield Text(f"  {remark}: {_row_heading(row)} / {_row_heading(other)}", "cyan")
                yield from _compared(row.text, other.text)


def _heading(title: str) -> _Pieces:
    if title:
        yield from (None, Text(one_line(title), "bold"))


def _table(listing: Listing, width: int) -> _Pieces:
    """No word or interval is cut in two. Figures that do not fit go on below, beside the same words."""
    headings, cells = drawn(listing)
    if not cells:
        return
    rows, left, room = [list(map(one_line, row)) for row in cells], listing.left, width + _GAP

    def needed(at: int, heading: list[str]) -> int:
        return _GAP + max(map(cell_len, [" ", *heading, *(row[at] for row in rows)]))

    widths = [needed(at, [heading]) for at, heading in enumerate(headings)]
    if sum(widths) > room:
        widths = [needed(at, heading.split()) for at, heading in enumerate(headings)]
    # The words give way to the figures, but keep half of the room.
    figures = widths[left:]
    least = min(room // 2, room - max(figures, default=0))
    while sum(widths[:left]) > max(room - sum(figures), least, left * (_GAP + 2)):
        widths[max(range(left), key=widths.__getitem__)] -= 1
    bands = [list(range(left))]
    for at in range(left, len(headings)):
        if len(bands[-1]) > left and sum(widths[each] for each in [*bands[-1], at]) > room:
            bands.append(list(range(left)))
        bands[-1].append(at)
    yield from _heading(listing.title)
    if listing.caption:
        yield Text(one_line(listing.caption), "dim")
    for band in bands:
        grid = Table(box=box.SIMPLE_HEAD, pad_edge=False, show_edge=False, padding=(0, 1, 0, 0))
        for at in band:
            heading, most = Text(one_line(headings[at])), widths[at] - _GAP
            grid.add_column(
                heading, justify="left" if at < left else "right", overflow="fold", max_width=most
            )
        for row in rows:
            grid.add_row(*(Text(row[at]) for at in band))
        yield from [grid] if band is bands[0] else [None, grid]


def _row_heading(row: Row) -> str:
    return one_line(row.name, 200) + ("" if row.label is None else f", label {one_line(row.label, 40)}")


def _compared(a: str, b: str) -> _Pieces:
    sides = differences(one_line(a), one_line(b))
    # Where the wording is the same, the marks show what else differs.
    marked = max((change for side in sides for _, change in side), default=Change.SAME) or Change.WORDING
    return map(_marked, sides, (marked, marked), "-+", ("red", "green"))


def _marked(stretches: Marked, marked: Change, sign: str, colour: str) -> Text:
    text, unmarked = Text("    "), ""
    for stretch, change in stretches:
        if change == marked:
            text.append(_shortened(unmarked)).append(f"[{sign}{_shortened(stretch)}{sign}]", f"bold {colour}")
            unmarked = ""
        else:
            unmarked += stretch
    text.append(_shortened(unmarked))
    text.truncate(1200, overflow="ellipsis")
    return text


def _shortened(text: str) -> str:
    reach = _CONTEXT * (3 if text.isascii() else 1)
    return text if len(text) <= 3 * reach else f"{text[:reach]} … {text[-reach:]}"
