"""The one door through which labels reach a funniness computation."""

import numpy as np
from numpy.typing import NDArray

from humourkit.corpora import Corpus, Funniness
from humourkit.corpora.files import as_number
from humourkit.errors import InputError


def funniness_grades(corpus: Corpus[Funniness]) -> NDArray[np.float64]:
    """Return each row's grade, or NaN where it has none. Any other kind of label raises LabelKindError."""
    grades = {label: as_number(label) for label in set(corpus.require(Funniness).labels) if label is not None}
    if words := sorted(label for label, grade in grades.items() if grade is None):
        raise InputError(f"The grades of {corpus.name} must be numbers, but one is {words[0]!r}.")
    return np.array([None if label is None else grades[label] for label in corpus.labels], float)
