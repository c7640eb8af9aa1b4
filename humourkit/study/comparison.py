"""Every model's rho on the same resamples, and so the paired differences between them."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from humourkit.arrays import Floats, Mask
from humourkit.measures.formula import FormulaScorer
from humourkit.measures.formula.values import drawn_scorers, permuted_scorers, scenarios
from humourkit.results import result
from humourkit.stats.correlation import RankedTarget, Target, Ties
from humourkit.stats.intervals import Interval, counted_once, interval_of, resampled_weights, worst_weights
from humourkit.study.design import StudyDesign
from humourkit.study.predictions import Kind, Model, predict
from humourkit.study.sample import Sample

_CROSS_VALIDATED = 2**0.5
"""Each row is scored once, but also trains the other folds, which resampling the scores does not see.

With no effect, any two rows then meet twice, each predicting the other, and that doubles the variance.
With an effect it adds less, so this factor is right for the one and cautious for the other.
"""
_FORMULA, _PERMUTED = Model(Kind.FORMULA), Model(Kind.PERMUTED)
# Declared here, before any result is seen. The first of each pair is asked to beat the second.
_CONTRASTS = (
    (Kind.FORMULA, Kind.PERMUTED),
    (Kind.CATEGORIES, Kind.FORMULA),
    (Kind.CATEGORIES, Kind.FITTED_LENGTH),
    (Kind.PROBABILITIES, Kind.CATEGORIES),
    (Kind.NGRAMS, Kind.CATEGORIES),
    (Kind.NGRAMS_WITH_CATEGORIES, Kind.NGRAMS),
    (Kind.SCORE, Kind.FITTED_LENGTH),
    (Kind.SCORE, Kind.NGRAMS),
    (Kind.NGRAMS_WITH_SCORE, Kind.NGRAMS),
)


@result
class ModelResult:
    """One model's Spearman's rho with the held-out grades, and whether it was `fitted` to the others."""

    name: str
    kind: Kind
    score: str | None
    """The name of the user's score that it uses, if any."""
    fitted: bool
    rho: Interval
    rankings: Mapping[str, float | None]
    """Spearman's rho between this model's scores and each model's."""


@dataclass(frozen=True)
class Difference:
    """A model's rho less a baseline's on the same resamples. `rankings` is the rho between the two."""

    model: str
    baseline: str
    delta: Interval
    positive: float | None
    """The share of resamples in which the model is ahead."""
    rankings: float | None


@dataclass(frozen=True)
class VariedRho:
    """The formula's rho when what `varies` has another `setting`."""

    varies: str
    setting: str
    rho: Interval


@dataclass(frozen=True)
class Spread:
    """The least and the most rho over seeded draws of the formula's values."""

    draws: int
    least: float
    most: float
    as_good: int
    """How many draws match or beat the scorer's own values."""


@result
class Sensitivity:
    """How far the formula's rho depends on its values: with them varied, drawn afresh and permuted."""

    variations: tuple[VariedRho, ...]
    drawn: Spread | None
    """Each mechanism's G drawn on its own within its attested range."""
    permuted: Spread | None


@result
class ModelComparison:
    """Every model's result, the declared differences between them, and the formula's sensitivity."""

    models: tuple[ModelResult, ...]
    differences: tuple[Difference, ...]
    sensitivity: Sensitivity | None


class _Formula:
    """The formula and its variants depend on a row's labels alone, so rows with the same ones are pooled."""

    def __init__(self, scorer: FormulaScorer, sample: Sample, scored: Mask, seed: int) -> None:
        patterns, pattern_of = np.unique(sample.flags[scored], axis=0, return_inverse=True)
        self.cells, self.scenarios = Ties(pattern_of.ravel()), scenarios(scorer)

        def ties(scorers: Sequence[FormulaScorer]) -> Ties:
            return Ties([each.seconds(patterns) for each in scorers])

        self.own, self.permuted = ties([scorer]), ties(permuted_scorers(scorer, seed))
        self.varied = [ties([scenario.scorer]) for scenario in self.scenarios]
        self.drawn = ties(drawn) if (drawn := drawn_scorers(scorer, seed)) else None

    def rhos(self, target: RankedTarget, worst: Floats) -> Iterator[tuple[Model | int, Floats]]:
        """A scenario is known by its number. The control is the mean over permutations, not one of them."""
        pooled = target.pooled(self.cells)
        yield _FORMULA, pooled.rho(self.own, worst)[0]
        yield _PERMUTED, _mean_of_defined(pooled.rho(self.permuted, worst))
        yield from ((at, pooled.rho(ties, worst)[0]) for at, ties in enumerate(self.varied))

    def unit_ranks(self, weights: Floats) -> dict[Model, Floats]:
        (cell_of,) = self.cells.levels
        counts = np.bincount(cell_of, weights).astype(float)
        stacks = {_FORMULA: self.own, _PERMUTED: self.permuted}
        return {model: _mean_of_defined(ties.unit_ranks(counts))[cell_of] for model, ties in stacks.items()}

    def spread(self, draws: Ties | None, target: RankedTarget) -> Spread | None:
        pooled = target.pooled(self.cells)
        own = pooled.rho(self.own)[0, 0, 0]
        if draws is None or np.isnan(own) or np.isnan(rhos := pooled.rho(draws)[:, 0]).all():
            return None
        as_good = int(np.sum(rhos >= own - 1e-12))
        return Spread(len(rhos), float(np.nanmin(rhos)), float(np.nanmax(rhos)), as_good)


def compare_models(sample: Sample, scorer: FormulaScorer | None, design: StudyDesign) -> ModelComparison:
    """Each model's rho on the rows that `design` holds out, with grades ranked within each split."""
    folds = design.held_out(sample.families, sample.published_test)
    scored = np.any(folds, axis=0)
    families, grades = sample.families[scored], Target(sample.grades[scored], sample.strata[scored])
    scores = {model: Ties(values[scored]) for model, values in predict(sample, folds, design.seed).items()}
    formula = _Formula(scorer, sample, scored, design.seed) if scorer else None

    def rhos(target: RankedTarget, worst: Floats) -> dict[Model | int, Floats]:
        found = dict(formula.rhos(target, worst) if formula else ())
        return found | {model: target.rho(ties, worst)[0] for model, ties in scores.items()}

    once = counted_once(families)
    whole = grades.ranked(once[None])
    values = {key: float(rho[0, 0]) for key, rho in rhos(whole, np.zeros(1)).items()}
    blocks, worst = defaultdict(list), worst_weights(design.resamples, design.seed)[0]
    for weights in resampled_weights(families, design.resamples, design.seed):
        extra, worst = worst[: len(weights)], worst[len(weights) :]
        for key, rho in rhos(grades.ranked(weights), extra).items():
            blocks[key].append(rho)
    resampled = {}
    for key, value in values.items():
        reused = design.folds is not None and isinstance(key, Model) and key.is_fitted
        stretch = _CROSS_VALIDATED if reused else 1
        resampled[key] = (value + stretch * (np.hstack(blocks[key]) - value)).clip(-1, 1)
    intervals = {key: interval_of(values[key], *resampled[key][1:]) for key in values}
    ranks = formula.unit_ranks(once) if formula else {}
    ranks |= {model: ties.unit_ranks(once)[0] for model, ties in scores.items()}
    ranks = {model: own * np.sqrt(once) for model, own in ranks.items()}
    models = tuple(
        ModelResult(m.name, m.kind, m.score, m.is_fitted, intervals[m], _rankings(m, ranks)) for m in ranks
    )
    differences = tuple(
        _difference(a, b, values[a] - values[b], resampled, _rankings(a, ranks)[b.name])
        for kinds in _CONTRASTS
        for a in ranks
        for b in ranks
        if (a.kind, b.kind) == kinds
    )
    if formula is None:
        return ModelComparison(models, differences, None)
    varied = tuple(VariedRho(s.varies, s.setting, intervals[at]) for at, s in enumerate(formula.scenarios))
    spreads = formula.spread(formula.drawn, whole), formula.spread(formula.permuted, whole)
    return ModelComparison(models, differences, Sensitivity(varied, *spreads))


def _rankings(model: Model, ranks: Mapping[Model, Floats]) -> dict[str, float | None]:
    products = {other: float(ranks[model] @ theirs) for other, theirs in ranks.items()}
    return {
        other.name: None if np.isnan(rho) else 1.0 if other == model else float(np.clip(rho, -1, 1))
        for other, rho in products.items()
    }


def _difference(
    a: Model, b: Model, value: float, resampled: Mapping[Model | int, Floats], rankings: float | None
) -> Difference:
    # The one more family is at its worst for one model, and at its best for the other.
    # Two models that rank alike differ by rounding alone, which must not count as a lead.
    leads, lows, highs = (resampled[a] - resampled[b][[0, 2, 1]]).round(12)
    delta = interval_of(round(value, 12), lows, highs)
    positive = None if delta.low is None else float(np.mean(leads > 0))
    return Difference(a.name, b.name, delta, positive, rankings)


def _mean_of_defined(stack: Floats) -> Floats:
    mean: Floats = np.ma.masked_invalid(stack).mean(axis=0).filled(np.nan)
    return mean
