"""Normalising, and exact similarity and containment search over normalised text."""

from humourkit.text.containment import contained_pairs
from humourkit.text.normalising import is_cjk, normalise, normalise_all, normaliser_name
from humourkit.text.pairs import Pairs
from humourkit.text.quoting import Found, excerpts_in, quoted_in
from humourkit.text.similar import check_threshold, similar_between, similar_pairs, similarity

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
