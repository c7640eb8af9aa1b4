"""One weight for each category, fitted to the grades in place of the formula's seconds."""

from dataclasses import dataclass

import numpy as np

from humourkit.stats import Interval, percentile_interval, resampled_weights
from humourkit.stats.ranks import Ties
from humourkit.stats.resampling import Floats
from humourkit.stats.widening import few_groups, widened
from humourkit.study.design import FEWEST_FAMILIES, Design, count_families
from humourkit.study.sample import Sample
from humourkit.text.arrays import Mask

PENALTY = 10.0
"""Fixed, not tuned. It halves the weight of a category with ten rows, and hardly moves a common one's."""


@dataclass(frozen=True)
class Weight:
    id: str
    name: str
    group: str
    """`logical`, `imagistic` or `bonus`."""
    rows: int
    weight: Interval
    """The change in grade when the category is present and the others stay. Rare ones get no interval."""


def fit_weights(features: Floats, grades: Floats) -> Floats:
    return _ridge(features, np.ones((len(grades), 1)), grades[:, None]).ravel()


def category_weights(sample: Sample, rows: Mask, design: Design) -> tuple[Weight, ...]:
    """The weights fitted to `rows`, and fitted again to each resample of their families."""
    flags, grades, families = sample.flags[rows], sample.grades[rows], sample.families[rows]
    patterns, pattern_of = np.unique(flags, axis=0, return_inverse=True)
    by_pattern = Ties(pattern_of.ravel())
    resampled = np.concatenate(
        [
            _ridge(patterns.astype(float), *(by_pattern.totals(a.T)[0] for a in (drawn, drawn * grades)))
            for drawn in resampled_weights(families, design.resamples, design.seed)
        ]
    )
    fitted = fit_weights(flags.astype(float), grades)

    def estimate(at: int) -> Interval:
        rarer = min(families[flags[:, at]], families[~flags[:, at]], key=count_families)
        if count_families(rarer) < FEWEST_FAMILIES:
            return Interval(float(fitted[at]) if len(rarer) else None, None, None)
        return percentile_interval(fitted[at], widened(fitted[at], resampled[:, at], few_groups(rarer)))

    return tuple(
        Weight(category.id, category.name, category.group or "bonus", int(flags[:, at].sum()), estimate(at))
        for at, category in enumerate(sample.taxonomy.categories)
    )


def _ridge(features: Floats, counts: Floats, totals: Floats) -> Floats:
    """One fit for each column of `counts`: how often each row of features occurs, with what total grade."""
    # Measured from the first row, a feature that never varies is exactly 0, and so gets exactly no weight.
    design = np.column_stack([np.ones(len(features)), features - features[0]])
    gram = np.stack([counts.T @ (design * column[:, None]) for column in design.T], axis=1)
    penalties = np.diag([0.0, *[PENALTY] * features.shape[1]])
    solved: Floats = np.linalg.solve(gram + penalties, (totals.T @ design)[..., None])
    return solved[:, 1:, 0]
