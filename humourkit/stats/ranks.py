"""Spearman's rho under many resamples at once.

A resample only repeats rows, so their order never changes. Each score is sorted once, and a resample's
ranks are then running totals of how often each value was drawn.
"""

from dataclasses import dataclass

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
        """Ranks of mean 0 and length 1 when each row occurs `counts` times: their dot product is rho."""
        ranks, spread = _centred_ranks(self.totals(counts[:, None]))
        return _ratio(np.take_along_axis(ranks[..., 0], self.levels, axis=1), spread)


@dataclass(frozen=True)
class RankedTarget:
    """What every score is compared with, ranked within each resample of a block."""

    weights: Floats
    """How often each row is drawn, as rows by resamples."""
    moments: Floats
    """Each weight times the row's centred rank."""
    spread: Floats

    @staticmethod
    def of(target: Ties, weights: Floats) -> "RankedTarget":
        """`weights` are resamples by rows, as `resampled_weights` gives them."""
        weights = np.ascontiguousarray(weights.T)
        ranks, spread = _centred_ranks(target.totals(weights))
        moments = ranks[0].take(target.levels[0], axis=0)
        moments *= weights
        return RankedTarget(weights, moments, spread)

    def pooled(self, cells: Ties) -> "RankedTarget":
        """With one row for each level of `cells`, for scores that depend on nothing else."""
        return RankedTarget(cells.totals(self.weights)[0], cells.totals(self.moments)[0], self.spread)

    def rho(self, scores: Ties) -> Floats:
        """Scores by resamples. NaN where either side does not vary."""
        ranks, spread = _centred_ranks(scores.totals(self.weights))
        return _ratio(np.einsum("slr,slr->sr", ranks, scores.totals(self.moments)), spread * self.spread)


def _centred_ranks(counts: Floats) -> tuple[Floats, Floats]:
    """Each level's mid-rank less the mean rank, and the root of their sum of squares over the rows."""
    ranks = np.cumsum(counts, axis=1)
    ranks -= ranks[:, -1:] / 2
    ranks -= counts / 2
    return ranks, np.sqrt(np.einsum("slr,slr,slr->sr", ranks, ranks, counts))


def _ratio(above: Floats, below: Floats) -> Floats:
    ratio: Floats = np.divide(above, below, out=np.full(above.shape, np.nan), where=below > 0)
    return ratio.clip(-1, 1)
