"""The formula in its own units: measured laughter X, each gag's k = X/X₀, and how well X₀ predicts X."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from math import fsum

import numpy as np

from humourkit.arrays import Floats, lengths_of
from humourkit.audit import families_of
from humourkit.corpora.files.cells import is_missing
from humourkit.corpora.files.reader import RoleTable
from humourkit.corpora.table import listed
from humourkit.defaults import RESAMPLES
from humourkit.errors import InputError
from humourkit.stats import Interval, spearman
from humourkit.stats.rankings import compare_rhos
from humourkit.text import normalise_all

TIMING_ROLES = {
    "laughter": "laughter laugh laughs laughter_seconds laugh_seconds laughter(s) laughter_s laughter_time "
    "laughter_duration measured_seconds x x(s) 笑声 笑声时长 笑声秒数 笑声(秒) 笑声时长(秒) 实际笑声",
    "start": "start start_time start(s) laughter_start laugh_start 开始 开始时间 笑声开始",
    "end": "end end_time end(s) laughter_end laugh_end 结束 结束时间 笑声结束",
}
NO_COLUMN = "none"
_LONGEST_LAUGH = 300
_UNIT = r"(?i)\s*(s|secs?|seconds?|秒)$"
# As players, subtitles and spreadsheets write a time: 1:02.5, 00:01:02,500 or 0 days 00:01:02.
_CLOCK = re.compile(r"(?:0 days )?(?:(\d{1,2})[:：])?(\d{1,3})[:：]([0-5]?\d(?:[.,]\d+)?)")


@dataclass(frozen=True)
class Coefficient:
    """The measured and the theoretical seconds of a unit's timed gags, and k, which is their ratio."""

    name: str
    gags: int
    laughter_seconds: float
    seconds: float
    k: float | None


@dataclass(frozen=True)
class LaughterRho:
    """Spearman's rho of `formula`, `permuted` or `length` with the measured seconds."""

    model: str
    rho: Interval
    formula_lead: Interval | None


@dataclass(frozen=True)
class MeasuredLaughter:
    """The timed gags against the formula."""

    whole: Coefficient
    units: tuple[Coefficient, ...]
    above_best_case: int
    """How many gags drew more laughter than y·G, which the formula does not allow."""
    mean_error: float
    """The mean gap between y·G and the measured seconds."""
    constant_error: float
    """The same for the best constant, which is the median of the measured seconds."""
    models: tuple[LaughterRho, ...]


def timings_of(sheet: RoleTable, column: str | None) -> tuple[list[float | None], list[str]]:
    """Return each row's seconds of laughter, or None where it has none, and the columns read."""
    if column == NO_COLUMN:
        return [None] * len(sheet.table), []
    if column is not None and column not in sheet.table.columns:
        raise InputError(f"{sheet.name} has no column {column!r}. It has {listed(sheet.table.columns)}.")
    if column := column or sheet.column("laughter"):
        used, seconds = [column], _seconds(sheet, column)
    elif len(used := list(filter(None, map(sheet.column, ("start", "end"))))) == 2:
        seconds = []
        for row, (start, end) in enumerate(zip(*(_seconds(sheet, name) for name in used), strict=True), 1):
            if (start is None) != (end is None):
                raise InputError(f"{sheet.name}, row {row}: give both {' and '.join(used)}, or neither.")
            seconds.append(None if start is None or end is None else round(end - start, 6))
    else:
        return [None] * len(sheet.table), []
    for row, value in enumerate(seconds, 1):
        if value is not None and not 0 <= value <= _LONGEST_LAUGH:
            raise InputError(
                f"{sheet.name}, row {row}: the laughter in {listed(used)} lasts {value:g} s, and must last "
                f"from 0 to {_LONGEST_LAUGH}. If that is not laughter, pass --laughter-column {NO_COLUMN}."
            )
    return seconds, used


def _seconds(sheet: RoleTable, column: str) -> list[float | None]:
    cells = sheet.texts(column)
    clocks = list(map(_CLOCK.fullmatch, cells))
    if not any(clocks):
        return sheet.numbers(column, _UNIT)
    if (
        all(clock[1] and float(clock[3].replace(",", ".")) == 0 for clock in clocks if clock)
        and len(set(cells)) > 1
    ):
        raise InputError(
            f"{sheet.name}: every time in {column!r} is a whole minute. A spreadsheet reads 1:02 as an hour "
            "and two minutes, so type 0:01:02, or plain seconds."
        )
    for row, (cell, clock) in enumerate(zip(cells, clocks, strict=True), 1):
        if not clock and not is_missing(cell):
            raise InputError(
                f"{sheet.name}, row {row}: {cell[:40]!r} in {column!r} is not a time such as 1:02.5."
            )
    return [c and 3600 * int(c[1] or 0) + 60 * int(c[2]) + float(c[3].replace(",", ".")) for c in clocks]


def coefficient(measured: float | None, expected: float) -> float | None:
    """Return k = X/X₀, or None where X was not measured or X₀ is 0."""
    return None if measured is None or not expected else round(measured / expected, 9)


def measured_laughter(
    units: Sequence[str],
    texts: Sequence[str],
    measured: Floats,
    expected: Floats,
    permuted: Floats,
    seed: int,
) -> MeasuredLaughter:
    """Set some timed gags against the formula. `permuted` has a row of their times for each permutation."""
    places = defaultdict(list)
    for at, unit in enumerate(units):
        places[unit].append(at)

    def total(name: str, rows: Sequence[int]) -> Coefficient:
        x, x0 = (round(fsum(side[list(rows)]), 9) for side in (measured, expected))
        return Coefficient(name, len(rows), x, x0, coefficient(x, x0))

    scores = {"formula": expected, "permuted": permuted}
    if all(texts):
        lengths = lengths_of(normalise_all(texts)).astype(float)
        # In its better direction, so that nothing beats length just because short gags do best.
        scores["length"] = -lengths if (spearman(lengths, measured) or 0) < 0 else lengths
    families = families_of(texts) if all(texts) else range(len(units))
    found = compare_rhos(list(scores.values()), measured, families, RESAMPLES, seed)
    return MeasuredLaughter(
        whole=total("all", range(len(units))),
        units=tuple(total(name, rows) for name, rows in places.items()),
        above_best_case=int(np.sum(measured > expected)),
        mean_error=float(np.abs(measured - expected).mean()),
        constant_error=float(np.abs(measured - np.median(measured)).mean()),
        models=tuple(LaughterRho(name, *own) for name, own in zip(scores, found, strict=True)),
    )
