import krippendorff
import numpy as np
import pytest
from scipy.stats import binomtest

from humourkit.stats import binomial_p, chance_agreement, grouped_rate, quantile_bins, reliability, spearman


@pytest.mark.parametrize("agreeing", [0, 3, 19, 125])
def test_groups_of_one_pair_give_the_exact_binomial(agreeing):
    estimate = grouped_rate([1] * agreeing + [0] * (125 - agreeing), [1] * 125)
    assert (estimate.low, estimate.high) == pytest.approx(binomtest(agreeing, 125).proportion_ci())
    tails = (binomtest(agreeing, 125, 0.385, alternative=side).pvalue for side in ("less", "greater"))
    assert binomial_p(estimate, 0.385) == pytest.approx(min(1, 2 * min(tails)))


def test_the_interval_covers_when_pairs_within_a_group_depend_on_each_other():
    rng, covered = np.random.default_rng(0), 0
    for _ in range(400):
        pairs = rng.choice([1, 3, 45, 1225], 30)
        estimate = grouped_rate(pairs * (rng.random(30) < 0.4), pairs)
        covered += estimate.low <= 0.4 <= estimate.high
    assert covered >= 0.94 * 400


def test_alpha_equals_the_reference_with_uneven_judges():
    rng = np.random.default_rng(1)
    grades = np.round(rng.normal(size=200) + rng.normal(size=(6, 200)))
    grades[rng.random(grades.shape) < 0.3] = np.nan
    found = reliability([item[~np.isnan(item)].tolist() for item in grades.T])
    assert found.alpha == pytest.approx(krippendorff.alpha(grades, level_of_measurement="interval"))


def test_the_ceiling_is_what_the_truth_itself_scores():
    rng = np.random.default_rng(2)
    truth = rng.normal(size=5000)
    grades = truth[:, None] + 2 * rng.normal(size=(5000, 5))
    assert reliability(grades.tolist()).ceiling == pytest.approx(
        np.corrcoef(truth, grades.mean(axis=1))[0, 1], abs=0.02
    )


def test_what_is_undefined_is_none():
    found = reliability([[1, 1], [1, 1]])
    assert (found.agreement, found.alpha, found.ceiling) == (1, None, None)
    assert chance_agreement([]) is grouped_rate([0], [0]) is spearman([1, 2], [3, 3]) is None


def test_equal_values_share_a_bin():
    bins, tops = quantile_bins([1, 1, 1, 1, 1, 1, 2, 3], 4)
    assert (bins.tolist(), tops.tolist()) == ([0, 0, 0, 0, 0, 0, 1, 1], [1, 3])
