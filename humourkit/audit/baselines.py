"""What can be guessed of a label without reading the joke."""

import numpy as np

from humourkit.arrays import Floats, Ints, lengths_of
from humourkit.audit.copies import NO_MATCH, Closest, Copies

_LENGTH_BANDS, _FEWEST_IN_A_BAND = 8, 5


class Baselines:
    """Guesses learnt from some of the searched `rows` and their `labels`.

    Labels are class codes, of which the commonest is guessed, or with `amounts` grades, whose mean is.
    """

    def __init__(self, copies: Copies, rows: Ints, labels: Ints | Floats, amounts: bool) -> None:
        self._copies, self._texts, self._labels, self._amounts = copies, copies.text_of[rows], labels, amounts
        self.usual = float(labels.mean()) if amounts else int(np.bincount(labels.astype(int)).argmax())

    def by_copy(self, closest: Closest, otherwise: float) -> Floats:
        """For each row, the label of its `closest` copy among these rows, or else `otherwise`."""
        count = len(self._copies.texts)
        if self._amounts:
            label_of = np.bincount(self._texts, self._labels, count) / np.bincount(
                self._texts, None, count
            ).clip(1)
        else:
            cells, votes = np.unique(np.column_stack([self._texts, self._labels]), axis=0, return_counts=True)
            texts, labels = cells[np.argsort(-votes, kind="stable")].T
            texts, first = np.unique(texts, return_index=True)
            label_of = np.zeros(count, int)
            label_of[texts] = labels[first]
        return np.where(closest.kind != NO_MATCH, label_of[closest.text], otherwise)

    def by_length(self, rows: Ints) -> Floats:
        """For each of `rows`, the usual label among texts of about its length, by a small decision tree."""
        from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

        lengths = lengths_of(self._copies.texts)[:, None]
        kind = DecisionTreeRegressor if self._amounts else DecisionTreeClassifier
        tree = kind(max_leaf_nodes=_LENGTH_BANDS, min_samples_leaf=_FEWEST_IN_A_BAND, random_state=0)
        tree.fit(lengths[self._texts], self._labels)
        return np.asarray(tree.predict(lengths[self._copies.text_of[rows]]))
