"""How well a yes-or-no decision, and the score behind it, find the items that are truly positive."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import coo_array

from humourkit.stats.proportions import exact_interval
from humourkit.stats.resampling import Floats, Interval, percentile_interval, resampled_sums, unless_fixed

Flags = NDArray[np.bool_]


@dataclass(frozen=True)
class Detection:
    positives: int
    negatives: int
    recall: Interval
    false_positive_rate: Interval
    precision: Interval
    lift: Interval
    """Recall over the false-positive rate. Chance is 1, and with no false positive it is infinite."""


def detection(
    truth: Flags, flagged: Flags, groups: NDArray[np.int64], resamples: int, seed: int
) -> Detection:
    recall, false_alarms = _rate(flagged, truth, groups), _rate(flagged, ~truth, groups)
    cells = np.column_stack([flagged & truth, truth, flagged & ~truth, ~truth]).astype(float)
    if recall.value and recall.value < 1 and false_alarms.value:
        sums = np.vstack(list(resampled_sums(cells, groups, resamples, seed)))
        hits, positives, false, negatives = sums[1:].T
        with np.errstate(invalid="ignore", divide="ignore"):
            lift = percentile_interval(
                recall.value / false_alarms.value, hits * negatives / positives / false
            )
    else:
        # No hit, no miss or no false alarm stays so in every resample, which would pass for certainty.
        ends = zip(
            (recall.value, recall.low, recall.high),
            (false_alarms.value, false_alarms.high, false_alarms.low),
            strict=True,
        )
        ratios = [
            None if a is None or b is None else a / b if b else math.inf if a else None for a, b in ends
        ]
        lift = Interval(None, None, None) if ratios[0] is None else Interval(*ratios)
    precision = _rate(truth, flagged, groups)
    return Detection(int(truth.sum()), int((~truth).sum()), recall, false_alarms, precision, lift)


def _rate(hit: Flags, among: Flags, groups: NDArray[np.int64]) -> Interval:
    """An exact interval, in which a group counts as one trial."""
    if not among.any():
        return Interval(None, None, None)
    rate, trials = float(hit[among].mean()), len(np.unique(groups[among]))
    return Interval(rate, *exact_interval(rate * trials, trials))


def area_under_curve(
    truth: Flags, scores: Floats, groups: NDArray[np.int64], resamples: int, seed: int
) -> Interval:
    """The chance that a positive item outscores a negative one, with a tie counting half."""
    levels, level = np.unique(scores, return_inverse=True)
    rows, areas = np.arange(len(truth)), []
    cells = coo_array((np.ones(len(rows)), (rows, level + len(levels) * truth)), (len(rows), 2 * len(levels)))
    for sums in resampled_sums(cells, groups, resamples, seed):
        no, yes = np.hsplit(sums, 2)
        with np.errstate(invalid="ignore"):
            areas.append((yes * (no.cumsum(axis=1) - no / 2)).sum(axis=1) / yes.sum(axis=1) / no.sum(axis=1))
    return unless_fixed(percentile_interval(areas[0][0], np.concatenate(areas[1:])))


def operating_points(truth: Flags, scores: Floats) -> tuple[Floats, Floats, Floats]:
    """For each distinct score, from the highest: it, and the recall and false-positive rate from it up."""
    negated, at = np.unique(-scores, return_inverse=True)
    hits, false = (np.bincount(at, side).cumsum() / side.sum() for side in (truth, ~truth))
    return -negated, hits, false


def best_threshold(truth: Flags, scores: Floats, recall: float | None = None) -> float | None:
    """The highest threshold that reaches `recall`, or else the one with most recall less false positives.

    It lies midway to the next score down. None if it would flag everything, or do no better than chance.
    """
    levels, hits, false = operating_points(truth, scores)
    at = int(np.argmax(hits - false if recall is None else hits >= recall))
    if at + 1 == len(levels) or (recall is None and hits[at] <= false[at]):
        return None
    return float((levels[at] + levels[at + 1]) / 2)
