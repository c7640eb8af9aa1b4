"""Numbers as a reader sees them, and users' text made harmless."""

import re
from dataclasses import dataclass

# Control codes, and the marks that reorder a line.
_CONTROLS = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
# What a CI runner would obey if it met it in a log.
_CI_COMMAND = re.compile(
    r":(?=:(?:error|warning|notice|debug|(?:end)?group|echo|(?:add|set|save|stop|remove)-))|#(?=#(?:vso|teamcity)?\[)",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Shown:
    """A value with the text that displays it. A sentence gets the text, and a DataFrame the value."""

    value: object
    text: str

    def __str__(self) -> str:
        return self.text


def percent(share: float | None) -> Shown:
    """Show a share as a percentage, never rounding to 0% or 100% what is not exactly that."""
    if share is None:
        return Shown(None, "n/a")
    if share in (0, 1):
        return Shown(share, f"{share:.0%}")
    return Shown(share, "<0.1%" if share < 0.0005 else ">99.9%" if share > 0.9995 else f"{share:.1%}")


def figure(value: float | None, digits: int = 2) -> Shown:
    """Show a number to so many decimal places, and None as "undefined"."""
    return Shown(value, "undefined" if value is None else f"{value:z.{digits}f}".replace("inf", "∞"))


def p_value(value: float) -> str:
    """Return a p-value as a sentence quotes it, such as "p < 0.001"."""
    return "p < 0.001" if value < 0.001 else f"p = {value:.3f}"


def printable(text: str) -> str:
    """Return the text in a form that no terminal or CI log will act on. Line breaks stay."""
    text = _CONTROLS.sub(lambda control: control[0].encode("unicode_escape").decode(), text)
    return _CI_COMMAND.sub(r"\g<0>\\", text)


def one_line(text: str, most: int | None = None) -> str:
    """Return the text as one printable line, cut after `most` characters."""
    shown = text if most is None or len(text) <= most else text[:most] + "…"
    return printable(shown).replace("\n", "\\n").replace("\t", " ")
