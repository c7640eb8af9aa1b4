"""The fast bootstrap, against scipy on the rows that each resample draws."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from humourkit.stats import resampled_weights, spearman
from humourkit.stats.correlation import Target, Ties

ROWS = st.lists(st.tuples(*(st.integers(0, most) for most in (2, 3, 40, 6))), min_size=2, max_size=25)


def plain(x, y):
    rho = spearman(x, y)
    return np.nan if rho is None else rho


@settings(max_examples=40)
@given(ROWS)
def test_every_resample_equals_scipy(rows):
    grades, tied, untied, groups = np.array(rows).T
    weights = np.random.default_rng(0).integers(1, 4, (6, 7))[:, groups].astype(float)
    drawn = [np.repeat(np.arange(len(rows)), times.astype(int)) for times in weights]
    expected = [[plain(score[at], grades[at]) for at in drawn] for score in (tied, untied)]
    found = Target(grades).ranked(weights).rho(Ties([tied, untied]))[:, 0]
    np.testing.assert_allclose(found, expected, atol=1e-12)


@settings(max_examples=20)
@given(ROWS)
def test_pooling_rows_changes_nothing(rows):
    grades, _, _, cells = np.array(rows).T
    names, cell_of = np.unique(cells, return_inverse=True)
    by_cell = names * 3 % 4
    target = Target(grades).ranked(next(resampled_weights(np.arange(len(rows)), 6, 0)))
    np.testing.assert_allclose(
        target.pooled(Ties(cells)).rho(Ties(by_cell)), target.rho(Ties(by_cell[cell_of])), atol=1e-12
    )


def test_unit_ranks_multiply_to_rho():
    x, y, counts = np.array([1, 1, 2, 5]), np.array([3, 1, 4, 2]), np.array([2, 1, 3, 1])
    a, b = Ties([x, y]).unit_ranks(counts.astype(float))
    assert (a * b) @ counts == pytest.approx(spearman(x.repeat(counts), y.repeat(counts)))


def test_a_score_that_only_tells_the_strata_apart_has_no_rho():
    strata, grades = np.arange(40) // 20, np.array([1] * 18 + [2] * 2 + [4] * 2 + [5] * 18)
    assert spearman(strata, grades) > 0.9
    assert Target(grades, strata).ranked(np.ones((1, 40))).rho(Ties(strata))[0, 0, 0] == pytest.approx(0)
