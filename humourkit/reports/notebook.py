"""A result as a notebook shows it."""

from io import StringIO
from typing import Any

from rich.console import Console

from humourkit.reports.page import render
from humourkit.reports.registry import say
from humourkit.reports.terminal import draw


class Display:
    """A result's report: HTML in a notebook, and plain text anywhere else."""

    def __init__(self, result: Any) -> None:
        say(result)  # What has no report is refused now, and not when it is displayed.
        self.result = result

    def _repr_html_(self) -> str:
        return render(self.result, "notebook.html")

    def __repr__(self) -> str:
        text = StringIO()
        draw(say(self.result), Console(file=text, width=120, force_terminal=False, force_jupyter=False))
        return text.getvalue().rstrip()
