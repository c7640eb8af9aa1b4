"""Corrections for the two ways in which a plain grouped bootstrap is too sure of itself."""

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import ndtri, stdtrit

from humourkit.stats.resampling import Floats

CROSS_VALIDATED = 2**0.5
"""Each row is scored once, but also trains the other folds, which resampling the scores does not see.

With no effect, any two rows then meet twice, each predicting the other, and that doubles the variance.
With an effect it adds less, so this factor is right for the one and cautious for the other.
"""


def few_groups(groups: ArrayLike) -> float:
    """Student's t in place of the normal, for the number of equal groups that these are worth."""
    sizes = np.unique(np.asarray(groups), return_counts=True)[1].astype(float)
    count = max(2.0, sizes.sum() ** 2 / (sizes**2).sum())
    return float(stdtrit(count - 1, 0.975) / ndtri(0.975) * (count / (count - 1)) ** 0.5)


def widened(value: float, resampled: Floats, factor: float) -> Floats:
    return value + factor * (resampled - value)
