"""Numbers as words, and users' text made harmless."""

import re
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from humourkit.stats import Interval

# Control codes, and the marks that reorder a line.
_CONTROLS = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
# What a CI runner would obey if it met it in a log.
_CI_COMMAND = re.compile(
    r":(?=:(?:error|warning|notice|debug|(?:end)?group|echo|(?:add|set|save|stop|remove)-))|#(?=#(?:vso|teamcity)?\[)",
    re.IGNORECASE,
)


def printable(text: str) -> str:
    """Text that no terminal or CI log will act on. Line breaks stay."""
    text = _CONTROLS.sub(lambda control: control[0].encode("unicode_escape").decode(), text)
    return _CI_COMMAND.sub(r"\g<0>\\", text)


def one_line(text: str, most: int | None = None) -> str:
    shown = text if most is None or len(text) <= most else text[:most] + "…"
    return printable(shown).replace("\n", "\\n").replace("\t", " ")


def percent(share: float | None) -> str:
    """Never rounds to 0% or 100% what is not exactly that."""
    if share is None:
        return "n/a"
    if share in (0, 1):
        return f"{share:.0%}"
    return "<0.1%" if share < 0.0005 else ">99.9%" if share > 0.9995 else f"{share:.1%}"


def figure(value: float | None, digits: int = 2) -> str:
    return "undefined" if value is None else "∞" if value == float("inf") else f"{value:z.{digits}f}"


def interval(estimate: "Interval", digits: int = 2) -> str:
    ends = f" [{figure(estimate.low, digits)}, {figure(estimate.high, digits)}]"
    return figure(estimate.value, digits) + ("" if estimate.low is None else ends)


def p_value(value: float) -> str:
    return "p < 0.001" if value < 0.001 else f"p = {value:.3f}"
