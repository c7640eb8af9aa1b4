"""The leak check."""

from collections.abc import Sequence

from humourkit.corpora.table import counted
from humourkit.guards import LeakageResult
from humourkit.reports.plain import one_line
from humourkit.reports.terminal.pieces import Unbroken, View, line, missing_parts, noted, signed

_SHOWN, _SKIPS_SHOWN = 50, 20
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
    yield from _accounts(result)
    checked = f"against {counted(result.checked.rows, 'row')} of {_first(result.parts, 20)}"
    if result.passed:
        yield line(f"No leak in {_first(result.prompts, 5)}, {checked}.", "green")
    else:
        yield line(
            f"{counted(len(result.leaks), 'leak')}, {checked}. Replace each with a joke of your own.", "bold"
        )
    yield from signed(result.signature)


def _accounts(result: LeakageResult) -> View:
    for skipped in result.skipped[:_SKIPS_SHOWN]:
        yield Unbroken(one_line(f"Skipped {skipped.name}: {skipped.reason}."), "dim")
    if len(result.skipped) > _SKIPS_SHOWN:
        yield line(f"Skipped {len(result.skipped) - _SKIPS_SHOWN:,} more, which --json lists.", "dim")
    counts = result.checked
    other = (
        f", and {counts.other_rows:,} more from other sheets, titles and headers" if counts.other_rows else ""
    )
    records = f", {counted(counts.records, 'record')}" if counts.records else ""
    sheets = (
        f" Sheets: {counts.sheets:,} checked, {counts.sheets_skipped:,} skipped." if counts.sheets else ""
    )
    yield line(
        f"Prompt files: {counts.files:,} checked ({counted(counts.lines, 'line')}{records}), "
        f"{counts.files_skipped:,} skipped.{sheets} Rows: {counts.rows:,} checked{other}, "
        f"{counts.rows_skipped:,} skipped as blank or punctuation alone."
    )


def _first(names: Sequence[str], shown: int) -> str:
    more = f" and {len(names) - shown:,} more" if len(names) > shown else ""
    return ", ".join(map(one_line, names[:shown])) + more
