"""The blocks in which a result is said, whatever draws them. Their text is always plain, never markup."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from itertools import islice
from operator import attrgetter
from typing import Any, Literal

from humourkit.corpora import Missing, Row
from humourkit.stats.intervals import UNDEFINED, Interval
from humourkit.wording import Shown, figure

Medium = Literal["terminal", "page", "tables"]
Tone = Literal["", "strong", "aside", "caution", "bad", "good", "signature"]
Blocks = Iterator["Block"]
NOT_ASSESSED = "not assessed"
ROW = "row.part row.number row.id row.text row.label"
_MOST_NAMED = 6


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

    `label_names` says what to call each part's labels.
    """

    row: Row
    remark: str = ""
    other: Row | None = None
    label_names: Mapping[str, str] = field(default_factory=dict)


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


def lines(texts: Iterable[str], tone: Tone = "") -> Blocks:
    """Yield a line for each text, all in one tone."""
    return (Line(text, tone) for text in texts)


def opening(missing: Iterable[Missing], notes: Iterable[str] = ()) -> Blocks:
    """Yield what a reader must know first: the parts that are missing, and the notes on the rest."""
    for part in missing:
        # The reason names local paths, which a page that is passed on must not.
        said = f"Missing, and not covered below: {part.name}."
        yield Line(f"{said} {part.reason}", "caution", whole=True, only="terminal")
        yield Line(f"{said} Its file was not on disk and could not be downloaded.", "caution", only="page")
    yield from lines(notes, "aside")


def and_more(items: Sequence[object], most: int | None, where: str = "--json lists") -> Blocks:
    """Yield a line that counts the items past the first `most`, if there are any, and says where they are."""
    if most and len(items) > most:
        yield Line(f"And {len(items) - most:,} more, which {where}.", "aside")


def first_few(names: Sequence[str], most: int) -> str:
    """List the first `most` names, and count the rest."""
    return ", ".join(names[:most]) + (f" and {len(names) - most:,} more" if len(names) > most else "")


def interval(estimate: Interval, digits: int = 2) -> Shown:
    """Show a figure with its interval, as in 0.50 [0.40, 0.60]. A DataFrame gets three columns."""
    value, low, high = (figure(each, digits) for each in (estimate.value, estimate.low, estimate.high))
    return Shown(estimate, value.text if estimate.low is None else f"{value} [{low}, {high}]")


def withheld(figures: Iterable[tuple[str, Interval | None]]) -> Blocks:
    """From named figures, yield one caution for each reason that some have no interval."""
    names: dict[str, dict[str, None]] = defaultdict(dict)
    for name, found in figures:
        if found and found.why_not and found != UNDEFINED:
            names[found.why_not][name] = None
    for why_not, named in names.items():
        yield Line(f"No interval for {first_few(list(named), _MOST_NAMED)}: {why_not}.", "caution")


def records(name: str, items: Iterable[object], attributes: str, **about: object) -> Listing:
    """Return a listing for the DataFrames alone: a row for each item, and a column for each attribute.

    `attributes` are separated by spaces, and may be dotted, as those of `ROW` are.
    """
    getters = {path.removeprefix("row.").replace(".", "_"): attrgetter(path) for path in attributes.split()}
    rows = ({column: get(item) for column, get in getters.items()} for item in items)
    return Listing(name, rows, about=about, columns=[*about, *getters], only="tables")


def drawn(listing: Listing) -> tuple[list[str], list[list[str]]]:
    """Return a listing's headings, and the text of each cell of the rows that are to be drawn."""
    rows = list(islice(listing.rows, listing.most))
    headings = list(dict.fromkeys(heading for row in rows for heading in row if heading[:1] != "_"))
    return headings, [[_text(row.get(heading)) for heading in headings] for row in rows]


def _text(cell: object) -> str:
    return "" if cell is None else f"{cell:,}" if isinstance(cell, int) else str(cell)
