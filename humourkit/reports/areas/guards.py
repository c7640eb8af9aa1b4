"""What the leak check says."""

from humourkit.corpora.table import counted
from humourkit.guards import LeakageResult
from humourkit.reports.areas.phrases import ROW, and_more, first_few, opening, records
from humourkit.reports.blocks import Blocks, Line, Listing
from humourkit.wording import one_line

_LEAKS_SHOWN, _SKIPS_SHOWN = 50, 20
_HOW = {"whole": "matches", "buried": "contains", "excerpt": "quotes part of"}


def leakage(result: LeakageResult) -> Blocks:
    """Say where each leak is, what was and was not checked, and whether the check passed."""
    yield from opening(result.missing, result.notes)
    for leak in result.leaks[:_LEAKS_SHOWN]:
        place = f"{leak.file}:{leak.line}: {_HOW[leak.kind]} {leak.row.name}"
        yield Line(one_line(f"{place} (similarity {leak.similarity:.3f})"), "bad", whole=True)
        yield Line(f"  prompt: {one_line(leak.passage.strip(), 200)}")
        yield Line(f"  row:    {one_line(leak.row.text, 200)}")
    yield from and_more(result.leaks, _LEAKS_SHOWN)
    for skipped in result.skipped[:_SKIPS_SHOWN]:
        yield Line(one_line(f"Skipped {skipped.name}: {skipped.reason}."), "aside", whole=True)
    if len(result.skipped) > _SKIPS_SHOWN:
        yield Line(f"Skipped {len(result.skipped) - _SKIPS_SHOWN:,} more, which --json lists.", "aside")
    counts = result.checked
    other = f", and {counts.other_rows:,} more from other sheets, titles and headers"
    held = f", {counted(counts.records, 'record')}" if counts.records else ""
    sheets = f" Sheets: {counts.sheets:,} checked, {counts.sheets_skipped:,} skipped."
    yield Line(
        f"Prompt files: {counts.files:,} checked ({counted(counts.lines, 'line')}{held}), "
        f"{counts.files_skipped:,} skipped.{sheets if counts.sheets else ''} "
        f"Rows: {counts.rows:,} checked{other if counts.other_rows else ''}, "
        f"{counts.rows_skipped:,} skipped as blank or punctuation alone."
    )
    checked = f"against {counted(counts.rows, 'row')} of {first_few(result.parts, 20)}"
    if result.passed:
        yield Line(f"No leak in {first_few(result.prompts, 5)}, {checked}.", "good")
    else:
        leaks = counted(len(result.leaks), "leak")
        yield Line(f"{leaks}, {checked}. Replace each with a joke of your own.", "strong")
    yield records("leaks", result.leaks, f"file line {ROW} similarity kind passage")
    yield records("skipped", result.skipped, "name reason")
    yield Listing("checked", [vars(counts)], only="tables")
