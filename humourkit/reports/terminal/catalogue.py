"""The public corpora."""

from collections.abc import Sequence
from itertools import groupby

from humourkit.corpora import CatalogueEntry
from humourkit.reports.terminal.pieces import Unbroken, View, line


def catalogue_view(entries: Sequence[CatalogueEntry]) -> View:
    for source, tasks in groupby(entries, lambda entry: entry.source):
        yield line(source.title, "bold")
        for _, grouped in groupby(tasks, lambda entry: entry.task):
            parts = list(grouped)
            for part in parts:
                rows = "row count unconfirmed" if part.rows is None else f"{part.rows:,} rows"
                state = "on disk" if part.on_disk else part.problem or "not on disk"
                yield line(f"{part.name}: {rows}, {state}", "cyan", 2)
            kind = parts[0].kind
            yield line(f"Labels: {kind.name}. They record {kind.explain()}.", indent=4)
            if kind.caution:
                yield line(kind.caution, "yellow", 4)
        yield line(f"Licence: {source.licence}", indent=2)
        yield line(f"Cite: {source.citation}", indent=2)
        if source.repository:
            yield Unbroken(f"  From: https://github.com/{source.repository}/tree/{source.commit}", "dim")
        yield ""
