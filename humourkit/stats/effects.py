"""Means, and what a yes-or-no feature does to one. The worst case is the most extreme value seen."""

import numpy as np
from numpy.typing import ArrayLike
from scipy.sparse import csr_array

from humourkit.arrays import Floats, Ints, Mask, numbered
from humourkit.stats.intervals import (
    FEWEST_FAMILIES,
    UNDEFINED,
    Interval,
    counted_once,
    interval_of,
    resampled_sums,
    too_few,
    worst_weights,
)

_ENTANGLED = "too few joke families tell it apart from the other labels and the splits"
# Twenty families on each side carry an information of ten, and a feature must keep half of that.
_LEAST_INFORMATION = FEWEST_FAMILIES / 4
# Only so that features that are constant, or copies of each other, do not stop the fit.
_JITTER = 1e-7


def mean_interval(values: Floats, among: ArrayLike, groups: ArrayLike, resamples: int, seed: int) -> Interval:
    """The mean of the `values` where `among` holds. The others show how extreme a value can be."""
    groups, weights = np.asarray(groups), counted_once(groups, among)
    sums = resampled_sums(np.column_stack([weights * values, weights]), groups, resamples, seed)
    totals, counts = np.vstack(list(sums)).T
    value, worst = float(totals[0] / counts[0]), worst_weights(resamples, seed)[0]
    if why_not := too_few(groups[weights > 0]):
        return Interval(value, None, None, why_not)
    ends = ((totals[1:] + worst * end) / (counts[1:] + worst) for end in (values.min(), values.max()))
    return interval_of(value, *ends)


def centred(values: Floats, strata: Ints, weights: Floats) -> Floats:
    """Each value less the weighted mean of its stratum."""
    stratum = numbered(strata)
    less: Floats = values - (np.bincount(stratum, weights * values) / np.bincount(stratum, weights))[stratum]
    return less


def effects(
    flags: Mask, values: Floats, strata: Ints, groups: Ints, resamples: int, seed: int
) -> list[Interval]:
    """For each column of `flags`, the change in value when it holds and the others stay, by least squares.

    Each stratum has its own intercept, so a difference between strata is never an effect.
    """
    weights = counted_once(groups)
    values = centred(values, strata, weights)
    slopes, information = _fits(flags, values, strata, groups, resamples, seed)
    with_it, without = worst_weights(resamples, seed)

    def estimate(at: int) -> Interval:
        held, known, slope = flags[:, at], information[1:, at], slopes[1:, at]
        if held.all() or not held.any():
            return UNDEFINED
        if information[0, at] < 1e-3:
            return Interval(None, None, None, _ENTANGLED)
        value = round(float(slopes[0, at]), 12)
        entangled = _ENTANGLED if information[0, at] < _LEAST_INFORMATION else None
        if why_not := too_few(groups[held], groups[~held]) or entangled:
            return Interval(value, None, None, why_not)
        share = np.average(held, weights=weights)
        spread = known + with_it * (1 - share) ** 2 + without * share**2
        ends = (
            (known * slope + with_it * (1 - share) * own - without * share * other) / spread
            for own, other in ((values.min(), values.max()), (values.max(), values.min()))
        )
        return interval_of(value, *ends)

    return list(map(estimate, range(flags.shape[1])))


def _fits(
    flags: Mask, values: Floats, strata: Ints, groups: Ints, resamples: int, seed: int
) -> tuple[Floats, Floats]:
    """For the data and then each resample: each slope, and the sum of squares that its feature alone has."""
    cells, cell_of = np.unique(np.column_stack([strata, flags]), axis=0, return_inverse=True)
    features, weights, rows = cells[:, 1:].astype(float), counted_once(groups), np.arange(len(values))
    places = np.tile(rows, 2), np.concatenate([cell_of.ravel(), cell_of.ravel() + len(cells)])
    tallies = csr_array((np.concatenate([weights, weights * values]), places))
    members = [cells[:, 0] == stratum for stratum in np.unique(strata)]
    slopes, information = [], []
    for sums in resampled_sums(tallies, groups, resamples, seed):
        counts, totals = np.hsplit(sums, 2)
        squares = np.stack([counts @ (features * column[:, None]) for column in features.T], axis=1)
        products = totals @ features
        for own in members:
            held, size = counts[:, own] @ features[own], counts[:, own].sum(axis=1, keepdims=True)
            squares -= held[:, :, None] * (held / size)[:, None, :]
            products -= held / size * totals[:, own].sum(axis=1, keepdims=True)
        squares += _JITTER * np.eye(features.shape[1])
        slopes.append(np.linalg.solve(squares, products[..., None])[..., 0])
        information.append(1 / np.linalg.inv(squares).diagonal(axis1=1, axis2=2))
    return np.vstack(slopes), np.vstack(information)
