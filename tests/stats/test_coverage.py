"""The one rule for intervals. `benchmarks.coverage` runs these simulations at length."""

import numpy as np
import pytest
from scipy.stats import binomtest, fisher_exact

from benchmarks.coverage import CASES, LEAST, agreeing, contrasting, detecting, simulate, studying
from humourkit.stats import area_under_curve, detection, family_counts, homogeneity_p
from humourkit.stats.effects import effects, mean_interval
from humourkit.stats.intervals import interval_of, resampled_sums, worst_weights


@pytest.mark.parametrize(
    ("simulation", "case", "trials"),
    [
        (detecting, "1 positive, no effect", 100),
        (detecting, "High values, 5 positives", 100),
        (detecting, "One family has half the rows", 200),
        (agreeing, "High values, 5 positives", 100),
        (agreeing, "8 families", 100),
        (contrasting, "Skewed grades, 20 positives", 60),
        (studying, "40 families", 100),
    ],
)
def test_intervals_cover(simulation, case, trials):
    for name, outcomes in simulate(simulation, CASES[case], trials, seed=1).items():
        given = [covered for covered in outcomes if covered is not None]
        assert len(given) > 0.9 * trials and np.mean(given) >= LEAST, name


def test_one_huge_family_counts_once_in_a_rate():
    groups = np.concatenate([np.arange(100), np.full(100, 100)])
    found = detection(np.ones(200, bool), groups >= 70, groups, 99, 0).recall
    assert (found.value, found.low, found.high) == pytest.approx(
        (31 / 101, *binomtest(31, 101).proportion_ci())
    )


def test_one_positive_never_beats_chance():
    found = area_under_curve(np.arange(300) == 299, np.arange(300.0), np.arange(300), 2000, 0)
    assert found.value == 1 and found.low < 0.05


def test_the_rule_gives_the_exact_interval_for_a_rate():
    tallies = np.column_stack([np.arange(12) < 3, np.ones(12)])
    hits, count = np.vstack(list(resampled_sums(tallies, range(12), 20_000, 0)))[1:].T
    worst = worst_weights(20_000, 0)[0]
    found = interval_of(0.25, hits / (count + worst), (hits + worst) / (count + worst))
    assert (found.low, found.high) == pytest.approx(binomtest(3, 12).proportion_ci(), abs=0.01)


def test_a_withheld_interval_says_why():
    rows, values = np.arange(100), np.random.default_rng(0).normal(size=100)
    assert "39 resamples" in area_under_curve(rows < 50, values, rows, 38, 0).why_not
    assert "under 20 joke families" in mean_interval(values, rows < 50, rows // 3, 99, 0).why_not
    rare, twin, _ = effects(np.column_stack([rows > 80, rows < 40, rows < 41]), values, 0 * rows, rows, 99, 0)
    assert (rare.low, twin.low) == (None, None)
    assert "under 20 joke families" in rare.why_not and "tell it apart" in twin.why_not


def test_a_shift_counts_families():
    codes, families = np.array([0, 1] * 20 + [1] * 200 + [-1]), np.array([*range(40), *[40] * 200, 41])
    assert family_counts(codes, families, 2) == pytest.approx([20, 21])
    assert homogeneity_p([20, 20], family_counts(codes, families, 2)) > 0.9
    assert homogeneity_p([9, 1], [995, 5]) == pytest.approx(fisher_exact([[9, 1], [995, 5]]).pvalue)
