"""Normalising text, exact search over normalised text, and what two similar texts differ in."""

from humourkit.text.changes import Change, Marked, differences
from humourkit.text.finder import Finder
from humourkit.text.normalisation import (
    is_cjk,
    letters_of,
    normalise,
    normalise_all,
    normaliser_name,
    simplified,
)
from humourkit.text.pairs import SLACK, Pairs, TooManyPairsError
from humourkit.text.punchlines import template_pairs
from humourkit.text.searches import (
    Found,
    check_threshold,
    contained_pairs,
    excerpts_in,
    quoted_in,
    similar_between,
    similar_pairs,
    similarity,
)
from humourkit.text.templates import Templates

__all__ = [
    "SLACK",
    "Change",
    "Finder",
    "Found",
    "Marked",
    "Pairs",
    "Templates",
    "TooManyPairsError",
    "check_threshold",
    "contained_pairs",
    "differences",
    "excerpts_in",
    "is_cjk",
    "letters_of",
    "normalise",
    "normalise_all",
    "normaliser_name",
    "quoted_in",
    "similar_between",
    "similar_pairs",
    "similarity",
    "simplified",
    "template_pairs",
]
