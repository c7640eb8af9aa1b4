"""PPI++ against its authors' package, against exact figures, and in a few of the benchmark's simulations."""

import numpy as np
import pytest
from ppi_py import ppi_mean_ci, ppi_mean_pointestimate

from benchmarks.estimates import CASES, LEAST_COVERAGE, WIDEST, guessed, summary
from humourkit.stats import exact_interval
from humourkit.stats.corrected import Sampled, corrected_difference, corrected_share
from humourkit.stats.effects import effects

ROWS, LABELS = 6000, 600


def evenly(rows=ROWS, labels=LABELS):
    return Sampled(np.arange(rows), np.arange(labels), np.ones(labels))


def corpus(labeller, seed=0):
    random = np.random.default_rng(seed)
    truth = random.random(ROWS) < 0.3
    if labeller == "timid":  # The best λ would be 5.
        return truth.astype(float), 0.3 + 0.2 * truth
    return truth.astype(float), guessed(labeller, truth, 0.3, random.normal(size=ROWS))


@pytest.mark.parametrize("labeller", ["good", "biased", "useless", "backwards", "timid"])
def test_it_agrees_with_ppi_python(labeller):
    truth, guess = corpus(labeller)
    found, given = (
        corrected_share(truth[:LABELS], guess, evenly()),
        (truth[:LABELS], *np.split(guess, [LABELS])),
    )
    # Their λ weighs the unlabelled rows alone, and ours all rows.
    same = ppi_mean_pointestimate(*given, lam=found.reliance * (1 - LABELS / ROWS))
    assert found.estimate.value == pytest.approx(same.item(), abs=1e-12)
    theirs = np.ravel([ppi_mean_pointestimate(*given), *ppi_mean_ci(*given, alpha=0.05)])
    ours = found.estimate.value, found.estimate.low, found.estimate.high
    assert ours == pytest.approx(theirs, abs=0.04 * (theirs[2] - theirs[1]))


def test_it_agrees_with_ppi_python_under_unequal_chances():
    (truth, guess), random = corpus("good"), np.random.default_rng(1)
    chances = 0.04 + 0.1 * guess
    rows = np.flatnonzero(random.random(ROWS) < chances)
    found = corrected_share(truth[rows], guess, Sampled(np.arange(ROWS), rows, chances[rows]))
    theirs = ppi_mean_pointestimate(truth[rows], guess[rows], guess, lam=found.reliance, w=1 / chances[rows])
    assert found.estimate.value == pytest.approx(theirs.item(), abs=1e-12)
    assert found.people_only.low < truth.mean() < found.people_only.high < truth[rows].mean()


@pytest.mark.parametrize("hits", [0, 1, 5, 60, 300])
def test_with_no_model_it_is_the_exact_interval_or_a_little_narrower(hits):
    found = corrected_share(np.arange(300) < hits, np.full(ROWS, np.nan), evenly(labels=300))
    low, high = exact_interval(hits, 300)
    assert found.estimate == found.people_only and found.worth() == 300
    slack = (high - low) * (0.005 if hits in (0, 300) else 0.08)
    assert (found.estimate.low, found.estimate.high) == pytest.approx((low, high), abs=slack)


def test_copies_of_a_row_change_nothing():
    truth, guess = corpus("good")
    rows = np.r_[np.arange(ROWS), [0] * 500, [ROWS - 1] * 2000]
    labelled = np.flatnonzero(rows < LABELS)
    copied = corrected_share(
        truth[rows][labelled], guess[rows], Sampled(rows, labelled, np.ones(len(labelled)))
    )
    plain = corrected_share(truth[:LABELS], guess, evenly())
    assert vars(copied.estimate) == pytest.approx(vars(plain.estimate))


def test_the_labels_that_it_asks_for_give_the_wanted_width():
    truth, guess = corpus("good")
    first = corrected_share(truth[:300], guess, evenly(labels=300))
    total = 300 + first.more_for(0.04)
    then = corrected_share(truth[:total], guess, evenly(labels=total)).estimate
    assert total > 600 and then.high - then.low == pytest.approx(0.04, rel=0.08)
    assert (first.more_for(0.5), first.more_for(0.01)) == (0, None)
    alone = corrected_share(truth[: first.worth()], guess, evenly(labels=first.worth())).people_only
    assert alone.high - alone.low == pytest.approx(first.estimate.high - first.estimate.low, rel=0.05)


def test_with_every_row_labelled_a_difference_is_the_studys_whatever_the_model_says():
    random = np.random.default_rng(0)
    strata = random.integers(3, size=900)
    side = (random.integers(3, size=900) + (random.random(900) < 0.2 * strata)) % 3
    truth, grades = np.column_stack([side == 0, side == 1]), random.normal(size=900) + strata + (side == 0)
    guess = truth * 0.5 + random.random((900, 2)) / 2
    found = corrected_difference(truth, guess, grades, strata, evenly(900, 900)).estimate
    used = side < 2
    (study,) = effects(truth[used, :1], grades[used], strata[used], np.flatnonzero(used), 2000, 0)
    assert found.value == pytest.approx(study.value, abs=1e-6)
    assert (found.low, found.high) == pytest.approx((study.low, study.high), abs=0.04)


def test_a_difference_needs_twenty_families_on_each_side_of_peoples_labels():
    truth = np.column_stack([np.arange(ROWS) >= 19, np.arange(ROWS) < 19])
    found = corrected_difference(truth[:LABELS], truth, np.arange(ROWS) % 3.0, np.zeros(ROWS, int), evenly())
    assert found.estimate.low is None and "under 20" in found.estimate.why_not
    assert (found.worth(), found.more_for(1)) == (None, None)


@pytest.mark.parametrize(
    "name", ["Biased labeller", "Useless labeller", "Share of 2%, perfect", "By uncertainty, families"]
)
def test_the_intervals_cover_and_are_never_much_wider_than_peoples_own(name):
    for _, covers, _, width in filter(None, summary(CASES[name], 100)):
        # A hundred trials leave the figure uncertain by two points either way.
        assert covers >= LEAST_COVERAGE - 0.02 and width <= WIDEST
