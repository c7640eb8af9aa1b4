"""The bootstrap, where rows come in groups that must be drawn together."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

from humourkit.errors import InputError

Floats = NDArray[np.float64]
_CELLS_AT_A_TIME = 1 << 20


@dataclass(frozen=True)
class Interval:
    """A figure with its 95% interval. None means undefined."""

    value: float | None
    low: float | None
    high: float | None


def resampled_weights(groups: ArrayLike, resamples: int, seed: int) -> Iterator[Floats]:
    """How often each row is drawn, as blocks of resamples by rows. One seed gives the same draws."""
    if resamples < 1 or seed < 0:
        raise InputError("--resamples must be at least 1, and --seed at least 0.")
    names, group = np.unique(np.asarray(groups), return_inverse=True)
    count, random = len(names), np.random.default_rng(seed)
    block = max(1, _CELLS_AT_A_TIME // max(1, len(group)))
    for done in range(0, resamples, block):
        size = min(block, resamples - done)
        drawn = random.integers(max(1, count), size=(size, count)) + count * np.arange(size)[:, None]
        times = np.bincount(drawn.ravel(), minlength=size * count).reshape(size, count)
        yield np.take(times.astype(float), group, axis=1)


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
