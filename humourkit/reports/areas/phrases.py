"""The lines, figures and listings that several areas share."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from operator import attrgetter
from typing import TYPE_CHECKING

from humourkit.corpora import Missing
from humourkit.reports.blocks import Blocks, Line, Listing, Tone
from humourkit.wording import Shown, figure

if TYPE_CHECKING:  # The statistics load scipy, which the leak check and the catalogue do without.
    from humourkit.stats import Interval

NOT_ASSESSED = "not assessed"
ROW = "row.part row.number row.id row.text row.label"
_MOST_NAMED = 6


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


def interval(estimate: "Interval", digits: int = 2) -> Shown:
    """Show a figure with its interval, as in 0.50 [0.40, 0.60]. A DataFrame gets three columns."""
    value, low, high = (figure(each, digits) for each in (estimate.value, estimate.low, estimate.high))
    return Shown(estimate, value.text if estimate.low is None else f"{value} [{low}, {high}]")


def withheld(figures: Iterable[tuple[str, "Interval | None"]]) -> Blocks:
    """From named figures, yield one caution for each reason that some have no interval."""
    from humourkit.stats.intervals import UNDEFINED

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
