"""How well a yes-or-no decision, and the score behind it, find the items that are truly positive."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import coo_array

from humourkit.arrays import Floats, Ints, Mask
from humourkit.stats.intervals import (
    UNDEFINED,
    Interval,
    counted_once,
    interval_of,
    rate_interval,
    resampled_sums,
    worst_weights,
)


@dataclass(frozen=True)
class Detection:
    """How well a decision finds the positives: how many rows are on each side, and its rates."""

    positives: int
    negatives: int
    recall: Interval
    false_positive_rate: Interval
    precision: Interval
    lift: Interval
    """Recall over the false-positive rate. Chance is 1, and with no false positive it is infinite."""


def detection(truth: Mask, flagged: Mask, groups: Ints, resamples: int, seed: int) -> Detection:
    """How well `flagged` finds `truth`. In each rate, the rows of a group count as one."""
    recall, false_alarms, precision = (
        rate_interval(hit[among], groups[among])
        for hit, among in ((flagged, truth), (flagged, ~truth), (truth, flagged))
    )
    lift = _lift(truth, flagged, groups, resamples, seed)
    return Detection(int(truth.sum()), int((~truth).sum()), recall, false_alarms, precision, lift)


def _lift(truth: Mask, flagged: Mask, groups: Ints, resamples: int, seed: int) -> Interval:
    if truth.all() or not truth.any() or not flagged.any():
        return UNDEFINED
    yes, no = counted_once(groups, truth), counted_once(groups, ~truth)
    cells = np.column_stack([yes * flagged, yes, no * flagged, no])
    sums = np.vstack(list(resampled_sums(cells, groups, resamples, seed)))
    (hits, positives, false, negatives), (positive, negative) = sums[1:].T, worst_weights(resamples, seed)
    scale = (negatives + negative) / (positives + positive)
    with np.errstate(divide="ignore"):
        value = (sums[0, 0] / sums[0, 1]) / (sums[0, 2] / sums[0, 3])
        return interval_of(value, scale * hits / (false + negative), scale * (hits + positive) / false)


def area_under_curve(truth: Mask, scores: Floats, groups: Ints, resamples: int, seed: int) -> Interval:
    """The chance that a positive item outscores a negative one, with a tie counting half."""
    if truth.all() or not truth.any():
        return UNDEFINED
    levels, level = np.unique(scores, return_inverse=True)
    places = np.arange(len(truth)), level + len(levels) * truth
    cells = coo_array((_weights(truth, groups), places), (len(truth), 2 * len(levels)))
    blocks = []
    for sums in resampled_sums(cells, groups, resamples, seed):
        no, yes = np.hsplit(sums, 2)
        blocks.append([(yes * (no.cumsum(axis=1) - no / 2)).sum(axis=1), yes.sum(axis=1), no.sum(axis=1)])
    wins, positives, negatives = np.hstack(blocks)
    pairs, (positive, negative) = positives * negatives, worst_weights(resamples, seed)
    # Every pair that the one more positive or negative is in is lost, or is won.
    more_pairs = (positives[1:] + positive) * (negatives[1:] + negative)
    value = round(wins[0] / pairs[0], 12)
    return interval_of(value, wins[1:] / more_pairs, 1 - (pairs - wins)[1:].clip(min=0) / more_pairs)


def _weights(truth: Mask, groups: Ints | None) -> Floats:
    """A group counts once on each side."""
    if groups is None:
        return np.ones(len(truth))
    return counted_once(groups, truth) + counted_once(groups, ~truth)


def operating_points(
    truth: Mask, scores: Floats, groups: Ints | None = None
) -> tuple[Floats, Floats, Floats]:
    """For each distinct score, from the highest: it, and the recall and false-positive rate from it up."""
    (negated, at), weights = np.unique(-scores, return_inverse=True), _weights(truth, groups)
    hits, false = (np.bincount(at, weights * side).cumsum() for side in (truth, ~truth))
    return -negated, hits / hits[-1], false / false[-1]


def best_threshold(
    truth: Mask, scores: Floats, recall: float | None = None, groups: Ints | None = None
) -> float | None:
    """The highest threshold that reaches `recall`, or else the one with most recall less false positives.

    It lies midway to the next score down. None if it would flag everything, or do no better than chance.
    """
    levels, hits, false = operating_points(truth, scores, groups)
    gain = (hits - false).round(12)
    at = int(np.argmax(gain if recall is None else hits.round(12) >= recall))
    if at + 1 == len(levels) or (recall is None and gain[at] <= 0):
        return None
    return float((levels[at] + levels[at + 1]) / 2)
