"""Splits and deduplicated corpora."""

from collections import Counter
from pathlib import Path

from humourkit.audit import Deduped, Split
from humourkit.audit.deduplication import record_path
from humourkit.corpora.table import counted
from humourkit.reports.plain import percent
from humourkit.reports.terminal.pieces import Unbroken, View, line, missing_parts, noted, signed
from humourkit.reports.terminal.tables import table

_REASONS = {
    "copy": "a kept copy has the same label, or they have none",
    "outvoted": "most of their copies have another label",
    "conflict": "a copy has another label",
}


def split_view(split: Split, folder: Path) -> View:
    yield from missing_parts(split.missing)
    yield from noted(split.notes)
    sides = split.sides
    rows: list[list[object]] = [
        ["Rows", *(len(side.corpus) for side in sides)],
        ["Share", *(percent(side.share) for side in sides)],
        ["Joke families", *(side.families for side in sides)],
    ]
    rows += [
        [f"Label {name}", *(percent(s.labels[name] / len(s.corpus)) for s in sides)]
        for name in sides[0].labels
    ]
    yield table(["", *(side.name for side in sides)], rows)
    yield line(f"No joke family is on two sides. The largest has {counted(split.largest_family, 'row')}.")
    for side in sides:
        if abs(side.share - side.wanted) > 0.02:
            missed = f"{side.name} has {percent(side.share)} of the rows, not {percent(side.wanted)}"
            yield line(f"{missed}, because a family cannot be divided.", "yellow")
    yield Unbroken(f"Written to {folder}")
    yield from signed(split.signature)


def dedupe_view(result: Deduped, out: Path) -> View:
    yield from missing_parts(result.missing)
    yield from noted(result.notes)
    yield line(f"Kept {len(result.corpus):,} of {counted(result.rows, 'row')}.", "bold")
    for reason, count in Counter(entry.reason for entry in result.dropped).items():
        yield line(f"Dropped {count:,}: {_REASONS[reason]}.")
    if result.templates:
        yield line(f"Kept {counted(result.templates, 'row')} whose template is shared by a different joke.")
    if result.unresolved:
        yield line(
            f"Kept {len(result.unresolved):,} rows whose labels conflict with a copy's. "
            "The record lists them. Settle them yourself, or pass --conflicts majority or --conflicts drop.",
            "yellow",
        )
    yield Unbroken(f"Written to {out}, with the record in {record_path(out)}")
    yield from signed(result.signature)
