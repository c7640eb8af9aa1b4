"""What the terminal views share."""

from collections.abc import Iterable, Iterator, Sequence

from rich.console import RenderableType
from rich.padding import Padding
from rich.text import Text

from humourkit.corpora import Missing, Row
from humourkit.reports.plain import one_line, printable

View = Iterator[RenderableType]


def line(text: str, style: str = "", indent: int = 0) -> Text:
    return Text(" " * indent + printable(text), style)


def wrapped(text: Text) -> RenderableType:
    """A line for a terminal, whose indent holds where it wraps."""
    indent = len(text) - len(text.plain.lstrip(" "))
    return Padding(text[indent:], (0, 0, 0, indent), expand=False, style=text.style) if indent else text


def missing_parts(missing: Sequence[Missing]) -> View:
    for part in missing:
        yield Unbroken(f"Missing, and not covered below: {part.name}. {part.reason}", "yellow")
    if missing:
        yield ""


def noted(notes: Iterable[str]) -> View:
    return (line(note, "dim") for note in notes)


def signed(signature: str) -> View:
    yield ""
    yield Unbroken(signature, "dim")


def row_heading(row: Row) -> str:
    return one_line(row.name, 200) + ("" if row.label is None else f", label {one_line(row.label, 40)}")


class Unbroken(Text):
    """A line to be copied whole, such as one with a path. The printer leaves it to the terminal to wrap."""

    def __init__(self, text: str = "", style: str = "") -> None:
        super().__init__(printable(text), style)
