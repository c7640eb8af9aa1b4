from itertools import product

import numpy as np
import pytest
from scipy.stats import spearmanr

from humourkit.stats.rankings import best_of_gain, compare_rhos


def test_best_of_n_is_the_mean_over_every_draw():
    scores, values = np.array([1.0, 3, 3, 2, 0]), np.array([5.0, 1, 4, 2, 2])
    picks = [
        values[[at for at in d if scores[at] == scores[list(d)].max()]].mean()
        for d in product(range(5), repeat=3)
    ]
    found = best_of_gain(scores, values, range(5), 3, 100, 0)
    assert found.value == pytest.approx(np.mean(picks) - values.mean()) and found.why_not


def test_a_family_counts_once():
    scores, values = np.random.default_rng(0).normal(size=(2, 30))
    rows = np.r_[np.arange(30), [0] * 50]
    once, often = (best_of_gain(scores[r], values[r], r, 4, 200, 0) for r in (np.arange(30), rows))
    assert once.value == pytest.approx(often.value)


def test_the_interval_of_a_useless_score_covers_zero():
    draws = np.random.default_rng(0).normal(size=(200, 2, 40))
    found = [best_of_gain(scores, values, range(40), 4, 200, 0) for scores, values in draws]
    assert np.mean([each.low < 0 < each.high for each in found]) >= 0.95


def test_rhos_and_leads_agree_with_scipy():
    target, *noise = np.random.default_rng(0).normal(size=(12, 80))
    good, stack = target + noise[0] / 2, np.array(noise[1:])
    (first, no_lead), (mean, lead) = compare_rhos([good, stack], target, range(80), 200, 0)
    assert (first.value, no_lead) == (pytest.approx(spearmanr(good, target).statistic), None)
    assert mean.value == pytest.approx(np.mean([spearmanr(each, target).statistic for each in stack]))
    assert 0 < lead.low < lead.value == pytest.approx(first.value - mean.value)
