"""Normalising, and exact similarity and containment search over normalised text."""

from humourkit.text._search.join import Pairs
from humourkit.text.containment import contained_pairs
from humourkit.text.normalisation import is_cjk, normalise, normalise_all, normaliser_name
from humourkit.text.quotations import Found, excerpts_in, quoted_in
from humourkit.text.similarity import check_threshold, similar_between, similar_pairs, similarity

__all__ = [
    "Found",
    "Pairs",
    "check_threshold",
    "contained_pairs",
    "excerpts_in",
    "is_cjk",
    "normalise",
    "normalise_all",
    "normaliser_name",
    "quoted_in",
    "similar_between",
    "similar_pairs",
    "similarity",
]
