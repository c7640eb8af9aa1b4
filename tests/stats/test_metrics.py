"""The benchmark metrics, against scikit-learn, scipy and statsmodels."""

import numpy as np
import pytest
from scipy.stats import binomtest, spearmanr
from sklearn.metrics import balanced_accuracy_score, f1_score, root_mean_squared_error
from statsmodels.stats.contingency_tables import mcnemar

from humourkit.stats.metrics import ScoredRows, label_for_label


@pytest.mark.parametrize("seed", range(4))
def test_every_row_counts_in_a_figure_whatever_its_family(seed):
    random = np.random.default_rng(seed)
    truth, guess, groups = random.integers(0, 4, 90), random.integers(1, 6, 90), random.integers(0, 40, 90)
    rows = ScoredRows(groups, 99, seed)
    assert rows.macro_f1(truth, guess).value == pytest.approx(f1_score(truth, guess, average="macro"))
    assert rows.rmse(guess - truth, 5).value == pytest.approx(root_mean_squared_error(truth, guess))
    rho, constant = rows.rhos(truth * 1.0, [guess * 1.0, np.ones(90)])
    assert rho.value == pytest.approx(spearmanr(truth, guess).statistic)
    assert constant.interval().value is None
    guess[:9] = -1
    expected = f1_score(truth, guess, average="macro", labels=range(6))
    assert rows.macro_f1(truth, guess).value == pytest.approx(expected)


def test_without_copies_the_interval_and_the_test_are_the_textbook_ones():
    hits, others = (np.random.default_rng(0).random((2, 80)) < [[0.8], [0.6]]) * 1.0
    rows = ScoredRows(np.arange(80), 99, 0)
    found = rows.rate(hits)
    assert (found.low, found.high) == pytest.approx(binomtest(int(hits.sum()), 80).proportion_ci())
    table = [[np.sum((hits == a) & (others == b)) for a in (0, 1)] for b in (0, 1)]
    assert rows.rate_difference(hits, others).p == pytest.approx(mcnemar(table).pvalue)
    assert rows.rate_difference(hits, hits).p == 1


def test_copies_of_every_row_narrow_no_interval_and_sharpen_no_test():
    truth, guess, other = np.random.default_rng(1).integers(0, 3, (3, 60))

    def figures(copies):
        rows = ScoredRows(np.arange(60).repeat(copies), 199, 0)
        t, g, o = (each.repeat(copies) for each in (truth, guess, other))
        tests = rows.rate_difference((g == t) * 1.0, (o == t) * 1.0), rows.rmse_difference(g - t, o - t)
        resampled = rows.macro_f1(t, g), rows.rmse(g - t, 2), *rows.rhos(t * 1.0, [g * 1.0])
        intervals = rows.rate((g == t) * 1.0), *(each.interval() for each in resampled)
        return [test.p for test in tests] + [end for each in intervals for end in (each.low, each.high)]

    assert figures(7) == pytest.approx(figures(1), abs=1e-5)


def test_the_difference_in_rmse_is_that_of_the_two_figures():
    errors, others = np.random.default_rng(2).normal(0, [[1], [1.5]], (2, 200))
    test = ScoredRows(np.arange(200), 199, 0).rmse_difference(errors, others)
    assert test.difference.value == pytest.approx(np.mean(errors**2) ** 0.5 - np.mean(others**2) ** 0.5)
    assert test.difference.high < 0 and test.p <= 0.05


def test_label_for_label_is_the_gap_in_balanced_accuracy():
    random, sides = np.random.default_rng(3), np.arange(900) % 2
    truth, guess = (random.random((2, 900)) < np.where(sides, 0.9, 0.5)).astype(int)
    found = label_for_label((truth != guess) * 1.0, truth, sides, np.arange(900), 99, 0)
    on = [balanced_accuracy_score(truth[sides == side], guess[sides == side]) for side in (0, 1)]
    assert found.value == pytest.approx(on[1] - on[0])
    assert found.low < 0 < found.high
