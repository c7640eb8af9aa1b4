"""The bootstrap, where rows come in groups that must be drawn together."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import lru_cache
from itertools import chain
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.sparse import coo_array

from humourkit.errors import InputError

Floats = NDArray[np.float64]
_CELLS_AT_A_TIME, _CELLS_KEPT = 1 << 19, 1 << 26


@dataclass(frozen=True)
class Interval:
    """A figure with its 95% interval. None means undefined."""

    value: float | None
    low: float | None
    high: float | None


def resampled_weights(groups: ArrayLike, resamples: int, seed: int) -> Iterator[Floats]:
    """How often each row is drawn, as blocks of resamples by rows. One seed gives the same draws."""
    names, group = np.unique(np.asarray(groups), return_inverse=True)
    for times in _draws(len(names), len(group), resamples, seed):
        yield np.take(times, group, axis=1).astype(float)


def resampled_sums(tallies: Any, groups: ArrayLike, resamples: int, seed: int) -> Iterator[Floats]:
    """Blocks of `resampled_weights @ tallies`, after one block that is the data as it is.

    `tallies` are rows by columns, in a dense or a sparse array.
    """
    names, group = np.unique(np.asarray(groups), return_inverse=True)
    rows = np.arange(len(group))
    by_group = coo_array((np.ones(len(rows)), (group, rows)), (len(names), len(rows))).tocsr() @ tallies
    as_it_is = np.ones((1, len(names)), np.uint8)
    for times in chain([as_it_is], _draws(len(names), len(rows), resamples, seed)):
        yield times.astype(float) @ by_group


def _draws(groups: int, rows: int, resamples: int, seed: int) -> Iterable[NDArray[np.uint8]]:
    if resamples < 1 or seed < 0:
        raise InputError("--resamples must be at least 1, and --seed at least 0.")
    # A block is later spread over the rows, which a few large groups can far outnumber.
    block = max(1, _CELLS_AT_A_TIME // max(1, rows))
    draw = _kept_draws if groups * resamples <= _CELLS_KEPT else _fresh_draws
    return draw(groups, block, resamples, seed)


def _fresh_draws(groups: int, block: int, resamples: int, seed: int) -> Iterator[NDArray[np.uint8]]:
    """How often each group is drawn. The chance of 256 times is below 1 in 10^500."""
    random = np.random.default_rng(seed)
    for done in range(0, resamples, block):
        drawn = random.integers(max(1, groups), size=(min(block, resamples - done), groups))
        drawn += groups * np.arange(len(drawn))[:, None]
        yield np.bincount(drawn.ravel(), minlength=drawn.size).astype(np.uint8).reshape(drawn.shape)


@lru_cache(maxsize=2)
def _kept_draws(groups: int, block: int, resamples: int, seed: int) -> list[NDArray[np.uint8]]:
    """Each category of a run is resampled with the same draws, which are most of the cost."""
    return list(_fresh_draws(groups, block, resamples, seed))


def percentile_interval(value: float | None, resampled: ArrayLike) -> Interval:
    """NaN marks a figure that is undefined. If over half of the resamples are, so is the interval."""
    if value is None or np.isnan(value):
        return Interval(None, None, None)
    resampled = np.asarray(resampled, float)
    defined = resampled[~np.isnan(resampled)]
    if 2 * len(defined) <= len(resampled):
        return Interval(float(value), None, None)
    low, high = np.quantile(defined, [0.025, 0.975], method="nearest").tolist()
    return Interval(float(value), low, high)


def unless_fixed(found: Interval) -> Interval:
    """Drop an interval of no width, as for a figure at its limit. It would pass for certainty."""
    fixed = found.low is not None and found.high is not None and found.high - found.low < 1e-12
    return Interval(found.value, None, None) if fixed else found
