"""The part of the laughter formula of 《相声的有限元》 that can be read off a script: Σ y·G.

The full formula multiplies this by a coefficient k, which needs an audience and is not known in full.
"""

from humourkit.measures.formula.laughter import GagTime, LaughterTime, UnitTime, Variation, laughter_time
from humourkit.measures.formula.values import FormulaScorer, book_scorer, reconstruction_scorer, scorer_for

__all__ = [
    "FormulaScorer",
    "GagTime",
    "LaughterTime",
    "UnitTime",
    "Variation",
    "book_scorer",
    "laughter_time",
    "reconstruction_scorer",
    "scorer_for",
]
