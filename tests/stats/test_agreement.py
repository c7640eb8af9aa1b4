import krippendorff
import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from sklearn import metrics
from statsmodels.stats import inter_rater

from humourkit.stats import (
    agreement_among,
    area_under_curve,
    best_threshold,
    detection,
    resampled_weights,
)
from humourkit.stats.intervals import worst_weights

codings = arrays(np.intp, st.tuples(st.integers(2, 30), st.integers(2, 5)), elements=st.integers(0, 3))
scored = st.lists(st.tuples(st.booleans(), st.integers(0, 6)), min_size=2, max_size=40)


@given(codings)
def test_coefficients_match_other_libraries(coding):
    assume(len(np.unique(coding)) > 1)
    (found,) = agreement_among([coding], range(len(coding)), 5, 0)
    assert found.fleiss_kappa.value == pytest.approx(
        inter_rater.fleiss_kappa(inter_rater.aggregate_raters(coding)[0])
    )
    assert found.krippendorff_alpha.value == pytest.approx(
        krippendorff.alpha(coding.T, level_of_measurement="nominal")
    )
    assert found.unanimous.value == pytest.approx(np.mean([len(set(row)) == 1 for row in coding]))
    if coding.shape[1] == 2:
        assert found.cohen_kappa.value == pytest.approx(metrics.cohen_kappa_score(*coding.T))


def test_chance_is_what_independent_raters_reach():
    random = np.random.default_rng(0)
    coding = np.column_stack(
        [random.choice(3, 40_000, p=p) for p in ([0.7, 0.2, 0.1], [0.3, 0.3, 0.4], [0.5, 0.5, 0])]
    )
    (found,) = agreement_among([coding], range(len(coding)), 2, 0)
    assert found.unanimous_chance == pytest.approx(0.135, abs=0.005)
    assert found.unanimous.value == pytest.approx(found.unanimous_chance, abs=0.005)
    assert found.pairwise.value == pytest.approx(found.pairwise_chance, abs=0.005)


def test_copies_within_a_group_do_not_narrow_an_interval():
    coding = np.random.default_rng(0).integers(2, size=(40, 2))
    once, copied = (
        agreement_among([coding.repeat(times, 0)], np.arange(40).repeat(times), 300, 0)[0].cohen_kappa
        for times in (1, 10)
    )
    assert (copied.low, copied.high) == pytest.approx((once.low, once.high))
    assert once.high - once.low > 0.4


@given(scored)
def test_detection_matches_scikit_learn(rows):
    truth, scores = np.array([row[0] for row in rows]), np.array([row[1] for row in rows], float)
    assume(0 < truth.sum() < len(truth))
    groups = np.arange(len(rows))
    assert area_under_curve(truth, scores, groups, 5, 0).value == pytest.approx(
        metrics.roc_auc_score(truth, scores)
    )
    found = detection(truth, scores > 2, groups, 5, 0)
    assert found.recall.value == pytest.approx(metrics.recall_score(truth, scores > 2))
    assert (found.precision.value or 0) == pytest.approx(
        metrics.precision_score(truth, scores > 2, zero_division=0)
    )
    false, hits, _ = metrics.roc_curve(truth, scores)
    threshold = best_threshold(truth, scores)
    reached = (
        0 if threshold is None else (scores[truth] >= threshold).mean() - (scores[~truth] >= threshold).mean()
    )
    assert reached == pytest.approx(max(hits - false), abs=1e-9)


def test_the_auc_interval_is_that_of_a_plain_loop():
    random = np.random.default_rng(0)
    truth, groups = (
        np.arange(80) < 30,
        np.concatenate([random.integers(15, size=30), 15 + random.integers(25, size=50)]),
    )
    scores = (truth + random.normal(size=80)).round(1)
    weights = np.hstack([np.vstack(list(resampled_weights(groups, 41, 3))), worst_weights(41, 3).T])
    lows, highs = (
        [metrics.roc_auc_score([*truth, True, False], [*scores, end, -end], sample_weight=w) for w in weights]
        for end in (-99, 99)
    )
    found = area_under_curve(truth, scores, groups, 41, 3)
    assert (found.low, found.high) == pytest.approx((min(lows), max(highs)))


def test_no_false_positive_is_not_certainty():
    truth = np.arange(40) < 20
    found = detection(truth, np.arange(40) < 10, np.arange(40), 500, 0)
    assert (found.false_positive_rate.value, found.lift.value) == (0, float("inf"))
    assert found.false_positive_rate.high == pytest.approx(0.168, abs=0.001)
    assert 1 < found.lift.low < 5


def test_three_hits_of_three_do_not_prove_a_lift():
    found = detection(np.arange(100) < 3, np.arange(100) < 70, np.arange(100), 500, 0)
    assert found.lift.low < 1 < found.lift.value


def test_a_threshold_for_a_recall_is_the_highest_that_reaches_it():
    truth, scores = np.array([1, 0, 1, 0, 1, 1, 0], bool), np.array([0.9, 0.8, 0.7, 0.5, 0.4, 0.3, 0.1])
    assert best_threshold(truth, scores, 0.5) == pytest.approx(0.6)
    assert best_threshold(truth, np.zeros(7), 0.5) is None


def test_raters_who_never_differ_are_not_certain_to_agree():
    (found,) = agreement_among([np.tile([[0], [1]], (10, 2))], np.arange(20) // 2, 200, 0)
    assert (found.pairwise.value, found.pairwise.low) == (1, pytest.approx(0.025**0.1))
    assert found.cohen_kappa.value == 1 and 0.2 < found.cohen_kappa.low < 0.6


def test_sides_that_separate_perfectly_are_not_certain_to():
    found = area_under_curve(np.arange(20) >= 10, np.arange(20.0), np.arange(20), 200, 0)
    assert (found.value, found.low, found.high) == (1, pytest.approx(0.57, abs=0.07), 1)


def test_two_items_prove_nothing():
    (found,) = agreement_among([np.array([[0, 0], [1, 2]])], [0, 1], 200, 0)
    assert found.cohen_kappa.low < 0 and found.pairwise.low == pytest.approx(1 - 0.975**0.5)


def test_a_few_large_families_come_in_small_blocks_of_the_same_draws():
    blocks = list(resampled_weights(np.arange(50_000) % 20, 200, 0))
    assert max(block.size for block in blocks) < 1_000_000
    assert np.allclose(2500 * np.vstack(blocks)[:, :20], next(resampled_weights(np.arange(20), 200, 0)))
