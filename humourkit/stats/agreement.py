"""How far raters agree."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain

import numpy as np
from numpy.typing import ArrayLike

from humourkit.arrays import Floats, Ints, Mask
from humourkit.stats.intervals import (
    UNDEFINED,
    Interval,
    counted_once,
    interval_of,
    rate_interval,
    resampled_sums,
    worst_weights,
)


def chance_agreement(counts: ArrayLike) -> float | None:
    """How often two labels drawn from these counts are equal: the sum of squared shares."""
    counts = np.asarray(counts, float)
    return float(np.sum((counts / counts.sum()) ** 2)) if counts.sum() else None


@dataclass(frozen=True)
class Reliability:
    """How far the judges of each item agree on its grade, over the items with two grades or more."""

    items: int
    grades: int
    agreement: float
    """How often two grades of one item are equal, with each item counting once."""
    chance: float
    alpha: float | None
    """Krippendorff's alpha for interval data. None when every grade is the same."""
    mean_reliability: float | None
    """The share of the variance of the items' means that is not the raters' noise."""
    ceiling: float | None
    """Its square root: the correlation of a perfect predictor with those means."""


def reliability(items: Sequence[Sequence[float]]) -> Reliability | None:
    """Agreement among raters who may differ from item to item. None without two items graded twice."""
    items = [grades for grades in items if len(grades) > 1]
    if len(items) < 2:
        return None
    sizes = np.array([len(grades) for grades in items])
    item = np.repeat(np.arange(len(items)), sizes)
    grades = np.fromiter(chain.from_iterable(items), float)
    means = np.bincount(item, grades) / sizes
    variances = np.bincount(item, (grades - means[item]) ** 2) / (sizes - 1)
    values, value, totals = np.unique(grades, return_inverse=True, return_counts=True)
    cells, repeats = np.unique(item * len(values) + value, return_counts=True)
    agreeing = np.bincount(cells // len(values), repeats * (repeats - 1)) / (sizes * (sizes - 1))
    alpha = mean_reliability = ceiling = None
    if len(values) > 1:
        alpha = float(1 - np.average(variances, weights=sizes) / grades.var(ddof=1))
    if np.ptp(means) > 1e-12:
        mean_reliability = max(0.0, float(1 - np.mean(variances / sizes) / means.var(ddof=1)))
        ceiling = mean_reliability**0.5
    chance = chance_agreement(totals) or 0.0
    return Reliability(
        len(items), len(grades), float(agreeing.mean()), chance, alpha, mean_reliability, ceiling
    )


UNSETTLED = -1
"""In place of a class, this leaves the item out."""


@dataclass(frozen=True)
class Agreement:
    """How far raters agree. Each coefficient is 0 at chance, and undefined if only one class is used."""

    pairwise: Interval
    """How often two raters agree."""
    pairwise_chance: float | None
    """The same for raters who keep their own rates and guess. Cohen's kappa corrects for this."""
    unanimous: Interval
    unanimous_chance: float | None
    cohen_kappa: Interval
    """For more than two raters, Conger's form: agreement and chance are each averaged over pairs."""
    pooled_chance: float | None
    """Chance at the raters' pooled rates, for which the other two coefficients correct."""
    fleiss_kappa: Interval
    krippendorff_alpha: Interval
    unsettled: int
    """The items left out, because a rater's answer is a tie."""


def agreement_among(codings: Sequence[Ints], groups: ArrayLike, resamples: int, seed: int) -> list[Agreement]:
    """The agreement in each coding, which is an array of classes, items by raters. A group counts once."""
    groups, worst = np.asarray(groups), worst_weights(resamples, seed)[0]
    tallies = [_tallies(coding, groups) for coding in codings]
    sums = np.vstack(list(resampled_sums(np.hstack(tallies), groups, resamples, seed)))
    each = np.split(sums, np.cumsum([tally.shape[1] for tally in tallies])[:-1], axis=1)
    return [_agreement(own, coding, groups, worst) for own, coding in zip(each, codings, strict=True)]


def _settled(coding: Ints) -> Mask:
    return np.asarray((coding != UNSETTLED).all(axis=1))


def _tallies(coding: Ints, groups: Ints) -> Floats:
    """For each item, times its weight: 1, its agreeing ordered pairs, and each rater's class."""
    settled = _settled(coding)
    chosen = coding[:, :, None] == np.unique(coding[settled])
    votes = chosen.sum(axis=1)
    columns = [settled, (votes * (votes - 1)).sum(axis=1), chosen.reshape(len(coding), -1)]
    return np.column_stack(columns) * counted_once(groups, settled)[:, None]


def _extremes(rates: Floats) -> Floats:
    """Tallies for the items that move kappa most: unanimous, or split evenly over the commonest classes."""
    raters, classes = rates.shape
    order, items = np.argsort(-rates.sum(axis=0).round(9), kind="stable"), []
    for used in (*order[:, None], *(order[:count] for count in range(2, min(raters, classes) + 1))):
        votes = np.bincount(np.arange(raters) % len(used))
        shares = np.isin(np.arange(classes), used) / len(used)
        items.append([1, votes @ (votes - 1), *np.tile(shares, raters)])
    return np.array(items)


def _figures(sums: Floats, raters: int) -> tuple[Floats, Floats, Floats]:
    """Pairwise agreement, and chance at the raters' own rates and at their pooled rates."""
    items, pairs = sums[..., 0], raters * (raters - 1)
    counts = sums[..., 2:]
    totals = counts @ np.tile(np.eye(counts.shape[-1] // raters), (raters, 1))
    pooled, own = (np.einsum("...c,...c->...", each, each) / items**2 for each in (totals, counts))
    return sums[..., 1] / (items * pairs), (pooled - own) / pairs, pooled / raters**2


def _agreement(sums: Floats, coding: Ints, groups: Ints, worst: Floats) -> Agreement:
    raters, settled = coding.shape[1], _settled(coding)
    if not settled.any():
        return Agreement(UNDEFINED, None, UNDEFINED, None, UNDEFINED, None, UNDEFINED, UNDEFINED, len(coding))
    rates = sums[0, 2:].reshape(raters, -1) / sums[0, 0]
    pairwise, own_chance, pooled_chance = map(float, _figures(sums[0], raters))
    cohen = fleiss = alpha = UNDEFINED
    if rates.shape[1] > 1:
        agree, own, pooled = _figures(sums[1:] + worst[:, None] * _extremes(rates)[:, None], raters)

        def coefficient(chance: float, resampled: Floats, scale: float = 1) -> Interval:
            value = 1 - scale * (1 - pairwise) / (1 - chance)
            figures = (1 - scale * (1 - agree) / (1 - resampled)).clip(-1, 1)
            return interval_of(round(value, 12), figures.min(axis=0), figures.max(axis=0))

        cohen, fleiss = coefficient(own_chance, own), coefficient(pooled_chance, pooled)
        alpha = coefficient(pooled_chance, pooled, 1 - 1 / (sums[0, 0] * raters))
    agreeing = ((coding[:, :, None] == coding[:, None, :]).sum(axis=(1, 2)) - raters) / (raters**2 - raters)
    return Agreement(
        pairwise=rate_interval(agreeing[settled], groups[settled]),
        pairwise_chance=own_chance,
        unanimous=rate_interval(agreeing[settled] == 1, groups[settled]),
        unanimous_chance=float(rates.prod(axis=0).sum()),
        cohen_kappa=cohen,
        pooled_chance=pooled_chance,
        fleiss_kappa=fleiss,
        krippendorff_alpha=alpha,
        unsettled=int((~settled).sum()),
    )
