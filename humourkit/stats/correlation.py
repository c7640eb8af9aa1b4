"""Whether two things vary together, and Spearman's rho under many resamples at once.

A resample only reweights rows, so their order never changes. Each score is sorted once, into `Ties`, and a
resample's ranks are then running totals of the weight of each value.
"""

from dataclasses import dataclass, replace

import numpy as np
import scipy  # It loads scipy.stats, which takes half a second, only when that is first used.
from numpy.typing import ArrayLike
from scipy.sparse import csr_array

from humourkit.arrays import Floats, Ints
from humourkit.stats.intervals import counted_once

_LEAST_EXPECTED = 5


def spearman(x: ArrayLike, y: ArrayLike) -> float | None:
    """Spearman's rho over the places where both have a value. None when either never varies."""
    x, y = np.asarray(x, float), np.asarray(y, float)
    both = ~(np.isnan(x) | np.isnan(y))
    if both.sum() < 2 or np.ptp(x[both]) == 0 or np.ptp(y[both]) == 0:
        return None
    return float(scipy.stats.spearmanr(x[both], y[both]).statistic)


def total_variation(a: ArrayLike, b: ArrayLike) -> float:
    """The share of one set of counts that must move for it to match the other."""
    a, b = np.asarray(a, float), np.asarray(b, float)
    return float(np.abs(a / a.sum() - b / b.sum()).sum() / 2)


def family_counts(codes: ArrayLike, families: ArrayLike, classes: int) -> Floats:
    """How many families have each of `classes` labels, from each row's code and family.

    A family whose rows differ is shared among their labels. A negative code is no label.
    """
    codes = np.asarray(codes, np.int64)
    return np.bincount(codes.clip(min=0), counted_once(families, codes >= 0), classes).astype(float)


def homogeneity_p(a: ArrayLike, b: ArrayLike) -> float:
    """The test that two sets of counts, such as `family_counts`, come from one distribution.

    It is chi-squared or, where a label is too rare for that, Fisher's for each label with Bonferroni's
    correction.
    """
    table = np.array([a, b], float)
    table = table[:, table.sum(axis=0) > 0]
    test = scipy.stats.chi2_contingency(table)
    if test.expected_freq.min() >= _LEAST_EXPECTED:
        return float(test.pvalue)
    each = (np.column_stack([own, table.sum(axis=1) - own]).round().astype(int) for own in table.T)
    tries = table.shape[1] if table.shape[1] > 2 else 1
    return min(1.0, tries * min(float(scipy.stats.fisher_exact(counts).pvalue) for counts in each))


def quantile_bins(values: ArrayLike, count: int) -> tuple[Ints, Floats]:
    """Each value's bin, and each bin's highest value. Equal values share a bin, and no bin is empty."""
    values = np.asarray(values, float)
    tops = np.unique(np.quantile(values, np.arange(1, count + 1) / count, method="inverted_cdf"))
    return np.searchsorted(tops, values), tops


class Ties:
    """Rows gathered by equal value, in rising order, for one score or for each of a stack of scores."""

    def __init__(self, scores: ArrayLike) -> None:
        self.levels = scipy.stats.rankdata(np.atleast_2d(scores), method="dense", axis=1).astype(np.int64) - 1
        count, rows = self.levels.shape
        self._shape = count, int(self.levels.max()) + 1
        levels = (self.levels + self._shape[1] * np.arange(count)[:, None]).ravel()
        cells = levels, np.tile(np.arange(rows), count)
        self._members = csr_array((np.ones(count * rows), cells), (count * self._shape[1], rows))

    def totals(self, amounts: Floats) -> Floats:
        """Add up amounts, given as rows by resamples, into scores by levels by resamples."""
        summed: Floats = (self._members @ amounts).reshape(*self._shape, -1)
        return summed

    def unit_ranks(self, counts: Floats) -> Floats:
        """Ranks of mean 0 and length 1 under the weights `counts`: their weighted dot product is rho."""
        ranks, squares = _centred_ranks(self.totals(counts[:, None]))
        return _ratio(np.take_along_axis(ranks[..., 0], self.levels, axis=1), np.sqrt(squares))


class Target:
    """What every score is compared with. It is ranked within each stratum, so strata never differ in it."""

    def __init__(self, values: Floats, strata: ArrayLike = 0) -> None:
        strata = np.broadcast_to(strata, values.shape)
        members = [np.flatnonzero(strata == stratum) for stratum in np.unique(strata)]
        self._strata = [(rows if len(members) > 1 else slice(None), Ties(values[rows])) for rows in members]

    def ranked(self, weights: Floats) -> "RankedTarget":
        """Rank the target under each of `weights`: resamples by rows, as `resampled_weights` gives them."""
        weights = np.ascontiguousarray(weights.T)
        moments, squares, ends = np.empty_like(weights), np.zeros(weights.shape[1]), []
        for rows, ties in self._strata:
            counts = ties.totals(weights[rows])
            (ranks,), (own,) = _centred_ranks(counts)
            size = counts[0].sum(axis=0)
            ranks /= size
            moments[rows] = ranks.take(ties.levels[0], axis=0)
            squares += own / size**2
            ends += [ranks[0], ranks[-1]]
        moments *= weights
        return RankedTarget(weights, moments, squares, np.array([np.min(ends, axis=0), np.max(ends, axis=0)]))


@dataclass(frozen=True)
class RankedTarget:
    """A target ranked within each resample of a block."""

    weights: Floats
    """Rows by resamples."""
    moments: Floats
    """Each weight times the row's centred rank."""
    squares: Floats
    ends: Floats
    """The lowest centred rank, and the highest."""

    def pooled(self, cells: Ties) -> "RankedTarget":
        """With one row for each level of `cells`, for scores that depend on nothing else."""
        return replace(self, weights=cells.totals(self.weights)[0], moments=cells.totals(self.moments)[0])

    def rho(self, scores: Ties, worst: ArrayLike = 0) -> Floats:
        """Scores by three by resamples. NaN where either side does not vary.

        The three are rho, and its least and most with one more row, of weight `worst`, at the extremes.
        """
        ranks, squares = _centred_ranks(scores.totals(self.weights))
        products = np.einsum("slr,slr->sr", ranks, scores.totals(self.moments))
        plain, weight = _ratio(products, np.sqrt(squares * self.squares)), np.asarray(worst)
        corners = [
            _ratio(
                products + weight * x * y, np.sqrt((squares + weight * x**2) * (self.squares + weight * y**2))
            )
            for x in (ranks[:, 0], ranks[np.arange(len(ranks)), scores.levels.max(axis=1)])
            for y in self.ends
        ]
        figures = np.stack([plain, np.min(corners, axis=0), np.max(corners, axis=0)], axis=1)
        return np.where(np.isnan(plain)[:, None], np.nan, figures)


def _centred_ranks(counts: Floats) -> tuple[Floats, Floats]:
    """Each level's mid-rank less the mean rank, and their weighted sum of squares."""
    ranks = np.cumsum(counts, axis=1)
    ranks -= ranks[:, -1:] / 2
    ranks -= counts / 2
    return ranks, np.einsum("slr,slr,slr->sr", ranks, ranks, counts)


def _ratio(above: Floats, below: Floats) -> Floats:
    ratio: Floats = np.divide(above, below, out=np.full(above.shape, np.nan), where=below > 0)
    return ratio.clip(-1, 1)
