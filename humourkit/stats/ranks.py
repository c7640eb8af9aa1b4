"""Spearman's rho under many resamples at once.

A resample only reweights rows, so their order never changes. Each score is sorted once, and a resample's
ranks are then running totals of the weight of each value.
"""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import ArrayLike
from scipy.sparse import csr_array
from scipy.stats import rankdata

from humourkit.stats.resampling import Floats


class Ties:
    """Rows gathered by equal value, in rising order, for one score or for each of a stack of scores."""

    def __init__(self, scores: ArrayLike) -> None:
        self.levels = rankdata(np.atleast_2d(scores), method="dense", axis=1).astype(np.int64) - 1
        count, rows = self.levels.shape
        self._shape = count, int(self.levels.max()) + 1
        cells = (
            (self.levels + self._shape[1] * np.arange(count)[:, None]).ravel(),
            np.tile(np.arange(rows), count),
        )
        self._members = csr_array((np.ones(count * rows), cells), (count * self._shape[1], rows))

    def totals(self, amounts: Floats) -> Floats:
        """From rows by resamples to scores by levels by resamples."""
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
        """`weights` are resamples by rows, as `resampled_weights` gives them."""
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
