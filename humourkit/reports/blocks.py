"""The blocks in which a result is said, whatever draws them. Their text is always plain, never markup."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from itertools import islice
from typing import Any, Literal

from humourkit.corpora import Row

Medium = Literal["terminal", "page", "tables"]
Tone = Literal["", "strong", "aside", "caution", "bad", "good", "signature"]
Blocks = Iterator["Block"]
_QUOTED = 400


@dataclass(frozen=True)
class Block:
    """A piece of a report. With `only`, one medium shows it, but the tables have a page's listings too."""

    only: Medium | None = field(default=None, kw_only=True)


@dataclass(frozen=True)
class Title(Block):
    """The head of a page: the kind of report, and its subject. A terminal leaves it out."""

    kind: str
    text: str


@dataclass(frozen=True)
class Line(Block):
    """Some text, after a `lead` in bold. A terminal never wraps one that is `whole`, such as a path."""

    text: str
    tone: Tone = ""
    _: KW_ONLY
    lead: str = ""
    whole: bool = False


@dataclass(frozen=True)
class Listing(Block):
    """A table, whose rows map each heading to a string, a number or a `Shown`.

    Listings of one `name` make one DataFrame, where the columns in `about` tell them apart. The first
    `left` columns are words, and the rest figures. At `most` so many rows are drawn, and no column whose
    heading starts with an underscore. `columns` names those of a DataFrame that may have no rows.
    """

    name: str
    rows: Iterable[Mapping[str, object]]
    title: str = ""
    caption: str = ""
    _: KW_ONLY
    about: Mapping[str, object] = field(default_factory=dict)
    left: int = 1
    most: int | None = None
    columns: Sequence[str] = ()


@dataclass(frozen=True)
class Plot(Block):
    """A slot for the macro of page/charts.html that is named `chart`, which is called with `data`.

    A terminal draws the `listing` in its place, if there is one.
    """

    chart: str
    data: Sequence[Any]
    title: str = ""
    caption: str = ""
    listing: Listing | None = None


@dataclass(frozen=True)
class Card(Block):
    """A finding, or another item with a headline. The `badge` is its verdict, and `tag` its name."""

    headline: str
    blocks: Iterable[Block]
    badge: str = ""
    tag: str = ""


@dataclass(frozen=True)
class Quote(Block):
    """A row of a corpus, with a `remark`. Given an `other` row, the two have their differences marked.

    `label_names` says what to call each part's labels. A lone row has the words in `marked` marked.
    """

    row: Row
    remark: str = ""
    other: Row | None = None
    label_names: Mapping[str, str] = field(default_factory=dict)
    marked: str = ""

    @property
    def stretches(self) -> list[tuple[str, int]]:
        """A lone row's text in pieces, each with 2 if it is marked. A long one is cut round a mark."""
        text = self.row.text
        start = max(0, text.rfind(self.marked) - _QUOTED // 2) if self.marked and len(text) > _QUOTED else 0
        text = "…" * bool(start) + text[start : start + _QUOTED] + "…" * (len(text) > start + _QUOTED)
        pieces = re.split(f"({re.escape(self.marked)})", text) if self.marked else [text]
        return [(piece, 2 * (at % 2)) for at, piece in enumerate(pieces)]


@dataclass(frozen=True)
class Group(Block):
    """Blocks under a title, which may be empty. A page's menu lists those that have an `anchor`."""

    title: str
    blocks: Iterable[Block]
    anchor: str = ""
    layout: Literal["", "folded", "unfolded", "columns"] = ""


def in_medium(blocks: Iterable[Block], medium: Medium) -> Blocks:
    """Yield those of the blocks that a medium shows."""
    return (block for block in blocks if block.only in (None, medium))


def drawn(listing: Listing) -> tuple[list[str], list[list[str]]]:
    """Return a listing's headings, and the text of each cell of the rows that are to be drawn."""
    rows = list(islice(listing.rows, listing.most))
    headings = list(dict.fromkeys(heading for row in rows for heading in row if heading[:1] != "_"))
    return headings, [[_text(row.get(heading)) for heading in headings] for row in rows]


def _text(cell: object) -> str:
    return "" if cell is None else f"{cell:,}" if isinstance(cell, int) else str(cell)
