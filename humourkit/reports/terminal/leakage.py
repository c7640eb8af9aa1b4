"""The leak check."""

from humourkit.corpora.table import counted
from humourkit.guards import LeakageResult
from humourkit.reports.plain import one_line
from humourkit.reports.terminal.pieces import Unbroken, View, line, missing_parts, noted, signed

_SHOWN = 50
_HOW = {"whole": "matches", "buried": "contains", "excerpt": "quotes part of"}


def leakage_view(result: LeakageResult) -> View:
    yield from missing_parts(result.missing)
    yield from noted(result.notes)
    for leak in result.leaks[:_SHOWN]:
        place = (
            f"{leak.file}:{leak.line}: {_HOW[leak.kind]} {leak.row.name} (similarity {leak.similarity:.3f})"
        )
        yield Unbroken(one_line(place), "bold red")
        yield line(f"prompt: {one_line(leak.passage.strip(), 200)}", indent=2)
        yield line(f"row:    {one_line(leak.row.text, 200)}", indent=2)
    if len(result.leaks) > _SHOWN:
        yield line(f"And {len(result.leaks) - _SHOWN:,} more, which --json lists.")
    checked = f"against {counted(result.rows, 'row')} of {', '.join(result.parts)}"
    if result.passed:
        more = f" and {len(result.prompts) - 5:,} more" if len(result.prompts) > 5 else ""
        yield line(f"No leak in {', '.join(result.prompts[:5])}{more}, {checked}.", "green")
    else:
        yield line(
            f"{counted(len(result.leaks), 'leak')}, {checked}. Replace each with a joke of your own.", "bold"
        )
    yield from signed(result.signature)
