"""Figures from a model's guesses on every row, corrected by people's labels on a sample of known draw.

This is prediction-powered inference with power tuning, or PPI++ (Angelopoulos, Duchi and Zrnic, 2023). The
estimate is people's own, plus λ times the amount by which the guesses on all rows exceed those on the
sample. That is right for any λ and any guesses, and λ is chosen to make it vary least.

The intervals follow the rule in `intervals`, worked out from three moments in place of resamples. Here the
one more family fades as errors are seen, or a good model's intervals would be far wider than they need be.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from math import ceil, sqrt

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import gammaincinv, ndtri

from humourkit.arrays import Floats, Ints, Mask, numbered
from humourkit.stats.intervals import Interval, counted_once, too_few

_TAIL = 0.025
# The one more family counts as a half once the errors seen add up to so many of its size.
_FADING = 4
_WIDEST = 1.1
_NO_LABELS = Interval(None, None, None, "people have labelled no row for it")
_APART = Interval(None, None, None, "people's labels never put its two sides in one split")


@dataclass(frozen=True)
class Sampled:
    """Some rows in their `groups`, the places of those `labelled` by people, and the `chances` that they had.

    Only the chances' proportions matter.
    """

    groups: Ints
    labelled: Ints
    chances: Floats

    @cached_property
    def family(self) -> Ints:
        """Each row's group, as a number from 0."""
        return numbered(self.groups)

    @cached_property
    def families(self) -> int:
        """How many groups there are."""
        return int(self.family.max()) + 1

    @cached_property
    def weights(self) -> Floats:
        """Each row's weight. They add up to 1, and each group has as much as any other."""
        return counted_once(self.family) / self.families

    @cached_property
    def stand_for(self) -> Floats:
        """How much of that weight each labelled row stands for. They add up to 1."""
        weights = self.weights[self.labelled] / self.chances
        return weights / float(weights.sum())

    def where(self, known: Mask) -> "Sampled":
        """Return the same, with only those of the labelled rows for which `known` holds."""
        return (
            self if known.all() else replace(self, labelled=self.labelled[known], chances=self.chances[known])
        )

    def rectified(self, truth: Floats, guess: Floats, reliance: float) -> Floats:
        """Return what each row adds to the corrected mean, from its `guess` and any label in `truth`."""
        parts = reliance * self.weights * guess
        parts[self.labelled] += self.stand_for * (truth - reliance * guess[self.labelled])
        return parts

    def reliance(self, truth: Floats, guess: Floats) -> float:
        """Return the λ of least variance, from 0 to the bound that PPI++ sets, which is just over 1."""
        shares = self.stand_for
        theirs, ours = (
            np.bincount(numbered(self.family[self.labelled]), shares * (each - shares @ each))
            for each in (truth, guess[self.labelled])
        )
        most = 1 / max(1 - len(ours) / self.families, 0.5)
        return float(np.clip(theirs @ ours / (ours @ ours), 0, most)) if ours @ ours > 1e-20 else 0.0


@dataclass(frozen=True)
class _Errors:
    """How a figure can err: the labelled families' `weights` and `gaps` from it, and the worst two."""

    value: float
    bounds: tuple[float, float]
    weights: Floats
    gaps: Floats
    worst: tuple[tuple[float, float], ...]
    """The weight and the gap of the one more family, for each end."""
    counts: Floats | float = 1.0
    rest: tuple[float, float] = (0.0, 0.0)
    """The squares and the cubes that the corpus adds, since it is itself a sample of jokes."""

    def ends(self, times: float = 1) -> tuple[float, float]:
        """The interval, if people had labelled so many `times` as much and found the same."""
        ends = []
        own = np.broadcast_to(self.counts, self.gaps.shape) * times
        seen = own @ (self.weights * self.gaps) ** 2
        for (weight, gap), tail in zip(self.worst, (_TAIL, 1 - _TAIL), strict=True):
            part = 1 / (1 + seen / max(_FADING * (weight * gap) ** 2, 1e-30))
            counts, weights = np.append(own, part), np.append(self.weights, weight) / (times + part * weight)
            shift = part * weights[-1] * gap
            pulls = weights * (np.append(self.gaps, gap) - shift)
            # These are the moments of a mean under the Bayesian bootstrap, exactly so for equal weights.
            crowding = float(counts @ weights**2)
            variance = (counts @ pulls**2 + self.rest[0]) / (1 + crowding)
            third = 2 * (counts @ pulls**3 + self.rest[1]) / (1 + crowding) / (1 + 2 * crowding)
            ends.append(float(np.clip(self.value + shift + _quantile(variance, third, tail), *self.bounds)))
        value = float(np.clip(self.value, *self.bounds))
        return min(ends[0], value), max(ends[1], value)

    def width(self, times: float = 1) -> float:
        low, high = self.ends(times)
        return high - low

    def interval(self) -> Interval:
        return Interval(float(np.clip(self.value, *self.bounds)), *self.ends())

    def times_for(self, width: float, least: float, most: float) -> float | None:
        """How many times as much would narrow it to a width. None if the `most` would not."""
        if self.width(most) > width:
            return None
        while most > least * 1.0002:
            middle = sqrt(least * most)
            least, most = (middle, most) if self.width(middle) > width else (least, middle)
        return least


def _quantile(variance: float, third: float, tail: float) -> float:
    """Of the gamma distribution that has these central moments and a mean of 0."""
    if variance < 1e-24:
        return 0.0
    skew = float(np.clip(third / variance**1.5, -2, 2))
    if abs(skew) < 1e-3:
        return float(ndtri(tail)) * sqrt(variance)
    shape = 4 / skew**2
    return float(gammaincinv(shape, tail if skew > 0 else 1 - tail) - shape) * skew / 2 * sqrt(variance)


@dataclass(frozen=True)
class Correction:
    """A figure corrected by people's `labels`, beside the one that those give alone."""

    estimate: Interval
    people_only: Interval
    labels: int
    reliance: float | None = None
    """λ: 0 if the guesses were of no use, and about 1 if they were as good as people's labels."""
    _errors: _Errors | None = None
    _alone: _Errors | None = None
    """One label of people's, drawn with equal chances, and no model."""
    _families: int = 0

    def worth(self) -> int | None:
        """Return how many labels, drawn with equal chances, would give people alone as narrow an interval."""
        found = self._errors and self._alone and self._alone.times_for(self._errors.width(), 1, 1e9)
        return round(found) if found else None

    def more_for(self, width: float) -> int | None:
        """Return about how many more labels would narrow it to a width. None if no number of them would."""
        if not self._errors:
            return None
        if self._errors.width() <= width:
            return 0
        times = self._errors.times_for(width, 1, max(1, self._families / self.labels))
        return None if times is None else max(1, ceil(self.labels * (times - 1)))


def corrected_share(truth: ArrayLike, guess: ArrayLike, sampled: Sampled) -> Correction:
    """Estimate the share of groups that have a label.

    Args:
        truth: For each labelled row, 1, 0, a share of tied votes, or NaN if people did not say.
        guess: For every row, the model's probability or label, or NaN if it has none.
        sampled: Which rows were labelled, and their chances.

    >>> truth = np.arange(2000) % 5 == 0
    >>> sampled = Sampled(np.arange(2000), np.arange(103), np.ones(103))
    >>> found = corrected_share(truth[:103], 0.3 + 0.7 * truth, sampled)
    >>> round(found.estimate.value, 3), round(found.people_only.value, 3)
    (0.201, 0.204)
    """
    truth, guess = np.asarray(truth, float), _filled(guess)
    sampled, truth = sampled.where(known := np.isfinite(truth)), truth[known]
    if not known.any():
        return Correction(_NO_LABELS, _NO_LABELS, 0)
    possible = np.array([[0.0], [1.0]])

    def errors(reliance: float) -> _Errors:
        value = sampled.rectified(truth, guess, reliance).sum()
        return _errors(value, truth, guess, possible, reliance, sampled, (0, 1))

    reliance, ours = _tuned(sampled.reliance(truth, guess), errors, theirs := errors(0))
    share = float(np.clip(ours.value, 0, 1))
    alone = _alone(
        share, (0, 1), np.array([-share, 1 - share]), np.array([1 - share, share]), possible - share
    )
    return Correction(ours.interval(), theirs.interval(), len(truth), reliance, ours, alone, sampled.families)


def corrected_difference(
    truth: ArrayLike, guess: ArrayLike, values: Floats, strata: Ints, sampled: Sampled
) -> Correction:
    """Estimate how far the mean value on one side lies above that on another, within each stratum.

    `truth` and `guess` are as for `corrected_share`, with a column for each side. A row may be on neither.
    Every row has one of the `values`. With true labels for them all, this is the figure of `effects`.
    """
    truth, guess = np.asarray(truth, float), np.array([_filled(side) for side in np.transpose(guess)])
    sampled, truth = sampled.where(known := np.isfinite(truth).all(axis=1)), truth[known].T
    stratum, labelled = numbered(strata), sampled.labelled
    if why_not := too_few(*(sampled.family[labelled[side > 0]] for side in truth)):
        withheld = Interval(None, None, None, why_not)
        return Correction(withheld, withheld, len(labelled))

    def fitted(reliance: float) -> tuple[float, Floats, Floats, Floats] | None:
        weights = np.array([sampled.rectified(*sides, reliance) for sides in zip(truth, guess, strict=True)])
        if not (found := _slope(weights, values, stratum)):
            return None
        slope, pulls = found
        possible = np.vstack([pulls[:, labelled], np.zeros(len(labelled))])
        return slope, (truth * pulls[:, labelled]).sum(axis=0), (guess * pulls).sum(axis=0), possible

    if not (own := fitted(0)):
        return Correction(_APART, _APART, len(labelled))
    anything, (_, given, guessed, possible) = (-np.inf, np.inf), own

    def errors(reliance: float) -> _Errors | None:
        return _errors(*joint, reliance, sampled, anything) if (joint := fitted(reliance)) else None

    theirs, centre = _errors(*own, 0, sampled, anything), sampled.stand_for @ given
    reliance, ours = _tuned(sampled.reliance(given, guessed), errors, theirs)
    alone = _alone(ours.value, anything, given - centre, sampled.stand_for, possible - centre)
    return Correction(
        ours.interval(), theirs.interval(), len(labelled), reliance, ours, alone, sampled.families
    )


def _tuned(best: float, errors: Callable[[float], _Errors | None], theirs: _Errors) -> tuple[float, _Errors]:
    """With few positives the best λ can give a wider interval than people's own, and is then lowered."""
    for reliance in (best, 0.75 * best, 0.5 * best, 0.25 * best):
        if (ours := errors(reliance)) and ours.width() <= _WIDEST * theirs.width():
            return reliance, ours
    return 0.0, theirs


def _slope(weights: Floats, values: Floats, stratum: Ints) -> tuple[float, Floats] | None:
    """The difference under each side's row weights, and how far each row would pull it from either side."""
    sizes, totals = (np.array([np.bincount(stratum, side * of) for side in weights]) for of in (1, values))
    if not (both := sizes.min(axis=0) > 0).any():
        return None
    whole = np.where(both, sizes.sum(axis=0), 1)
    share = sizes[0] / whole
    information = (sizes[1] * share)[both].sum()
    slope = (totals[0] * (1 - share) - totals[1] * share)[both].sum() / information
    left = values - (totals.sum(axis=0) / whole - slope * share)[stratum]
    pulls = np.array([(side - share[stratum]) * (left - slope * side) for side in (1, 0)])
    return float(slope), pulls * both[stratum] / information


def _errors(
    value: float,
    truth: Floats,
    guess: Floats,
    possible: Floats,
    reliance: float,
    sampled: Sampled,
    bounds: tuple[float, float],
) -> _Errors:
    """`possible` has a line for each value that a labelled row's `truth` could have taken."""
    shares, family, guessed = sampled.stand_for, sampled.family, reliance * guess[sampled.labelled]
    centre = guessed + shares @ (truth - guessed)
    names, own = np.unique(family[sampled.labelled], return_inverse=True)

    def by_family(gaps: Floats | float) -> Floats:
        return np.bincount(own, shares * gaps).astype(float)

    weights, pulls = by_family(1), by_family(truth - centre)
    whole = reliance * np.bincount(family, sampled.weights * (guess - sampled.weights @ guess))
    whole[names] += pulls
    squares, cubes = (float(np.sum(whole**power) - np.sum(pulls**power)) for power in (2, 3))
    worst = tuple(_worst(weights, by_family(side(possible - centre, axis=0))) for side in (np.min, np.max))
    return _Errors(float(value), bounds, weights, pulls / weights, worst, 1.0, (max(squares, 0), cubes))


def _worst(weights: Floats, pulls: Floats, counts: Floats | float = 1.0) -> tuple[float, float]:
    """A family like those that could have pulled hardest: each counts by the variance that it would add."""
    if not (harm := counts * pulls**2).any():
        return 0.0, 0.0
    return float(harm @ weights / harm.sum()), float(harm @ pulls / (harm @ weights))


def _alone(
    value: float, bounds: tuple[float, float], gaps: Floats, shares: Floats, possible: Floats
) -> _Errors:
    ones = np.ones(len(gaps))
    worst = tuple(_worst(ones, ones * side(possible, axis=0), shares) for side in (np.min, np.max))
    return _Errors(value, bounds, ones, gaps, worst, shares)


def _filled(guess: ArrayLike) -> Floats:
    """Any guess is valid, so a row that has none gets the others' mean."""
    known = np.isfinite(guess := np.asarray(guess, float))
    return np.where(known, guess, guess[known].mean() if known.any() else 0.0)
