"""A linear fit, and how it does on groups that it has not seen.

numpy solves it: loading statsmodels or scikit-learn for that would add over a tenth to a whole command.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy import stats

from humourkit.arrays import Floats
from humourkit.stats.intervals import counted_once


@dataclass(frozen=True)
class LinearFit:
    """A least-squares fit over the rows, with its F statistic and that statistic's degrees of freedom."""

    coefficients: tuple[float, ...]
    """The intercept comes first."""
    r_squared: float
    f: float
    df: tuple[int, int]
    p: float | None
    """By `grouped_p`, because F takes the rows as independent."""
    held_out_r_squared: float | None
    """With each group predicted by a fit to all the others. None with fewer than three groups."""
    groups: int


@dataclass(frozen=True)
class Correlation:
    """Pearson's r over the rows, and its p value over their groups."""

    r: float
    p: float | None
    """By `grouped_p`."""


def linear_fit(predictors: Floats, target: Floats, groups: ArrayLike) -> LinearFit | None:
    """Fit `target` to the columns of `predictors`. None when the rows are too few, or nothing varies."""
    design = np.column_stack([np.ones(len(target)), predictors])
    if len(target) <= design.shape[1] or np.ptp(target) == 0:
        return None
    coefficients, _, rank, _ = np.linalg.lstsq(design, target)
    if rank < 2:
        return None
    df = int(rank) - 1, len(target) - int(rank)
    total = float(((target - target.mean()) ** 2).sum())
    left = float(((target - design @ coefficients) ** 2).sum())
    f = (total - left) / df[0] / (left / df[1]) if left else float("inf")
    names, group = np.unique(np.asarray(groups), return_inverse=True)
    errors = target - (design * _fits_without(design, target, group)[group]).sum(1)
    held_out = 1 - float(errors @ errors) / total if len(names) > 2 else None
    p = grouped_p(predictors, target, group)
    return LinearFit(tuple(coefficients.tolist()), 1 - left / total, f, df, p, held_out, len(names))


def _fits_without(design: Floats, target: Floats, group: ArrayLike) -> Floats:
    """Leaving a group out only takes its share from the normal equations, so this is linear in the rows."""
    group, width = np.asarray(group), design.shape[1]
    squares, products = np.zeros((group.max() + 1, width, width)), np.zeros((group.max() + 1, width, 1))
    np.add.at(squares, group, design[:, :, None] * design[:, None, :])
    np.add.at(products, group, (design * target[:, None])[..., None])
    fits: Floats = np.linalg.pinv(squares.sum(0) - squares) @ (products.sum(0) - products)
    return fits[..., 0]


def grouped_p(
    predictors: Floats, target: Floats, groups: ArrayLike, fewest: int | None = None
) -> float | None:
    """The test that no predictor has a slope, with each group counting once and left out in turn.

    `fewest` is the number of groups on the smaller side of a comparison. None with too few groups.
    """
    names, group = np.unique(np.asarray(groups), return_inverse=True)
    roots = np.sqrt(counted_once(group))
    design, target = np.column_stack([np.ones(len(target)), predictors]) * roots[:, None], target * roots
    fit, _, rank, _ = np.linalg.lstsq(design, target)
    slopes, count = int(rank) - 1, fewest or len(names)
    if slopes < 1 or count < slopes + 2:
        return None
    moves, errors = (_fits_without(design, target, group) - fit)[:, 1:], target - design @ fit
    # The first allows for unequal spreads. It is too small for a skewed target, which the second is not.
    spreads = (
        moves.T @ moves,
        np.linalg.pinv(design.T @ design)[1:, 1:] * (errors @ errors) / (len(names) - rank),
    )
    wald = min(fit[1:] @ np.linalg.pinv(spread + 1e-24 * np.eye(len(spread))) @ fit[1:] for spread in spreads)
    return float(stats.f.sf(wald * (count - slopes) / (slopes * (count - 1)), slopes, count - slopes))


def pearson(x: Floats, y: Floats, groups: ArrayLike) -> Correlation | None:
    """Pearson's r over the rows. None with under three, or if either side is constant."""
    if len(x) < 3 or np.ptp(x) == 0 or np.ptp(y) == 0:
        return None
    return Correlation(float(stats.pearsonr(x, y).statistic), grouped_p(x, y, groups))
