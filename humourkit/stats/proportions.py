"""Intervals and tests for a rate, where observations come in groups."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import betainc, betaincinv

from humourkit.stats.resampling import UNDEFINED, Interval


@dataclass(frozen=True)
class Estimate:
    """A rate in which each group counts once, with its interval."""

    rate: float
    low: float
    high: float
    groups: int


def exact_interval(successes: float, trials: int, level: float = 0.95) -> tuple[float, float]:
    """The Clopper-Pearson interval, which also takes a fractional count."""
    tail, failures = (1 - level) / 2, trials - successes
    low = betaincinv(successes, failures + 1, tail) if successes > 0 else 0.0
    high = betaincinv(successes + 1, failures, 1 - tail) if failures > 0 else 1.0
    return float(low), float(high)


def binomial_p(estimate: Estimate, expected: float) -> float:
    """The two-sided test that goes with `exact_interval`: p < 0.05 just when it excludes `expected`."""
    successes = estimate.rate * estimate.groups
    failures = estimate.groups - successes
    as_many = betainc(successes, failures + 1, expected) if successes > 0 else 1.0
    as_few = betainc(failures, successes + 1, 1 - expected) if failures > 0 else 1.0
    return float(min(1.0, 2 * min(as_many, as_few)))


def grouped_rate(successes: ArrayLike, trials: ArrayLike, level: float = 0.95) -> Estimate | None:
    """The mean of the groups' own rates, or None when no group has a trial.

    A group's rate lies between 0 and 1, so it varies no more than one coin toss does. The interval
    is therefore exact for groups of one trial, and cautious for larger ones however they depend.
    """
    successes, trials = np.asarray(successes, float), np.asarray(trials, float)
    rates = successes[trials > 0] / trials[trials > 0]
    if not len(rates):
        return None
    return Estimate(float(rates.mean()), *exact_interval(float(rates.sum()), len(rates), level), len(rates))


def rate_interval(hits: ArrayLike, groups: ArrayLike) -> Interval:
    """`grouped_rate` from rows: each one's share of a hit, from 0 to 1, and its group."""
    group = np.unique(np.asarray(groups), return_inverse=True)[1]
    found = grouped_rate(np.bincount(group, np.asarray(hits, float)), np.bincount(group))
    return Interval(found.rate, found.low, found.high) if found else UNDEFINED
