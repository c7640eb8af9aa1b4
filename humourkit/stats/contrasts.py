"""Whether one set of values lies above another. Every test is two-sided."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import ArrayLike
from scipy import stats

from humourkit.arrays import Floats, numbered
from humourkit.stats.classifiers import area_under_curve
from humourkit.stats.intervals import (
    FEWEST_FOR_A_MEDIAN,
    Interval,
    counted_once,
    interval_of,
    resampled_weights,
    worst_weights,
)
from humourkit.stats.regression import grouped_p


@dataclass(frozen=True)
class RankContrast:
    """Two sets of values compared by rank. `rows` and `medians` have the first set's figure first."""

    rows: tuple[int, int]
    medians: tuple[float, float]
    u: float
    p: float
    """By the Mann-Whitney U test, on each group's mean."""
    cliffs_delta: Interval
    """How often a value of the first set beats one of the second, less how often it loses."""


@dataclass(frozen=True)
class PairedContrast:
    """Paired differences: how many there are, how many are above zero, and their median."""

    pairs: int
    wins: int
    median: Interval
    w: float | None
    p: float | None
    """By Wilcoxon's signed-rank test, on each group's mean. None when every difference is 0."""


@dataclass(frozen=True)
class Welch:
    """Welch's t-test of two means, with its degrees of freedom."""

    t: float
    df: float
    p: float | None
    """By `grouped_p`, because t and df take the rows as independent."""


def rank_contrast(
    values: Floats, first: ArrayLike, groups: ArrayLike, resamples: int, seed: int
) -> RankContrast:
    """Compare the values where `first` holds with the others, by rank. A group counts once on each side."""
    first, groups = np.asarray(first, bool), np.asarray(groups)
    area = area_under_curve(first, values, groups, resamples, seed)
    value, low, high = (None if at is None else 2 * at - 1 for at in (area.value, area.low, area.high))
    a, b = ((values[side], groups[side]) for side in (first, ~first))
    test = stats.mannwhitneyu(_group_means(*a), _group_means(*b))
    return RankContrast(
        (int(first.sum()), int((~first).sum())),
        (_median(*a), _median(*b)),
        float(test.statistic),
        float(np.nan_to_num(test.pvalue, nan=1)),
        replace(area, value=value, low=low, high=high),
    )


def _group_means(values: Floats, groups: ArrayLike) -> Floats:
    group = numbered(groups)
    means: Floats = np.bincount(group, values) / np.bincount(group)
    return means


def _median(values: Floats, groups: ArrayLike) -> float:
    weights = counted_once(groups)
    either_side = 0.5 + np.array([-1e-7, 1e-7]) / weights.sum()
    return float(np.quantile(values, either_side, weights=weights, method="inverted_cdf").mean())


def median_interval(values: Floats, groups: ArrayLike, resamples: int, seed: int) -> Interval:
    """The median with each group counting once. The one more family lies below every value, or above."""
    value = _median(values, groups)
    if len(np.unique(np.asarray(groups))) < FEWEST_FOR_A_MEDIAN:
        why = f"under {FEWEST_FOR_A_MEDIAN} joke families too often all lie on one side of the true median"
        return Interval(value, None, None, why)
    order, worst, ends = np.argsort(values), worst_weights(resamples, seed)[0], []
    for weights in resampled_weights(groups, resamples, seed):
        running = np.cumsum(weights[:, order], axis=1)
        extra, worst = worst[: len(weights), None], worst[len(weights) :]
        ends.append([(2 * running < running[:, -1:] + sign * extra).sum(axis=1) for sign in (-1, 1)])
    return interval_of(value, *values[order].take(np.hstack(ends), mode="clip"))


def paired_contrast(differences: Floats, groups: ArrayLike, resamples: int, seed: int) -> PairedContrast:
    """Whether paired differences lie above zero. A group counts once."""
    means = _group_means(differences, groups)
    test = stats.wilcoxon(means) if means.any() else None
    return PairedContrast(
        len(differences),
        int((differences > 0).sum()),
        median_interval(differences, groups, resamples, seed),
        None if test is None else float(test.statistic),
        None if test is None else float(test.pvalue),
    )


def holm(p_values: Sequence[float | None]) -> list[float | None]:
    """Return p values adjusted by Holm's method. A test that is undefined, as None, still counts as a try."""
    p = np.array([1.0 if value is None else value for value in p_values])
    order, adjusted = np.argsort(p), np.empty(len(p))
    adjusted[order] = np.maximum.accumulate(p[order] * np.arange(len(p), 0, -1)).clip(max=1)
    return [None if raw is None else value for raw, value in zip(p_values, adjusted.tolist(), strict=True)]


def welch(values: Floats, first: ArrayLike, groups: ArrayLike) -> Welch | None:
    """Compare the mean where `first` holds with the rest. None with a side under two rows, or no spread."""
    first, groups = np.asarray(first, bool), np.asarray(groups)
    a, b = values[first], values[~first]
    if min(len(a), len(b)) < 2 or np.ptp(a) == np.ptp(b) == 0:
        return None
    test = stats.ttest_ind(a, b, equal_var=False)
    p = grouped_p(
        first.astype(float), values, groups, min(len(set(groups[side])) for side in (first, ~first))
    )
    return Welch(float(test.statistic), float(test.df), p)
