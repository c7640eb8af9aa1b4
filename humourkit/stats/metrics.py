"""A benchmark's usual metrics, with intervals and paired tests that resample families.

Here every row counts in a figure, so that it is the one that any other scorer gives. Only the intervals
go by family: its rows rise and fall together, and the one more family is as large as a typical row's.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy.sparse import coo_array

from humourkit.arrays import Floats, Ints, numbered
from humourkit.stats.correlation import Target, Ties
from humourkit.stats.intervals import (
    UNDEFINED,
    Estimate,
    Interval,
    binomial_p,
    exact_interval,
    interval_of,
    resampled_sums,
    resampled_weights,
    too_few,
    worst_weights,
)

FEWEST_OF_A_CLASS = 5
# A label counts in full from this many families. Below that, it would add more noise than evidence.
_FULL_WEIGHT = 10


@dataclass(frozen=True)
class PairedTest:
    """One model's figure less another's on the same rows, and the two-sided p that they are equal."""

    difference: Interval
    p: float | None


@dataclass(frozen=True)
class Resampled:
    """A figure, and what it is in each resample with the family that lowers it most, and that raises it."""

    value: float
    lows: Floats
    highs: Floats
    why_not: str | None = None

    def interval(self) -> Interval:
        """Return the figure with its interval, unless `why_not` withholds that."""
        found = interval_of(self.value, self.lows, self.highs)
        return (
            Interval(found.value, None, None, self.why_not) if self.why_not and found != UNDEFINED else found
        )

    def __sub__(self, other: "Resampled") -> "Resampled":
        ends = self.lows - other.highs, self.highs - other.lows
        return Resampled(self.value - other.value, *ends, self.why_not or other.why_not)

    def against_zero(self) -> PairedTest:
        """Return the test that goes with the interval: p is 0.05 or less just when that excludes 0."""
        found = self.interval()
        beyond = min(np.sum(self.lows <= 0), np.sum(self.highs >= 0))
        p = min(1.0, 2 * (int(beyond) + 1) / (len(self.lows) + 1))
        return PairedTest(found, None if found.low is None else p)


class ScoredRows:
    """Some rows, given by the family of each, on which every model meets the same resamples."""

    def __init__(self, groups: Ints, resamples: int, seed: int) -> None:
        self._group, self._resampling = numbered(groups), (resamples, seed)
        self._sizes = np.bincount(self._group)
        self._typical = float(self._sizes @ self._sizes / len(groups))
        self._worst = worst_weights(resamples, seed)[0] * self._typical
        self.families = len(self._sizes)

    def _sums(self, tallies: object) -> Floats:
        return np.vstack(list(resampled_sums(tallies, self._group, *self._resampling)))

    def rate(self, hits: Floats) -> Interval:
        """The mean of ones and zeros. The interval is Clopper and Pearson's, on Kish's effective rows."""
        rate, rows = float(hits.mean()), len(hits) / self._typical
        return Interval(rate, *exact_interval(rate * rows, rows))  # type: ignore[arg-type]

    def mean(self, values: Floats, least: float, most: float) -> Resampled:
        """The mean of `values`, of which one more could be anything from `least` to `most`."""
        totals, rows = self._sums(np.column_stack([values, np.ones(len(values))])).T
        lows, highs = ((totals[1:] + self._worst * end) / (rows[1:] + self._worst) for end in (least, most))
        return Resampled(float(values.mean()), lows, highs)

    def rate_difference(self, hits: Floats, others: Floats) -> PairedTest:
        """Compare two models' hits by a sign test over families. With no copies, that is McNemar's."""
        lead, p = np.bincount(self._group, hits - others), 1.0
        if decided := np.abs(lead).sum():
            wins, trials = lead.clip(min=0).sum() / decided, decided**2 / (lead @ lead)
            p = binomial_p(Estimate(wins, 0, 1, trials), 0.5)
        return PairedTest(self.mean(hits - others, -1, 1).interval(), p)

    def rmse(self, errors: Floats, largest: float) -> Resampled:
        """The root mean square of `errors`, of which one more could be as much as `largest`."""
        squares = self.mean(errors**2, 0, largest**2)
        return Resampled(squares.value**0.5, squares.lows**0.5, squares.highs**0.5, too_few(self._group))

    def rmse_difference(self, errors: Floats, others: Floats) -> PairedTest:
        """Compare two models' errors. One more row could favour either as much as any row does."""
        # The difference of two roots is that of their squares over their sum.
        gaps = (errors**2 - others**2) / (np.mean(errors**2) ** 0.5 + np.mean(others**2) ** 0.5 or 1)
        widest = np.abs(gaps).max()
        return replace(self.mean(gaps, -widest, widest), why_not=too_few(self._group)).against_zero()

    def macro_f1(self, truth: Ints, guesses: Ints) -> Resampled:
        """The mean F1 of the classes that are true or guessed of any row. A guess of -1 is of no class."""
        classes, rows = np.union1d(truth, guesses[guesses >= 0]), np.arange(len(truth))
        true, guessed, count = (
            np.searchsorted(classes, truth),
            np.searchsorted(classes, guesses),
            len(classes),
        )
        right, made = truth == guesses, guesses >= 0
        places = np.r_[rows[right], rows, rows[made]], np.r_[true[right], true + count, guessed[made] + count]
        sums = self._sums(coo_array((np.ones(len(places[0])), places), (len(truth), 2 * count)))
        # A class's F1 is twice its hits over its mentions, as truth or as guess.
        (hits, mentions), worst = np.hsplit(sums, 2), np.r_[0, self._worst][:, None]
        scores = 2 * hits / mentions
        # One more miss lowers two classes, and one more hit raises one.
        falls = np.sort(scores - 2 * hits / (mentions + worst), axis=1)[:, -2:].sum(axis=1)
        rises = (2 * (hits + worst) / (mentions + 2 * worst) - scores).max(axis=1)
        means = scores.mean(axis=1)
        rarest = min(len(np.unique(self._group[(truth == each) | (guesses == each)])) for each in classes)
        why_not = f"a class has under {FEWEST_OF_A_CLASS} joke families" * (rarest < FEWEST_OF_A_CLASS)
        return Resampled(means[0], (means - falls / count)[1:], (means + rises / count)[1:], why_not or None)

    def rhos(self, truth: Floats, guesses: Sequence[Floats]) -> list[Resampled]:
        """Spearman's rho between the truth and each set of guesses. NaN where either never varies."""
        target, ties, done, blocks = Target(truth), Ties(guesses), 0, []
        values = target.ranked(np.ones((1, len(truth)))).rho(ties)[:, 0, 0]
        for shares in resampled_weights(self._group, *self._resampling):
            worst, done = self._worst[done : done + len(shares)], done + len(shares)
            blocks.append(target.ranked(shares * self._sizes[self._group]).rho(ties, worst)[:, 1:])
        ends = np.concatenate(blocks, axis=2)
        return [Resampled(value, *own) for value, own in zip(values, ends, strict=True)]


def label_for_label(
    losses: Floats, labels: Ints, sides: Ints, groups: Ints, resamples: int, seed: int
) -> Interval:
    """How much lower the loss is on side 1 than on side 0, among rows of one label, averaged over labels.

    No mix of labels can make such a gap. Nor can a leaning towards one side's commonest label, since
    that label never weighs more than the next. It is undefined unless both sides have two labels.
    The labels' intervals are added as independent errors are, each end by itself.
    """
    shared = np.intersect1d(labels[sides == 0], labels[sides == 1])
    if len(shared) < 2:
        return UNDEFINED
    hit_or_miss, means, sizes = np.isin(losses, (0, 1)).all(), [], []
    for label in shared:
        for side in (0, 1):
            among = (labels == label) & (sides == side)
            rows, own = ScoredRows(groups[among], resamples, seed), losses[among]
            mean = (
                rows.rate(own) if hit_or_miss else rows.mean(own, 0, losses[labels == label].max()).interval()
            )
            means.append((mean.value, mean.low, mean.high))
            sizes.append(rows.families)
    families = np.reshape(sizes, (-1, 2)).min(axis=1)
    weights = families.clip(max=min(_FULL_WEIGHT, np.sort(families)[-2]))
    values, lows, highs = np.array(means, float).reshape(-1, 2, 3).T * weights / weights.sum()
    gap, down, up = float(np.sum(values[0] - values[1])), values - lows, highs - values
    if np.isnan(lows).any():
        return Interval(gap, None, None, mean.why_not)
    return Interval(
        gap, gap - float(np.linalg.norm([down[0], up[1]])), gap + float(np.linalg.norm([up[0], down[1]]))
    )
