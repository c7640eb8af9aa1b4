"""Matching the lines of a user's file to a corpus's rows, by id, row number or text."""

import re
from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from humourkit.audit.copies import AnyCorpus
from humourkit.corpora import FileOptions
from humourkit.corpora.files.cells import unguarded
from humourkit.corpora.files.names import column_named
from humourkit.corpora.files.reader import RoleTable
from humourkit.corpora.table import listed
from humourkit.errors import InputError
from humourkit.text import normalise_all

_ROLES = {"id": "id 编号", "row": "row", "text": "text joke 文本 笑话", "part": "part"}
_WHOLE_NUMBER = re.compile(r"(?<=\d)\.0+$")


@dataclass(frozen=True)
class Key:
    """One way to match, with its value on each of the file's `lines` and each of the corpus's `rows`."""

    name: str
    lines: Sequence[Hashable]
    rows: Sequence[Hashable]

    def __and__(self, other: "Key") -> "Key":
        lines, rows = zip(self.lines, other.lines, strict=True), zip(self.rows, other.rows, strict=True)
        return Key(f"{self.name} and {other.name}", list(lines), list(rows))


def keyed_table(
    source: Any, corpus: AnyCorpus, options: FileOptions, *wanted: str, **roles: str
) -> RoleTable:
    """Open a file or a DataFrame that refers to a corpus's rows, and has `wanted` columns or more `roles`."""
    own = [name for name in (corpus.id_column, *corpus.text_columns) if name]
    named = [*own, *wanted]
    return RoleTable(source, _ROLES | roles, options.encoding, options.sheet, named)


def keys_of(table: RoleTable, corpus: AnyCorpus) -> Iterator[Key]:
    """Yield the ways to match that a table offers, surest first. Texts, if it has them, must agree."""
    numbers = [str(number) for number in range(1, len(corpus) + 1)]
    offered = (
        ("id", _cells(table, "id", [corpus.id_column]), corpus.ids),
        ("row", table.cells("row"), numbers),
    )
    codes = [Key(name, _plain(cells), _plain(own)) for name, cells, own in offered if cells is not None]
    if (texts := _cells(table, "text", corpus.text_columns)) is not None:
        alike = Key("text", normalise_all(texts), corpus.normalised)
        yield from (code & alike for code in codes)
        yield from (Key("text", _plain(texts), _plain(corpus.texts)), alike)
    elif codes:
        yield from codes
    else:
        raise InputError(
            f"{table.name} cannot be matched to the rows of {corpus.name}. Give it a column id, row (from 1) "
            f"or text. Its columns are {listed(table.table.columns)}."
        )


def places_of(keys: Sequence[Hashable]) -> dict[Hashable, list[int]]:
    """Return where each key occurs."""
    places = defaultdict(list)
    for at, key in enumerate(keys):
        places[key].append(at)
    return dict(places)


def _cells(table: RoleTable, role: str, own: Sequence[str | None]) -> list[str] | None:
    """The column that has the corpus's own name for a role, or else a usual name."""
    name = column_named(table.table.columns, own[0]) if len(own) == 1 and own[0] else None
    return table.cells(role) if name is None else table.texts(name)


def as_key(cell: str) -> str:
    """Return a cell without what saving adds: a spreadsheet's apostrophe, or the .0 of a whole number."""
    return _WHOLE_NUMBER.sub("", unguarded(cell).strip())


def _plain(cells: Sequence[str]) -> list[str]:
    return list(map(as_key, cells))
