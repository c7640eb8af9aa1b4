"""Whether one set of values lies above another. Every test is two-sided."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy import stats

from humourkit.stats.resampling import Floats, Interval, percentile_interval, resampled_weights, unless_fixed


@dataclass(frozen=True)
class RankContrast:
    rows: tuple[int, int]
    medians: tuple[float, float]
    u: float
    p: float
    """By the Mann-Whitney U test."""
    cliffs_delta: Interval
    """How often a value of the first set beats one of the second, less how often it loses."""


@dataclass(frozen=True)
class PairedContrast:
    pairs: int
    wins: int
    median: Interval
    w: float | None
    p: float | None
    """By Wilcoxon's signed-rank test. None when every difference is 0."""


@dataclass(frozen=True)
class Welch:
    t: float
    df: float
    p: float


def rank_contrast(
    values: Floats, first: ArrayLike, groups: ArrayLike, resamples: int, seed: int
) -> RankContrast:
    """The values where `first` holds against the others. The interval draws whole groups within each side."""
    first, groups = np.asarray(first, bool), np.asarray(groups)
    a, b = values[first], values[~first]
    order = np.argsort(b)
    below, through = (np.searchsorted(b[order], a, side) for side in ("left", "right"))

    def delta(a_weights: Floats, b_weights: Floats) -> Floats:
        running = np.pad(np.cumsum(b_weights[:, order], axis=1), ((0, 0), (1, 0)))
        lead = running[:, below] + running[:, through] - running[:, -1:]
        deltas: Floats = (a_weights * lead).sum(1) / (a_weights.sum(1) * running[:, -1])
        return deltas

    # Row by row, because the two sides come in blocks of different sizes.
    a_draws, b_draws = (
        (row[None] for block in resampled_weights(groups[side], resamples, 2 * seed + at) for row in block)
        for at, side in enumerate((first, ~first))
    )
    resampled = np.concatenate(list(map(delta, a_draws, b_draws)))
    drawable = min(len(set(groups[side].tolist())) for side in (first, ~first)) > 1
    value = float(delta(np.ones((1, len(a))), np.ones((1, len(b))))[0])
    test = stats.mannwhitneyu(a, b)
    return RankContrast(
        (len(a), len(b)),
        (float(np.median(a)), float(np.median(b))),
        float(test.statistic),
        float(np.nan_to_num(test.pvalue, nan=1)),
        unless_fixed(percentile_interval(value, resampled if drawable else [])),
    )


def median_interval(values: Floats, groups: ArrayLike, resamples: int, seed: int) -> Interval:
    """A lone group has no interval: every resample of it would be the same."""
    order, medians = np.argsort(values), list[float]()
    for weights in resampled_weights(groups, resamples, seed) if len(np.unique(groups)) > 1 else ():
        running = np.cumsum(weights[:, order], axis=1)
        half = running[:, -1:] / 2
        middle = values[order[(running >= half).argmax(1)]] + values[order[(running > half).argmax(1)]]
        medians += (middle / 2).tolist()
    return percentile_interval(float(np.median(values)), medians)


def paired_contrast(differences: Floats, groups: ArrayLike, resamples: int, seed: int) -> PairedContrast:
    test = stats.wilcoxon(differences) if differences.any() else None
    return PairedContrast(
        len(differences),
        int((differences > 0).sum()),
        median_interval(differences, groups, resamples, seed),
        None if test is None else float(test.statistic),
        None if test is None else float(test.pvalue),
    )


def holm(p_values: Sequence[float | None]) -> list[float | None]:
    """Holm's step-down adjustment. A test that is undefined still counts as a try."""
    p = np.array([1.0 if value is None else value for value in p_values])
    order, adjusted = np.argsort(p), np.empty(len(p))
    adjusted[order] = np.maximum.accumulate(p[order] * np.arange(len(p), 0, -1)).clip(max=1)
    return [None if raw is None else value for raw, value in zip(p_values, adjusted.tolist(), strict=True)]


def welch(a: Floats, b: Floats) -> Welch | None:
    if min(len(a), len(b)) < 2 or np.ptp(a) == np.ptp(b) == 0:
        return None
    test = stats.ttest_ind(a, b, equal_var=False)
    return Welch(float(test.statistic), float(test.df), float(test.pvalue))


def mean_interval(values: Floats) -> Interval:
    """By Student's t."""
    mean = float(values.mean())
    if len(values) < 2:
        return Interval(mean, None, None)
    half = float(stats.t.ppf(0.975, len(values) - 1) * stats.sem(values))
    return Interval(mean, mean - half, mean + half)
