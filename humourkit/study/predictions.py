"""Each model's score for each held-out row."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import Any

import numpy as np
from sklearn.linear_model import Ridge

from humourkit.stats.effects import centred
from humourkit.stats.resampling import Floats, counted_once
from humourkit.study.design import training_rows
from humourkit.study.ngrams import GramModel, count_grams
from humourkit.study.sample import Sample
from humourkit.text.arrays import Mask, lengths_of

PENALTY = 10.0
"""Fixed, not tuned. It halves the weight of a category with ten families, and hardly moves a common one's."""


class Kind(StrEnum):
    FORMULA = "formula"
    PERMUTED = "permuted"
    CATEGORIES = "categories"
    PROBABILITIES = "probabilities"
    LENGTH = "length"
    FITTED_LENGTH = "fitted-length"
    """Whether long or short jokes are the funnier is learnt, which makes this the baseline to beat."""
    NGRAMS = "ngrams"
    NGRAMS_WITH_CATEGORIES = "ngrams+categories"
    SCORE = "score"
    NGRAMS_WITH_SCORE = "ngrams+score"


@dataclass(frozen=True)
class Model:
    kind: Kind
    score: str | None = None
    """The name of a user's score."""

    @property
    def name(self) -> str:
        return str(self.kind) if self.score is None else f"{self.kind}:{self.score}"

    @property
    def is_fitted(self) -> bool:
        return self.kind not in (Kind.FORMULA, Kind.PERMUTED, Kind.LENGTH, Kind.SCORE)


def predict(sample: Sample, folds: Sequence[Mask], seed: int) -> dict[Model, Floats]:
    """Every model but the formula's. A row that no fold holds out gets NaN."""
    counts = count_grams(sample.corpus.texts)
    scores: dict[Model, Floats] = defaultdict(lambda: np.full(len(sample.grades), np.nan))
    for held in folds:
        for model, predicted in _fold(sample, held, counts, seed):
            scores[model][held] = predicted
    return dict(scores)


def _fold(sample: Sample, held: Mask, counts: Any, seed: int) -> Iterator[tuple[Model, Floats]]:
    train = training_rows(sample.families, held)
    weights = counted_once(sample.families[train])
    # Less its split's mean, a grade gives no reward for telling the splits apart.
    grades = centred(sample.grades[train], sample.strata[train], weights)
    grams = GramModel(counts, train, held, grades, sample.families[train], seed)

    def fitted(features: Floats) -> Floats:
        # The typical row scores 0 in every fold, so that such rows tie, as they do under the formula.
        features = features - np.quantile(features[train], 0.5, axis=0, method="lower")
        slopes = Ridge(PENALTY).fit(features[train], grades, weights).coef_
        return np.asarray(np.round(features[held] @ slopes, 12))

    def quantiles(values: Floats) -> Floats:
        """As a quantile of the training rows, a score's scale and outliers do not matter."""
        return np.searchsorted(np.sort(values[train]), values)[:, None] / float(np.count_nonzero(train))

    flags, lengths = sample.flags.astype(float), lengths_of(sample.corpus.normalised).astype(float)
    yield Model(Kind.CATEGORIES), fitted(flags)
    if sample.probabilities is not None:
        yield Model(Kind.PROBABILITIES), fitted(sample.probabilities)
    yield Model(Kind.LENGTH), lengths[held]
    yield Model(Kind.FITTED_LENGTH), fitted(quantiles(lengths))
    yield Model(Kind.NGRAMS), grams.predict()
    yield Model(Kind.NGRAMS_WITH_CATEGORIES), grams.predict(flags)
    for name, values in sample.scores.items():
        yield Model(Kind.SCORE, name), values[held]
        yield Model(Kind.NGRAMS_WITH_SCORE, name), grams.predict(quantiles(values))
