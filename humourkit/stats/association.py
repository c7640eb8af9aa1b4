"""Whether two things vary together."""

import numpy as np
from numpy.typing import ArrayLike, NDArray


def spearman(x: ArrayLike, y: ArrayLike) -> float | None:
    """Spearman's rho over the places where both have a value. None when either never varies."""
    from scipy.stats import spearmanr

    x, y = np.asarray(x, float), np.asarray(y, float)
    both = ~(np.isnan(x) | np.isnan(y))
    if both.sum() < 2 or np.ptp(x[both]) == 0 or np.ptp(y[both]) == 0:
        return None
    return float(spearmanr(x[both], y[both]).statistic)


def total_variation(a: ArrayLike, b: ArrayLike) -> float:
    """The share of one set of counts that must move for it to match the other."""
    a, b = np.asarray(a, float), np.asarray(b, float)
    return float(np.abs(a / a.sum() - b / b.sum()).sum() / 2)


def homogeneity_p(a: ArrayLike, b: ArrayLike) -> float:
    """The chi-squared test that two sets of counts come from one distribution."""
    from scipy.stats import chi2_contingency

    table = np.array([a, b], float)
    return float(chi2_contingency(table[:, table.sum(axis=0) > 0]).pvalue)


def quantile_bins(values: ArrayLike, count: int) -> tuple[NDArray[np.intp], NDArray[np.float64]]:
    """Each value's bin, and each bin's highest value. Equal values share a bin, and no bin is empty."""
    values = np.asarray(values, float)
    tops = np.unique(np.quantile(values, np.arange(1, count + 1) / count, method="inverted_cdf"))
    return np.searchsorted(tops, values), tops
