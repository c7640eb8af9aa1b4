"""The fast bootstrap, against scipy on the rows that each resample draws."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.stats import t as student

from humourkit.stats import resampled_weights, spearman
from humourkit.stats.ranks import RankedTarget, Ties
from humourkit.stats.widening import few_groups

ROWS = st.lists(st.tuples(*(st.integers(0, most) for most in (2, 3, 40, 6))), min_size=2, max_size=25)


def plain(x, y):
    rho = spearman(x, y)
    return np.nan if rho is None else rho


@settings(max_examples=40)
@given(ROWS)
def test_every_resample_equals_scipy(rows):
    grades, tied, untied, groups = np.array(rows).T
    (weights,) = resampled_weights(groups, 6, 0)
    drawn = [np.repeat(np.arange(len(rows)), times.astype(int)) for times in weights]
    expected = [[plain(score[at], grades[at]) for at in drawn] for score in (tied, untied)]
    found = RankedTarget.of(Ties(grades), weights).rho(Ties([tied, untied]))
    np.testing.assert_allclose(found, expected, atol=1e-12)


@settings(max_examples=20)
@given(ROWS)
def test_pooling_rows_changes_nothing(rows):
    grades, _, _, cells = np.array(rows).T
    names, cell_of = np.unique(cells, return_inverse=True)
    by_cell = names * 3 % 4
    target = RankedTarget.of(Ties(grades), next(resampled_weights(np.arange(len(rows)), 6, 0)))
    np.testing.assert_allclose(
        target.pooled(Ties(cells)).rho(Ties(by_cell)), target.rho(Ties(by_cell[cell_of])), atol=1e-12
    )


def test_unit_ranks_multiply_to_rho():
    x, y, counts = np.array([1, 1, 2, 5]), np.array([3, 1, 4, 2]), np.array([2, 1, 3, 1])
    a, b = Ties([x, y]).unit_ranks(counts.astype(float))
    assert (a * b) @ counts == pytest.approx(spearman(x.repeat(counts), y.repeat(counts)))


def test_a_few_groups_or_one_huge_one_widen_an_interval():
    assert few_groups(np.arange(5000)) == pytest.approx(1, abs=0.001)
    assert few_groups(np.arange(20).repeat(9)) == pytest.approx(student.ppf(0.975, 19) / 1.96 * 1.026, 1e-3)
    assert few_groups([*range(1000), *[0] * 1000]) > 1.5
