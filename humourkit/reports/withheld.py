"""Why a figure has no interval."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from humourkit.stats.intervals import UNDEFINED, Interval

_MOST_NAMED = 6


def withheld(figures: Iterable[tuple[str, Interval | None]]) -> Iterator[str]:
    """From named figures, one sentence for each reason that some have no interval."""
    names: dict[str, dict[str, None]] = defaultdict(dict)
    for name, found in figures:
        if found and found.why_not and found != UNDEFINED:
            names[found.why_not][name] = None
    for why_not, named in names.items():
        more = f" and {len(named) - _MOST_NAMED} more" if len(named) > _MOST_NAMED else ""
        yield f"No interval for {', '.join(list(named)[:_MOST_NAMED])}{more}: {why_not}."
