"""How far raters agree."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain

import numpy as np
from numpy.typing import ArrayLike


def chance_agreement(counts: ArrayLike) -> float | None:
    """How often two labels drawn from these counts are equal: the sum of squared shares."""
    counts = np.asarray(counts, float)
    return float(np.sum((counts / counts.sum()) ** 2)) if counts.sum() else None


@dataclass(frozen=True)
class Reliability:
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
