"""The apostrophe that keeps a CSV cell from running as a formula in a spreadsheet."""

import re

_RISKY = re.compile(r"'*(?:[\t\r]|\s*[=+\-@])")
_NUMBER = re.compile(r"[+-]?\d+(\.\d+)?([eE][+-]?\d+)?")


def guarded(cell: str) -> str:
    return "'" + cell if _RISKY.match(cell) and not _NUMBER.fullmatch(cell) else cell


def unguarded(cell: str) -> str:
    """A cell as it was if `guarded` marked it. This is for matching alone: a user may have typed the mark."""
    return cell[1:] if cell[:1] == "'" and _RISKY.match(cell, 1) else cell
