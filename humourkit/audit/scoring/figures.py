"""Every predictor's scores on one set of rows, and whether the leaked rows flatter the model."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import field
from enum import StrEnum

import numpy as np

from humourkit.arrays import Ints, Mask, numbered
from humourkit.audit.scoring.guesses import RowGuesses
from humourkit.results import result
from humourkit.stats import Interval, quantile_bins
from humourkit.stats.intervals import UNDEFINED
from humourkit.stats.metrics import PairedTest, ScoredRows, label_for_label

BASELINES = ("majority", "length", "copy")
_ENOUGH_FAMILIES, _MOST_BANDS = 10, 40


@result
class Score:
    """One predictor's figures, each with its 95% interval. `low` and `high` are those of the accuracy.

    A figure that is undefined, or not for these labels, is None. `figures` has the others as intervals.
    """

    figures: dict[str, Interval] = field(repr=False, default_factory=dict)
    accuracy: float | None = None
    low: float | None = None
    high: float | None = None
    macro_f1: float | None = None
    macro_f1_low: float | None = None
    macro_f1_high: float | None = None
    rho: float | None = None
    rho_low: float | None = None
    rho_high: float | None = None
    rmse: float | None = None
    rmse_low: float | None = None
    rmse_high: float | None = None

    @staticmethod
    def of(figures: dict[str, Interval]) -> "Score":
        """Return the score that has these figures, by their names."""
        flat: dict[str, float | None] = {}
        for name, found in figures.items():
            prefix = "" if name == "accuracy" else f"{name}_"
            flat |= {name: found.value, f"{prefix}low": found.low, f"{prefix}high": found.high}
        return Score(figures, **flat)


@result
class SubsetScores:
    """The scores on all, leaked or clean rows. `against_rival` has a paired test for each figure."""

    rows: int
    families: int
    model: Score
    baselines: dict[str, Score]
    rival: Score | None
    against_rival: dict[str, PairedTest] | None


@result
class ClassRecall:
    """How many leaked and clean rows have a label, and the share of each that the model got right."""

    label: str
    leaked_rows: int
    leaked: float | None
    clean_rows: int
    clean: float | None


class LeakVerdict(StrEnum):
    """What the leaked rows do to the model's score, once their mix of labels is allowed for."""

    INFLATED = "inflated"
    DEFLATED = "deflated"
    LABEL_MIX = "label-mix"
    NOT_SHOWN = "not-shown"
    TOO_FEW = "too-few"
    NO_LEAKS = "no-leaks"
    ALL_LEAKED = "all-leaked"


def scores_on(
    among: Mask, guessed: Sequence[RowGuesses], families: Ints, resamples: int, seed: int
) -> SubsetScores:
    """Return every predictor's scores on the rows where `among` holds."""
    figures: dict[str, dict[str, Interval]] = defaultdict(dict)
    tests: dict[str, PairedTest] = {}
    rival = "rival" in guessed[0].by
    for guesses in guessed if among.any() else ():
        rows, truth = ScoredRows(families[among], resamples, seed), guesses.truth[among]
        by = {name: each[among] for name, each in guesses.by.items()}
        if guesses.amounts:
            rhos = dict(zip(by, rows.rhos(truth, list(by.values())), strict=True))
            for name, each in by.items():
                rmse = rows.rmse(each - truth, np.abs(guesses.by[name] - guesses.truth).max())
                figures[name] |= {"rho": rhos[name].interval(), "rmse": rmse.interval()}
            if rival:
                tests["rho"] = (rhos["model"] - rhos["rival"]).against_zero()
                tests["rmse"] = rows.rmse_difference(by["model"] - truth, by["rival"] - truth)
        else:
            hits = {name: (each == truth).astype(float) for name, each in by.items()}
            f1s = {name: rows.macro_f1(truth.astype(int), each.astype(int)) for name, each in by.items()}
            for name in by:
                figures[name] |= {"accuracy": rows.rate(hits[name]), "macro_f1": f1s[name].interval()}
            if rival:
                tests["accuracy"] = rows.rate_difference(hits["model"], hits["rival"])
                tests["macro_f1"] = (f1s["model"] - f1s["rival"]).against_zero()
    return SubsetScores(
        rows=int(among.sum()),
        families=len(np.unique(families[among])),
        model=Score.of(figures["model"]),
        baselines={name: Score.of(figures[name]) for name in BASELINES},
        rival=Score.of(figures["rival"]) if rival else None,
        against_rival=tests if rival else None,
    )


def recalls_of(leaked: Mask, guesses: RowGuesses, classes: Sequence[str]) -> Iterator[ClassRecall]:
    """Yield the model's recall on each side for each class that a scored row has."""
    right = guesses.by["model"] == guesses.truth
    for code in np.unique(guesses.truth):
        sides = (right[side & (guesses.truth == code)] for side in (leaked, ~leaked))
        on_leaked, on_clean = ((len(hits), float(hits.mean()) if len(hits) else None) for hits in sides)
        yield ClassRecall(classes[int(code)], *on_leaked, *on_clean)


def advantage_of(leaked: Mask, guesses: RowGuesses, families: Ints, resamples: int, seed: int) -> Interval:
    """Return how much better the model does on leaked rows than on clean ones with the same label.

    That is in recall for classes, and in absolute error for grades.
    """
    if leaked.all() or not leaked.any():
        return UNDEFINED
    truth, guess, sides = guesses.truth, guesses.by["model"], leaked.astype(int)
    labels, losses = numbered(truth), np.abs(guess - truth) if guesses.amounts else (guess != truth) * 1.0
    fewest = min(len(np.unique(families[side])) for side in (leaked, ~leaked))
    bands = int(np.clip(fewest // _ENOUGH_FAMILIES, 2, _MOST_BANDS))
    if guesses.amounts and labels.max() >= max(bands, _ENOUGH_FAMILIES):
        # Mean grades seldom tie, so they are compared in narrow bands, within the range that both sides have.
        rarer = leaked if leaked.mean() < 0.5 else ~leaked
        labels = np.searchsorted(quantile_bins(truth[rarer], bands)[1], truth)
        sides[(truth < truth[rarer].min()) | (truth > truth[rarer].max())] = -1
    return label_for_label(losses, labels, sides, families, resamples, seed)


def verdict_on(leaked: SubsetScores, clean: SubsetScores, advantage: Interval) -> LeakVerdict:
    """Return what the scores on the two sides and the model's `advantage` on the leaked one show."""
    if not (leaked.rows and clean.rows):
        return LeakVerdict.ALL_LEAKED if leaked.rows else LeakVerdict.NO_LEAKS
    if advantage.low is not None and advantage.low > 0:
        return LeakVerdict.INFLATED
    gap, guessed = (
        _lead(leaked.model, clean.model),
        _lead(*(s.baselines["majority"] for s in (leaked, clean))),
    )
    if gap > 0 and guessed >= gap / 2 >= (advantage.value or 0) and leaked.families >= _ENOUGH_FAMILIES:
        return LeakVerdict.LABEL_MIX
    if advantage.high is not None and advantage.high < 0:
        return LeakVerdict.DEFLATED
    few = advantage.low is None or min(leaked.families, clean.families) < _ENOUGH_FAMILIES
    return LeakVerdict.TOO_FEW if few else LeakVerdict.NOT_SHOWN


def _lead(a: Score, b: Score) -> float:
    """How much better one score is than another: in RMSE for grades, and otherwise in accuracy."""
    if a.rmse is not None and b.rmse is not None:
        return b.rmse - a.rmse
    return (a.accuracy or 0) - (b.accuracy or 0)
