"""What the catalogue of public corpora says."""

from collections.abc import Sequence
from itertools import groupby

from humourkit.corpora import CatalogueEntry, LabelKind
from humourkit.reports.areas.phrases import records
from humourkit.reports.blocks import Blocks, Group, Line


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
