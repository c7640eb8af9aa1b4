"""A linear fit, and how it does on groups that it has not seen."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy import stats

from humourkit.stats.resampling import Floats


@dataclass(frozen=True)
class LinearFit:
    coefficients: tuple[float, ...]
    """The intercept comes first."""
    r_squared: float
    f: float
    df: tuple[int, int]
    p: float
    held_out_r_squared: float | None
    """With each group predicted by a fit to all the others. None with fewer than three groups."""
    groups: int


@dataclass(frozen=True)
class Correlation:
    r: float
    p: float


def linear_fit(predictors: Floats, target: Floats, groups: ArrayLike) -> LinearFit | None:
    """None when the rows are too few, or nothing varies."""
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
    held_out = 1 - _held_out_error(design, target, group) / total if len(names) > 2 else None
    p = float(stats.f.sf(f, *df))
    return LinearFit(tuple(coefficients.tolist()), 1 - left / total, f, df, p, held_out, len(names))


def _held_out_error(design: Floats, target: Floats, group: ArrayLike) -> float:
    """Leaving a group out only takes its share from the normal equations, so this is linear in the rows."""
    group, width = np.asarray(group), design.shape[1]
    squares, products = np.zeros((group.max() + 1, width, width)), np.zeros((group.max() + 1, width, 1))
    np.add.at(squares, group, design[:, :, None] * design[:, None, :])
    np.add.at(products, group, (design * target[:, None])[..., None])
    fits = np.linalg.pinv(squares.sum(0) - squares) @ (products.sum(0) - products)
    return float(((target - (design * fits[group, :, 0]).sum(1)) ** 2).sum())


def pearson(x: Floats, y: Floats) -> Correlation | None:
    if len(x) < 3 or np.ptp(x) == 0 or np.ptp(y) == 0:
        return None
    return Correlation(*map(float, stats.pearsonr(x, y)))
