"""Computations that make sense for funniness alone."""

from numpy.typing import ArrayLike

from humourkit.corpora import Corpus, Funniness
from humourkit.errors import InputError
from humourkit.guards import funniness_grades
from humourkit.stats import spearman


def correlate_with_funniness(corpus: Corpus[Funniness], scores: ArrayLike) -> float | None:
    """Spearman's rho between one score for each row and its grade, over the rows that have both."""
    grades = funniness_grades(corpus)
    try:
        return spearman(scores, grades)
    except (ValueError, IndexError):
        raise InputError(f"Give one number for each of the {len(corpus):,} rows of {corpus.name}.") from None
