"""Named columns, as read from a file or about to be written to one."""

import json
import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any

from humourkit.errors import InputError

if TYPE_CHECKING:
    import pandas


@dataclass(frozen=True)
class Skipped:
    """A part of a file that holds text but gave no rows, such as another sheet or a title."""

    place: str
    """Where it is, as in `sheet 'notes'` or `line 1`."""
    rows: tuple[tuple[str, ...], ...]
    """All of its cells as text, so that the leak gate can still check them."""

    @staticmethod
    def of(place: str, rows: Iterable[Iterable[Any]]) -> "Skipped":
        return Skipped(place, tuple(tuple(map(as_text, row)) for row in rows))


@dataclass(frozen=True)
class Table:
    columns: Mapping[str, Sequence[Any]]
    notes: tuple[str, ...] = ()
    """What the reader skipped or assumed."""
    index: Any = field(default=None, compare=False)
    """A DataFrame's index, so that rows can be joined back to it."""
    skipped: tuple[Skipped, ...] = ()
    header_assumed: bool = False
    """Whether the names may instead be a first row of data."""

    def __len__(self) -> int:
        return len(next(iter(self.columns.values()), ()))

    @staticmethod
    def from_records(records: Sequence[Mapping[str, Any]], notes: Iterable[str] = ()) -> "Table":
        names = dict.fromkeys(name for record in records for name in record)
        return Table({name: [record.get(name) for record in records] for name in names}, tuple(notes))

    @staticmethod
    def stacked(tables: Sequence["Table"]) -> "Table":
        columns: dict[str, list[Any]] = {name: [] for table in tables for name in table.columns}
        for table in tables:
            for name, values in columns.items():
                values.extend(table.columns.get(name, [None] * len(table)))
        first, *others = (table.index for table in tables)
        indexed = first is not None and all(index is not None for index in others)
        return Table(columns, index=first.append(others) if indexed else None)

    def take(self, rows: Sequence[int]) -> "Table":
        columns = {name: [values[row] for row in rows] for name, values in self.columns.items()}
        index = None if self.index is None else self.index.take(list(rows))
        return Table(columns, index=index, skipped=self.skipped)

    def with_columns(self, added: Mapping[str, Sequence[Any]]) -> "Table":
        """Add columns, renaming any that would replace one already here."""
        names = unique_names([*self.columns, *added])
        return replace(self, columns=dict(zip(names, [*self.columns.values(), *added.values()], strict=True)))

    def to_pandas(self) -> "pandas.DataFrame":
        import pandas

        return pandas.DataFrame(dict(self.columns), index=self.index)

    def to_arrow(self) -> Any:
        import pyarrow

        def column(values: Sequence[Any]) -> Any:
            try:
                return pyarrow.array(values)
            except (pyarrow.ArrowException, OverflowError):  # Arrow holds one type in a column.
                return pyarrow.array([None if value is None else as_text(value) for value in values])

        return pyarrow.table({name: column(values) for name, values in self.columns.items()})


def table_of_frame(frame: Any) -> Table:
    """The columns of a pandas DataFrame or a `datasets.Dataset`."""
    if hasattr(frame, "features") and hasattr(frame, "to_dict") and not hasattr(frame, "iloc"):
        columns = frame.with_format(None)[:]
        for name, feature in frame.features.items():
            if names := getattr(feature, "names", None):  # In a ClassLabel, -1 marks a hidden label.
                columns[name] = [None if code is None or code < 0 else names[code] for code in columns[name]]
        return Table(columns)
    if not hasattr(frame, "iloc") or not hasattr(frame, "columns"):
        raise InputError(f"Expected a pandas DataFrame or a datasets.Dataset, not {type(frame).__name__}.")
    if frame.index.name is not None and frame.index.name not in frame.columns:
        frame = frame.reset_index()  # A named index is data, such as ids, which a file must keep.
    cells = (column.astype(object).where(column.notna(), None).tolist() for _, column in frame.items())
    return Table(dict(zip(unique_names(map(str, frame.columns)), cells, strict=True)), index=frame.index)


def unique_names(names: Iterable[str]) -> list[str]:
    seen: dict[str, None] = {}
    for name in names:
        candidate, copy = name, 1
        while candidate in seen:
            copy += 1
            candidate = f"{name}_{copy}"
        seen[candidate] = None
    return list(seen)


def as_text(value: Any) -> str:
    """A cell as a person would type it. A spreadsheet's 3.0 is 3, and a missing value is empty."""
    if isinstance(value, str):
        return value
    if value is None:
        return ""
    if isinstance(value, float):
        return "" if math.isnan(value) else repr(float(value)).removesuffix(".0")
    if isinstance(value, bool):
        return "true" if value else "false"
    if isinstance(value, list | tuple | dict):
        return json.dumps(value, ensure_ascii=False, default=str)
    return str(value)


def counted(count: int, noun: str, plural: str | None = None) -> str:
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"


def listed(names: Iterable[str]) -> str:
    return ", ".join(repr(name if len(name) <= 40 else name[:40] + "…") for name in list(names)[:30])
