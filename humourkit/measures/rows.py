"""The rows that a measure scores, and the table that joins its scores back to them."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, TypeVar

from humourkit.corpora import Corpus, LabelKind, Missing, Row, Selection, Table, fingerprint_of
from humourkit.corpora.corpus import drawn_rows
from humourkit.corpora.files.names import column_named
from humourkit.corpora.table import as_text, listed
from humourkit.errors import InputError
from humourkit.progress import progress_bar
from humourkit.results import result
from humourkit.signature import digest, sign

_BLOCK = 128
Item = TypeVar("Item")


@dataclass(frozen=True)
class Unscored:
    row: Row
    reason: str
    failed: bool
    """False when the measure does not apply, as to a text with no punchline."""


@result
class Measured:
    """What every measure's result holds."""

    signature: str
    rows: int
    """How many were scored."""
    unscored: tuple[Unscored, ...]
    missing: tuple[Missing, ...]
    notes: tuple[str, ...]
    table: Table
    """One record for each row, scored or not, under its part, number and id."""
    title: str = field(repr=False)
    files: tuple[Path, ...] = field(repr=False)

    @property
    def failed(self) -> bool:
        return any(row.failed for row in self.unscored)


@dataclass(frozen=True)
class RowSample:
    """Some or all rows of a selection, in order."""

    selection: Selection
    places: tuple[tuple[Corpus[LabelKind], Sequence[int]], ...]
    sample: str | None

    @staticmethod
    def of(selection: Selection, limit: int | None = None, seed: int = 0) -> "RowSample":
        if seed < 0 or (limit is not None and limit < 1):
            raise InputError("--limit must be at least 1, and --seed at least 0.")
        parts = selection.parts
        if limit is None or limit >= sum(map(len, parts)):
            return RowSample(selection, tuple((part, list(range(len(part)))) for part in parts), None)
        drawn = drawn_rows(parts, limit, seed)
        if not any(drawn):
            raise InputError("The corpus has no rows with text.")
        return RowSample(selection, tuple(zip(parts, drawn, strict=True)), f"{limit}@{seed}")

    def rows(self) -> list[Row]:
        return [part.row(index) for part, indices in self.places for index in indices]

    def cells(self, usual: Sequence[str], wanted: str | None = None, option: str = "") -> list[str | None]:
        """A column as text, or None in a part that lacks it. One that was asked for must be in some part."""
        names = [
            column_named(part.table.columns, *([wanted] if wanted else usual)) for part, _ in self.places
        ]
        if wanted and not any(names):
            first = self.selection.parts[0]
            offered = listed(first.table.columns)
            raise InputError(
                f"{first.name} has no column {wanted!r} for {option}. Its columns are {offered}."
            )
        return [
            None if name is None else as_text(part.table.columns[name][index])
            for name, (part, indices) in zip(names, self.places, strict=True)
            for index in indices
        ]

    def outcome(
        self,
        records: Sequence[Mapping[str, Any]],
        unscored: Mapping[int, Unscored],
        notes: Sequence[str],
        inputs: object,
        **signed: object,
    ) -> dict[str, Any]:
        """The fields of `Measured`. `inputs` is whatever was read besides the corpus's text and labels."""
        rows, parts = self.rows(), self.selection.parts
        if len(unscored) == len(rows):
            why = next((row for row in unscored.values() if row.failed), unscored[0])
            where = "" if len(rows) == 1 else f" any of the {len(rows):,} rows. In {why.row.name}"
            raise InputError(f"Cannot score{where}: {why.reason}.")
        keyed = [
            {
                "part": row.part,
                "row": row.number,
                "id": row.id,
                "text": row.text,
                "label": row.label,
                **record,
            }
            for row, record in zip(rows, records, strict=True)
        ]
        why_not = [unscored[at].reason if at in unscored else None for at in range(len(rows))]
        index = Table.stacked([Table({}, index=part.table.index).take(at) for part, at in self.places]).index
        return {
            "signature": sign(
                corpus=fingerprint_of(parts), columns=digest(repr(inputs))[:12], sample=self.sample, **signed
            ),
            "rows": len(rows) - len(unscored),
            "unscored": tuple(unscored[at] for at in sorted(unscored)),
            "missing": self.selection.missing,
            "notes": (*self.selection.notes, *notes),
            "table": replace(Table.from_records(keyed).with_columns({"unscored": why_not}), index=index),
            "title": ", ".join(part.name for part in parts),
            "files": self.selection.files,
        }


def in_blocks(items: Sequence[Item], progress: bool) -> Iterator[Sequence[Item]]:
    """Only one block's tokens are held at a time."""
    with progress_bar("Scoring", len(items), "row", shown=progress) as bar:
        for start in range(0, len(items), _BLOCK):
            yield items[start : start + _BLOCK]
            bar.update(len(items[start : start + _BLOCK]))
