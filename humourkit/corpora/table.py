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
        """Return the record of these `rows`, whose cells may be of any type."""
        return Skipped(place, tuple(tuple(map(as_text, row)) for row in rows))


@dataclass(frozen=True, repr=False)
class Table:
    """Equally long `columns` by name. A column may mix types, so every cell stays as it was read."""

    columns: Mapping[str, Sequence[Any]]
    notes: tuple[str, ...] = ()
    """What the reader skipped or assumed."""
    index: Any = field(default=None, compare=False)
    """A DataFrame's index, so that rows can be joined back to it."""
    skipped: tuple[Skipped, ...] = ()
    header_assumed: bool = False
    """Whether the names may instead be a first row of data."""
    row_numbers: Sequence[int] = field(default=(), compare=False)
    """Each row's number as a spreadsheet shows it, if the table is all of a sheet or a delimited file."""

    def __len__(self) -> int:
        return len(next(iter(self.columns.values()), ()))

    def __repr__(self) -> str:
        return f"<Table: {counted(len(self), 'row')}, {counted(len(self.columns), 'column')}>"

    @staticmethod
    def from_records(records: Sequence[Mapping[str, Any]]) -> "Table":
        """Return a table with a row for each record, and None where a record lacks a key."""
        names = dict.fromkeys(name for record in records for name in record)
        return Table({name: [record.get(name) for record in records] for name in names})

    @staticmethod
    def stacked(tables: Sequence["Table"]) -> "Table":
        """Return the rows of all the tables, with None for a column that one lacks."""
        columns: dict[str, list[Any]] = {name: [] for table in tables for name in table.columns}
        for table in tables:
            for name, values in columns.items():
                values.extend(table.columns.get(name, [None] * len(table)))
        first, *others = (table.index for table in tables)
        indexed = first is not None and all(index is not None for index in others)
        return Table(columns, index=first.append(others) if indexed else None)

    def take(self, rows: Sequence[int]) -> "Table":
        """Return the rows at these places, counted from 0."""
        columns = {name: [values[row] for row in rows] for name, values in self.columns.items()}
        return Table(columns, index=None if self.index is None else self.index.take(list(rows)))

    def with_columns(self, added: Mapping[str, Sequence[Any]]) -> "Table":
        """Return the table with more columns. One whose name is taken gets a number, as in `text_2`."""
        names = unique_names([*self.columns, *added])
        return replace(self, columns=dict(zip(names, [*self.columns.values(), *added.values()], strict=True)))

    def to_pandas(self) -> "pandas.DataFrame":
        """Return the columns as a DataFrame, with the index that they came with."""
        import pandas

        return pandas.DataFrame(dict(self.columns), index=self.index)

    def to_arrow(self) -> Any:
        """Return the columns as a `pyarrow.Table`, in which a column of mixed types becomes text."""
        import pyarrow

        def column(values: Sequence[Any]) -> Any:
            try:
                return pyarrow.array(values)
            except (pyarrow.ArrowException, OverflowError):  # Arrow holds one type in a column.
                return pyarrow.array([None if value is None else as_text(value) for value in values])

        return pyarrow.table({name: column(values) for name, values in self.columns.items()})


def is_frame(value: object) -> bool:
    """Return whether a value looks like a DataFrame or a `datasets.Dataset`, without importing either."""
    return hasattr(value, "iloc") or hasattr(value, "features")


def table_of_frame(frame: Any) -> Table:
    """Return the columns of a pandas DataFrame or a `datasets.Dataset`."""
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
    """Return the names, with `_2`, `_3` and so on after each that repeats an earlier one."""
    seen: dict[str, None] = {}
    for name in names:
        candidate, copy = name, 1
        while candidate in seen:
            copy += 1
            candidate = f"{name}_{copy}"
        seen[candidate] = None
    return list(seen)


def as_text(value: Any) -> str:
    """Return a cell as a person would type it. A spreadsheet's 3.0 is 3, and a missing value is empty."""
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
    """Return a count with its noun, as in `1 row` or `1,200 rows`. `plural` is for an irregular noun."""
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"


def listed(names: Iterable[str]) -> str:
    """Return the first 30 names for a message, each quoted and cut to 40 characters."""
    return ", ".join(repr(name if len(name) <= 40 else name[:40] + "…") for name in list(names)[:30])
