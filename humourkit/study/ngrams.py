"""The baseline with no theory: ridge regression on character n-grams, alone or with further features."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.feature_extraction.text import HashingVectorizer, TfidfTransformer
from sklearn.linear_model import Ridge

from humourkit.stats.resampling import Floats, counted_once
from humourkit.study.design import some_families
from humourkit.text.arrays import Ints, Mask

LONGEST_GRAM = 3
_FEWEST_TEXTS = 2
_PENALTIES = (16.0, 4.0, 1.0)
# Further features get a penalty of their own, so that useless ones cost the n-grams next to nothing.
_FURTHER_PENALTIES = (1000.0, 100.0, 10.0)
_TUNING_SHARE = 0.25


def count_grams(texts: Sequence[str]) -> Any:
    """Hashing learns nothing from the texts, so it can be done once for all the folds."""
    hasher = HashingVectorizer(
        analyzer="char",
        ngram_range=(1, LONGEST_GRAM),
        n_features=1 << 22 if len(texts) > 2000 else 1 << 18,
        alternate_sign=False,
        norm=None,
        dtype=np.float32,
    )
    return _common_columns(hasher.transform(texts), slice(None))


class GramModel:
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
