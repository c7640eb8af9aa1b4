"""Each model's score for each held-out row."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.feature_extraction.text import HashingVectorizer, TfidfTransformer
from sklearn.linear_model import Ridge

from humourkit.arrays import Floats, Ints, Mask, lengths_of
from humourkit.stats.effects import centred
from humourkit.stats.intervals import counted_once
from humourkit.study.design import some_families, training_rows
from humourkit.study.sample import Sample

_LONGEST_GRAM = 3
_FEWEST_TEXTS = 2
_PENALTIES = (16.0, 4.0, 1.0)
# Further features get a penalty of their own, so that useless ones cost the n-grams next to nothing.
_FURTHER_PENALTIES = (1000.0, 100.0, 10.0)
_TUNING_SHARE = 0.25
# Fixed, not tuned. It halves the weight of a category with ten families, and hardly moves a common one's.
_PENALTY = 10.0


class Kind(StrEnum):
    """What a model predicts funniness from. docs/study.md describes each."""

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
    """One of the models that the study compares."""

    kind: Kind
    score: str | None = None
    """The name of a user's score."""

    @property
    def name(self) -> str:
        """The kind, followed by the user's score if there is one, as in `ngrams+score:reward`."""
        return str(self.kind) if self.score is None else f"{self.kind}:{self.score}"

    @property
    def is_fitted(self) -> bool:
        """Whether the model learns from the training rows' grades."""
        return self.kind not in (Kind.FORMULA, Kind.PERMUTED, Kind.LENGTH, Kind.SCORE)


def predict(sample: Sample, folds: Sequence[Mask], seed: int) -> dict[Model, Floats]:
    """Return each model's scores, but the formula's, for the rows that `folds` hold out. Others get NaN."""
    counts = _count_grams(sample.corpus.texts)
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
    grams = _GramModel(counts, train, held, grades, sample.families[train], seed)

    def fitted(features: Floats) -> Floats:
        # The typical row scores 0 in every fold, so that such rows tie, as they do under the formula.
        features = features - np.quantile(features[train], 0.5, axis=0, method="lower")
        slopes = Ridge(_PENALTY).fit(features[train], grades, weights).coef_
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


def _count_grams(texts: Sequence[str]) -> Any:
    """Hashing learns nothing from the texts, so it can be done once for all the folds."""
    hasher = HashingVectorizer(
        analyzer="char",
        ngram_range=(1, _LONGEST_GRAM),
        n_features=1 << 22 if len(texts) > 2000 else 1 << 18,
        alternate_sign=False,
        norm=None,
        dtype=np.float32,
    )
    return _common_columns(hasher.transform(texts), slice(None))


class _GramModel:
    """One fold's n-gram model. Its vocabulary, weighting and penalties come from `train` alone."""

    def __init__(
        self, counts: Any, train: Mask, held: Mask, grades: Floats, families: Ints, seed: int
    ) -> None:
        """`grades` and `families` are those of the training rows, and the grades have a mean of 0.

        A fold's mean grade is high just when the others' is low, so keeping it would bias rho downwards.
        """
        counts = _common_columns(counts, train)
        if counts.shape[1]:
            counts = TfidfTransformer(sublinear_tf=True).fit(counts[train]).transform(counts)
        else:  # No two training texts share a character, and a regression needs some column.
            counts = sparse.csr_matrix((len(train), 1), dtype=np.float32)
        self._features, self._train, self._grades = counts, train, grades.astype(np.float32)
        self._held, self._weights = held, counted_once(families).astype(np.float32)
        # By families, not rows, so that one large family cannot be the whole of either side.
        names = np.unique(families)
        self._tuning = np.isin(families, names[some_families(names, _TUNING_SHARE, seed)])
        self._penalty = min(_PENALTIES, key=lambda penalty: self._error(counts, penalty))

    def predict(self, further: Floats | None = None) -> Floats:
        """Scores for the `held` rows. `further` has features from 0 to 1 for every row."""
        features = self._features
        if further is not None:
            scaled = (
                sparse.csr_matrix(further * (self._penalty / own) ** 0.5, dtype=np.float32)
                for own in _FURTHER_PENALTIES
            )
            joined = (sparse.hstack([self._features, columns], "csr") for columns in scaled)
            features = min(joined, key=lambda candidate: self._error(candidate, self._penalty))
        if not features.nnz:  # The fit would be rounding error, which ranks take at face value.
            return np.zeros(np.count_nonzero(self._held))
        model = _fit(features[self._train], self._grades, self._weights, self._penalty)
        return np.asarray(model.predict(features[self._held]), float)

    def _error(self, features: Any, penalty: float) -> float:
        rows, tuning = np.flatnonzero(self._train), self._tuning
        model = _fit(features[rows[~tuning]], self._grades[~tuning], self._weights[~tuning], penalty)
        errors = self._grades[tuning] - model.predict(features[rows[tuning]])
        return float(np.cov(errors, aweights=self._weights[tuning], ddof=0))


def _fit(features: Any, grades: Any, weights: Any, penalty: float) -> Any:
    return Ridge(penalty, solver="sparse_cg", tol=1e-3).fit(features, grades, weights)


def _common_columns(counts: Any, rows: Mask | slice) -> Any:
    return counts[:, np.bincount(counts[rows].indices, minlength=counts.shape[1]) >= _FEWEST_TEXTS]
