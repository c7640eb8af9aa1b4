"""The one rule for intervals.

Each family of rows counts once, however large it is. Each end of an interval is worked out as though one
more family had turned out as badly for that end as it could, with every family given a random weight (the
Bayesian bootstrap). For a rate that is the Clopper-Pearson interval, and for a median the sign test's.

That needs no least number of families, except where the worst case is only the most extreme value seen:
a mean needs `FEWEST_FAMILIES` on each side, and a median `FEWEST_FOR_A_MEDIAN`.

Throughout this package, `groups` has each row's family, and `seed` fixes the `resamples` sets of weights.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import lru_cache
from itertools import chain
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy.sparse import coo_array
from scipy.special import betainc, betaincinv

from humourkit.arrays import Floats, numbered
from humourkit.errors import InputError

FEWEST_FAMILIES, FEWEST_FOR_A_MEDIAN = 20, 6
_ONE_TAIL_IN = 40
_CELLS_AT_A_TIME, _CELLS_KEPT = 1 << 19, 1 << 24


@dataclass(frozen=True)
class Interval:
    """A figure with its 95% interval. None means undefined, or withheld."""

    value: float | None
    low: float | None
    high: float | None
    why_not: str | None = None
    """Why there is no interval."""


UNDEFINED = Interval(None, None, None, "the figure is undefined")


def too_few(*sides: ArrayLike) -> str | None:
    """Given the families of each side's rows, why a mean can have no interval. None if it can."""
    if min(len(np.unique(np.asarray(side))) for side in sides) >= FEWEST_FAMILIES:
        return None
    where = " on a side" if len(sides) > 1 else ""
    return f"with under {FEWEST_FAMILIES} joke families{where}, it could miss the true figure too often"


def counted_once(groups: ArrayLike, among: ArrayLike = True) -> Floats:
    """Row weights that add up to 1 in each group, over its rows where `among` holds. The others get 0."""
    group = numbered(groups)
    held = np.broadcast_to(np.asarray(among, float), group.shape)
    weights: Floats = held / np.bincount(group, held).clip(min=1)[group]
    return weights


def resampled_weights(groups: ArrayLike, resamples: int, seed: int) -> Iterator[Floats]:
    """Each row's share of its group's random weight, as blocks of resamples by rows."""
    group, shares = numbered(groups), counted_once(groups)
    for drawn in _draws(len(np.bincount(group)), len(group), resamples, seed):
        yield np.take(drawn, group, axis=1) * shares


def resampled_sums(tallies: Any, groups: ArrayLike, resamples: int, seed: int) -> Iterator[Floats]:
    """Blocks of column totals under the groups' random weights, after one block that is the data as it is.

    `tallies` are rows by columns, dense or sparse, and already weighted by `counted_once`.
    """
    names, group = np.unique(np.asarray(groups), return_inverse=True)
    rows = np.arange(len(group))
    by_group = coo_array((np.ones(len(rows)), (group, rows)), (len(names), len(rows))).tocsr() @ tallies
    as_it_is = np.ones((1, len(names)), np.float32)
    for drawn in chain([as_it_is], _draws(len(names), len(rows), resamples, seed)):
        yield drawn.astype(float) @ by_group


def worst_weights(resamples: int, seed: int) -> Floats:
    """The weight of the one more family in each resample: one row for each side of a comparison."""
    _check(resamples, seed)
    return np.random.default_rng([seed, 1]).standard_exponential((2, resamples))


def interval_of(value: float, lows: ArrayLike, highs: ArrayLike) -> Interval:
    """From the figure in each resample with the family that lowers it most, and with the one that raises it.

    A value of NaN is undefined. The ends are order statistics, so few resamples only widen the interval.
    """
    if np.isnan(value):
        return UNDEFINED
    value, lows, highs = float(value), np.sort(np.asarray(lows, float)), np.sort(np.asarray(highs, float))
    if not (rank := (len(lows) + 1) // _ONE_TAIL_IN):
        return Interval(value, None, None, f"it needs at least {_ONE_TAIL_IN - 1} resamples")
    return Interval(value, min(value, float(lows[rank - 1])), max(value, float(highs[-rank])))


def _check(resamples: int, seed: int) -> None:
    if resamples < 1 or seed < 0:
        raise InputError("--resamples must be at least 1, and --seed at least 0.")


def _draws(groups: int, rows: int, resamples: int, seed: int) -> Iterable[Floats]:
    _check(resamples, seed)
    # A block is later spread over the rows, which a few large groups can far outnumber.
    block = max(1, _CELLS_AT_A_TIME // max(1, rows))
    draw = _kept_draws if groups * resamples <= _CELLS_KEPT else _fresh_draws
    return draw(groups, block, resamples, seed)


def _fresh_draws(groups: int, block: int, resamples: int, seed: int) -> Iterator[Floats]:
    random = np.random.default_rng(seed)
    for done in range(0, resamples, block):
        # Never exactly 0, so that a figure that the data define is defined in every resample.
        yield random.standard_exponential((min(block, resamples - done), groups), np.float32).clip(min=1e-6)


@lru_cache(maxsize=2)
def _kept_draws(groups: int, block: int, resamples: int, seed: int) -> list[Floats]:
    """Each category of a run is resampled with the same draws, which are most of the cost."""
    return list(_fresh_draws(groups, block, resamples, seed))


@dataclass(frozen=True)
class Estimate:
    """A rate in which each group counts once, with its interval."""

    rate: float
    low: float
    high: float
    groups: int


def exact_interval(successes: float, trials: int, level: float = 0.95) -> tuple[float, float]:
    """The Clopper-Pearson interval, which also takes a fractional count."""
    tail, failures = (1 - level) / 2, trials - successes
    low = betaincinv(successes, failures + 1, tail) if successes > 0 else 0.0
    high = betaincinv(successes + 1, failures, 1 - tail) if failures > 0 else 1.0
    return float(low), float(high)


def binomial_p(estimate: Estimate, expected: float) -> float:
    """The two-sided test that goes with `exact_interval`: p < 0.05 just when it excludes `expected`."""
    successes = estimate.rate * estimate.groups
    failures = estimate.groups - successes
    as_many = betainc(successes, failures + 1, expected) if successes > 0 else 1.0
    as_few = betainc(failures, successes + 1, 1 - expected) if failures > 0 else 1.0
    return float(min(1.0, 2 * min(as_many, as_few)))


def grouped_rate(successes: ArrayLike, trials: ArrayLike) -> Estimate | None:
    """The mean of the groups' own rates, or None when no group has a trial.

    A group's rate lies between 0 and 1, so it varies no more than one coin toss does. The interval
    is therefore exact for groups of one trial, and cautious for larger ones however they depend.
    """
    successes, trials = np.asarray(successes, float), np.asarray(trials, float)
    rates = successes[trials > 0] / trials[trials > 0]
    if not len(rates):
        return None
    return Estimate(float(rates.mean()), *exact_interval(float(rates.sum()), len(rates)), len(rates))


def rate_interval(hits: ArrayLike, groups: ArrayLike) -> Interval:
    """`grouped_rate` from rows: each one's share of a hit, from 0 to 1, and its group."""
    group = numbered(groups)
    found = grouped_rate(np.bincount(group, np.asarray(hits, float)), np.bincount(group))
    return Interval(found.rate, found.low, found.high) if found else UNDEFINED
