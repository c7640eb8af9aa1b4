"""Every pair of texts whose normalised Indel similarity reaches a threshold."""

from collections.abc import Iterator, Sequence

import numpy as np
from rapidfuzz.distance import Indel

from humourkit.arrays import Ints, Texts, lengths_of, text_array
from humourkit.errors import InputError
from humourkit.text._search.join import SLACK, Allowance, Join, Pairs
from humourkit.text._search.subsequences import common_subsequences


def similarity(a: str, b: str) -> float:
    """Twice the longest common subsequence of two normalised texts, over their combined length."""
    return Indel.normalized_similarity(a, b)


def check_threshold(threshold: float) -> None:
    if not 0 < threshold <= 1:
        raise InputError(f"A threshold must be above 0 and at most 1, such as 0.8. Got {threshold:g}.")


def by_length(texts: Sequence[str]) -> tuple[Texts, Ints, Ints]:
    """The texts that are not empty, shortest first, with their lengths and their former places."""
    lengths = lengths_of(texts)
    order = np.argsort(lengths, kind="stable").astype(np.int32)
    order = order[lengths[order] > 0]
    return text_array(texts)[order], lengths[order], order


def similar_pairs(
    texts: Sequence[str], threshold: float, below: float = np.inf, most: float = np.inf
) -> Pairs:
    """All similar pairs among normalised texts, with `left < right`. Empty texts match nothing.

    Pairs that reach `below` are left out, for a caller who has them already. With more than `most`
    pairs, those included, it raises TooManyPairsError.
    """
    check_threshold(threshold)
    ordered, lengths, places = by_length(texts)
    # Each text meets the longer ones, because the shorter of a pair has the fewer characters to spare.
    last = np.searchsorted(lengths, lengths / _length_ratio(threshold), "right")
    span = lengths.astype(float)
    join = Join(
        ordered, ordered, np.arange(1, len(ordered) + 1), last, span, span, threshold, Allowance(most)
    )
    found = _scored(join, places, places, below)
    return Pairs.in_order(Pairs(np.minimum(a, b), np.maximum(a, b), score) for a, b, score in found)


def similar_between(
    left: Sequence[str], right: Sequence[str], threshold: float, below: float = np.inf, most: float = np.inf
) -> Pairs:
    """All similar pairs with one normalised text from each side."""
    check_threshold(threshold)
    if len(left) > 8 * len(right):  # The filters work on hundreds of targets at once.
        return similar_between(right, left, threshold, below, most).swapped().ordered()
    probes, probe_lengths, probe_places = by_length(left)
    targets, target_lengths, target_places = by_length(right)
    first = np.searchsorted(target_lengths, probe_lengths * _length_ratio(threshold))
    last = np.searchsorted(target_lengths, probe_lengths / _length_ratio(threshold), "right")
    spans = probe_lengths.astype(float), target_lengths.astype(float)
    join = Join(probes, targets, first, last, *spans, threshold, Allowance(most))
    return Pairs.in_order(_scored(join, probe_places, target_places, below))


def _length_ratio(threshold: float) -> float:
    """The shortest that a text can be, relative to another, and still be similar to it."""
    return threshold / (2 - threshold) * (1 - 10 * SLACK)


def _scored(join: Join, probe_places: Ints, target_places: Ints, below: float) -> Iterator[Pairs]:
    found = (
        Pairs(probe_places[i], target_places[j], 2 * shared / (join.probe_span[i] + join.target_span[j]))
        for i, j, shared in common_subsequences(join)
    )
    return (pairs.where(pairs.score < below - SLACK) for pairs in found)
