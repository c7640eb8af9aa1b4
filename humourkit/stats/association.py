"""Whether two things vary together."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from humourkit.stats.resampling import Floats, counted_once

_LEAST_EXPECTED = 5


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
    from scipy.stats import chi2_contingency, fisher_exact

    table = np.array([a, b], float)
    table = table[:, table.sum(axis=0) > 0]
    test = chi2_contingency(table)
    if test.expected_freq.min() >= _LEAST_EXPECTED:
        return float(test.pvalue)
    each = (np.column_stack([own, table.sum(axis=1) - own]).round().astype(int) for own in table.T)
    tries = table.shape[1] if table.shape[1] > 2 else 1
    return min(1.0, tries * min(float(fisher_exact(counts).pvalue) for counts in each))


def quantile_bins(values: ArrayLike, count: int) -> tuple[NDArray[np.intp], NDArray[np.float64]]:
    """Each value's bin, and each bin's highest value. Equal values share a bin, and no bin is empty."""
    values = np.asarray(values, float)
    tops = np.unique(np.quantile(values, np.arange(1, count + 1) / count, method="inverted_cdf"))
    return np.searchsorted(tops, values), tops
