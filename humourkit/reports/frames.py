"""A result's listings as DataFrames."""

import math
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import fields, is_dataclass
from enum import Enum
from functools import cache
from pathlib import Path
from typing import Any

from pandas import DataFrame

from humourkit.reports.blocks import Block, Card, Group, Listing, Plot
from humourkit.reports.registry import say
from humourkit.stats import Interval
from humourkit.wording import Shown

_SPELT = str.maketrans(
    {"κ": "kappa", "α": "alpha", "ρ": "rho", "δ": "delta", "Δ": "delta ", "²": " squared", "'": None}
)


def frames_of(result: Any) -> dict[str, DataFrame]:
    """Return one DataFrame for each name among a result's listings, and `summary` for its single figures."""
    records: dict[str, list[dict[str, object]]] = defaultdict(list)
    columns = {}
    for listing in _listings(say(result)):
        name = str if listing.only == "tables" else _column_name
        records[listing.name] += (dict(_columns({**listing.about, **row}, name)) for row in listing.rows)
        columns[listing.name] = listing.columns
    if is_dataclass(result):
        values = {each.name: getattr(result, each.name) for each in fields(result) if each.repr}
        single = {
            name: value for name, value in values.items() if isinstance(value, str | int | float | Path)
        }
        records["summary"] = [dict(_columns(single, str))]
    return {
        name: DataFrame(rows) if rows else DataFrame(columns=list(columns[name]))
        for name, rows in records.items()
        if rows or columns[name]
    }


def _listings(blocks: Iterable[Block]) -> Iterator[Listing]:
    for block in blocks:
        if block.only == "terminal":
            continue
        match block:
            case Listing() as listing:
                yield listing
            case Plot(listing=Listing() as listing):
                yield listing
            case Group() | Card():
                yield from _listings(block.blocks)


def _columns(row: Mapping[str, object], named: Callable[[str], str]) -> Iterator[tuple[str, object]]:
    for heading, cell in row.items():
        if heading == "_remark":  # It repeats a figure in words, for a plot.
            continue
        name, value = named(heading), cell.value if isinstance(cell, Shown) else cell
        if isinstance(value, Interval):
            ends = {name: value.value, f"{name}_low": value.low, f"{name}_high": value.high}
            yield from ((column, math.nan if end is None else end) for column, end in ends.items())
        elif value is None and isinstance(cell, Shown):
            yield name, math.nan
        else:
            yield name, str(value) if isinstance(value, Enum | Path) else value


@cache
def _column_name(heading: str) -> str:
    """Such as cohens_kappa for "Cohen's κ [95%]"."""
    return "_".join(re.findall(r"[^\W_]+", heading.partition("[")[0].translate(_SPELT).lower()))
