"""What the catalogue of public corpora says, and what the leak check says."""

from collections.abc import Sequence
from itertools import groupby
from typing import TYPE_CHECKING

from humourkit.corpora import CatalogueEntry, LabelKind
from humourkit.corpora.table import counted
from humourkit.reports.blocks import (
    ROW,
    Blocks,
    Group,
    Line,
    Listing,
    and_more,
    first_few,
    opening,
    records,
)
from humourkit.wording import one_line

if TYPE_CHECKING:
    from humourkit.guards import LeakageResult

_LEAKS_SHOWN, _SKIPS_SHOWN = 50, 20
_HOW = {"whole": "matches", "buried": "contains", "excerpt": "quotes part of"}


def catalogue(entries: Sequence[CatalogueEntry] | CatalogueEntry) -> Blocks:
    """Say each public corpus's parts, labels, licence and citation."""
    entries = [entries] if isinstance(entries, CatalogueEntry) else entries
    for source, parts in groupby(entries, lambda entry: entry.source):
        yield Group(source.title, _source(list(parts)))
    yield records("corpora", entries, "name task rows kind.name on_disk source.licence source.citation")


def _source(entries: list[CatalogueEntry]) -> Blocks:
    for _, parts in groupby(entries, lambda entry: entry.task):
        for part in parts:
            rows = "row count unconfirmed" if part.rows is None else f"{part.rows:,} rows"
            state = "on disk" if part.on_disk else part.problem or "not on disk"
            yield Line(f"  {part.name}: {rows}, {state}")
        yield from label_meaning(part.kind, "    ")
    source = entries[0].source
    yield Line(f"  Licence: {source.licence}")
    yield Line(f"  Cite: {source.citation}")
    if source.repository:
        yield Line(
            f"  From: https://github.com/{source.repository}/tree/{source.commit}", "aside", whole=True
        )


def label_meaning(kind: LabelKind, indent: str = "") -> Blocks:
    """Say what a kind of label records, with its caution if it has one."""
    yield Line(f"{indent}Labels: {kind.name}. They record {kind.explain()}.")
    if kind.caution:
        yield Line(indent + kind.caution, "caution")


def leakage(result: "LeakageResult") -> Blocks:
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
