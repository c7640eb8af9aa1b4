"""Agreement among raters who each put every item in one class, with intervals from resampling groups."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

from humourkit.stats.proportions import exact_interval
from humourkit.stats.resampling import Floats, Interval, percentile_interval, resampled_sums, unless_fixed

# Resampling fewer than this gives an interval that is far too narrow.
_FEWEST_GROUPS = 10


@dataclass(frozen=True)
class Agreement:
    """Each coefficient is 0 at chance, and undefined when the raters use one class only."""

    pairwise: Interval
    """How often two raters agree."""
    pairwise_chance: float
    """The same for raters who keep their own rates and guess. Cohen's kappa corrects for this."""
    unanimous: Interval
    unanimous_chance: float
    cohen_kappa: Interval
    """For more than two raters, Conger's form: agreement and chance are each averaged over pairs."""
    pooled_chance: float
    """Chance at the raters' pooled rates, for which the other two coefficients correct."""
    fleiss_kappa: Interval
    krippendorff_alpha: Interval


def agreement_among(
    codings: Sequence[NDArray[np.intp]], groups: ArrayLike, resamples: int, seed: int
) -> list[Agreement]:
    """Each coding is an array of classes, items by raters. All are resampled together."""
    raters = codings[0].shape[1]
    tallies = [_tallies(coding) for coding in codings]
    sums = np.vstack(list(resampled_sums(np.hstack(tallies, dtype=float), groups, resamples, seed)))
    ends = np.cumsum([tally.shape[1] for tally in tallies])
    trials = len(np.unique(np.asarray(groups)))
    return [_agreement(own, raters, trials) for own in np.split(sums, ends[:-1], axis=1)]


def _tallies(coding: NDArray[np.intp]) -> NDArray[np.int32]:
    """For each item: 1, its agreeing ordered pairs, whether it is unanimous, and each rater's class."""
    items, raters = coding.shape
    chosen = coding[:, :, None] == np.unique(coding)
    votes = chosen.sum(axis=1)
    columns = [np.ones(items), (votes * (votes - 1)).sum(axis=1), votes.max(axis=1) == raters]
    return np.column_stack([*columns, chosen.reshape(items, -1)]).astype(np.int32)


def _agreement(sums: Floats, raters: int, groups: int) -> Agreement:
    items, pairs = sums[:, 0], raters * (raters - 1)
    pairwise, unanimous = sums[:, 1] / (items * pairs), sums[:, 2] / items
    rates = sums[:, 3:].reshape(len(sums), raters, -1) / items[:, None, None]
    own_chance = (rates.sum(axis=1) ** 2 - (rates**2).sum(axis=1)).sum(axis=1) / pairs
    pooled_chance = (rates.mean(axis=1) ** 2).sum(axis=1)
    with np.errstate(invalid="ignore", divide="ignore"):
        cohen, fleiss = ((pairwise - chance) / (1 - chance) for chance in (own_chance, pooled_chance))
    alpha = 1 - (1 - fleiss) * (1 - 1 / (items * raters))

    def estimate(figures: Floats) -> Interval:
        return unless_fixed(percentile_interval(figures[0], figures[1:] if groups >= _FEWEST_GROUPS else []))

    def share(figures: Floats) -> Interval:
        found, value = estimate(figures), float(figures[0])
        return Interval(value, *exact_interval(value * groups, groups)) if found.low is None else found

    return Agreement(
        pairwise=share(pairwise),
        pairwise_chance=float(own_chance[0]),
        unanimous=share(unanimous),
        unanimous_chance=float(rates[0].prod(axis=0).sum()),
        cohen_kappa=estimate(cohen),
        pooled_chance=float(pooled_chance[0]),
        fleiss_kappa=estimate(fleiss),
        krippendorff_alpha=estimate(alpha),
    )
