"""How well scores rank rows: rho with its interval, and what picking the best of several rows gains."""

from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import ArrayLike

from humourkit.arrays import Floats
from humourkit.stats.correlation import Target, Ties
from humourkit.stats.intervals import (
    Interval,
    counted_once,
    interval_of,
    resampled_weights,
    too_few,
    worst_weights,
)

_STACKED = 8


def _weightings(groups: ArrayLike, resamples: int, seed: int) -> Iterator[tuple[Floats, Floats]]:
    """Blocks of row weights, each with those of the one more family. The first is the data as it is."""
    yield counted_once(groups)[None], np.zeros(1)
    worst = worst_weights(resamples, seed)[0]
    for weights in resampled_weights(groups, resamples, seed):
        extra, worst = worst[: len(weights)], worst[len(weights) :]
        yield weights, extra


def _interval(figures: Floats, groups: ArrayLike) -> Interval:
    """From the figure, its least and its most, each under every one of `_weightings`."""
    if not np.isnan(figures[0, 0]) and (why := too_few(groups)):
        return Interval(float(figures[0, 0]), None, None, why)
    return interval_of(figures[0, 0], *figures[1:, 1:])


def compare_rhos(
    scores: Sequence[Floats], target: Floats, groups: ArrayLike, resamples: int, seed: int
) -> list[tuple[Interval, Interval | None]]:
    """Return each score's rho with `target`, and how far the first score's rho is ahead of each other's.

    A score may be a stack of several, whose rho is then the mean of those that are defined.
    """
    # A stack goes a few scores at a time, which bounds the memory when their values are all different.
    stacks = [np.atleast_2d(own) for own in scores]
    ties = [[Ties(own[at : at + _STACKED]) for at in range(0, len(own), _STACKED)] for own in stacks]
    ranked, blocks = Target(target), []
    for weights, extra in _weightings(groups, resamples, seed):
        block = ranked.ranked(weights)
        rhos = (np.concatenate([block.rho(some, extra) for some in own]) for own in ties)
        blocks.append([np.ma.masked_invalid(own).mean(axis=0).filled(np.nan) for own in rhos])
    first, *others = np.concatenate(blocks, axis=-1)
    # The one more family is at its worst for one score, and at its best for the other.
    leads = [_interval((first - other[[0, 2, 1]]).round(12), groups) for other in others]
    return list(zip((_interval(own, groups) for own in (first, *others)), [None, *leads], strict=True))


def best_of_gain(
    scores: Floats, values: Floats, groups: ArrayLike, size: int, resamples: int, seed: int
) -> Interval:
    """Return by how much the value of the top scorer among `size` random rows exceeds a random row's.

    It is the exact mean over every draw with replacement, in which ties are broken by lot.

    >>> best_of_gain(np.array([0.0, 1]), np.array([1.0, 5]), [0, 1], 2, 100, 0).value
    1.0
    """
    ties, blocks = Ties(scores), []
    for weights, extra in _weightings(groups, resamples, seed):
        counts, sums = ties.totals(weights.T)[0], ties.totals(weights.T * values[:, None])[0]
        below, figures = np.cumsum(counts, axis=0), []
        # The one more family has the top score, and the lowest value or the highest.
        for weight, value in ((0 * extra, 0), (extra, values.min()), (extra, values.max())):
            whole = below[-1] + weight
            reached = (below / whole) ** size
            picked = (np.diff(reached, axis=0, prepend=0) * sums / counts).sum(axis=0)
            figures.append(picked + (1 - reached[-1]) * value - (sums.sum(axis=0) + weight * value) / whole)
        blocks.append(figures)
    return _interval(np.concatenate(blocks, axis=-1).round(12), groups)
