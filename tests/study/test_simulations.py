"""Planted effects are found, absent ones are not, and held-out grades reach no model."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.stats import spearmanr
from sklearn.linear_model import LinearRegression

from humourkit.measures.formula import reconstruction_scorer
from humourkit.measures.formula.values import permuted_scorers
from humourkit.study import StudyDesign
from humourkit.study.claims import Claim, judge_claim, load_claims
from humourkit.study.comparison import compare_models
from humourkit.study.predictions import Kind, predict
from humourkit.study.task import category_weights
from tests.support.simulated import TAXONOMY, graded, null_sample

SCORER, QUICK = reconstruction_scorer(), StudyDesign(resamples=200)
(C1,) = load_claims([], TAXONOMY)
IDS = [category.id for category in TAXONOMY.categories]
BASE = null_sample(800, 1, duplicated=False)


def planted(effect, texts=BASE.corpus.texts, **more):
    grades = np.round(effect + np.random.default_rng(2).normal(size=len(texts)), 1)
    return replace(BASE, corpus=graded(texts, grades.tolist()), **more)


def compared(sample, design=QUICK):
    found = compare_models(sample, SCORER, design)
    return {m.name: m for m in found.models}, {(d.model, d.baseline): d for d in found.differences}, found


def spans_zero(estimate):
    return estimate.low <= 0 <= estimate.high


@pytest.mark.parametrize("design", [QUICK, StudyDesign(None, 0.5, 200)], ids=["folds", "hold-out"])
def test_grades_that_follow_the_formula(design):
    sample = planted(0.6 * SCORER.seconds(BASE.flags))
    models, differences, found = compared(sample, design)
    assert models["formula"].rho.low > 0.4 and models["categories"].rho.low > 0.3
    assert spans_zero(models["ngrams"].rho) and spans_zero(models["length"].rho)
    for pair in (("formula", "permuted"), ("ngrams+categories", "ngrams")):
        assert differences[pair].delta.low > 0 and differences[pair].positive > 0.975
    assert found.sensitivity.permuted.as_good < 10
    assert judge_claim(C1, sample, design).verdict == "supported"


def test_the_figures_are_those_of_scipy():
    sample = planted(0.3 * SCORER.seconds(BASE.flags))
    models, differences, found = compared(sample)
    seconds, lengths = SCORER.seconds(sample.flags), list(map(len, sample.corpus.texts))
    permuted = [spearmanr(s.seconds(sample.flags), sample.grades)[0] for s in permuted_scorers(SCORER, 0)]
    own = spearmanr(seconds, sample.grades)[0]
    assert models["formula"].rho.value == pytest.approx(own)
    assert models["length"].rho.value == pytest.approx(spearmanr(lengths, sample.grades)[0])
    assert models["formula"].rankings["length"] == pytest.approx(spearmanr(seconds, lengths)[0])
    assert differences["formula", "permuted"].delta.value == pytest.approx(own - np.mean(permuted))
    assert found.sensitivity.permuted.least == pytest.approx(min(permuted))
    no_bonus = replace(SCORER, values={n: 1.0 if v == 3 else v for n, v in SCORER.values.items()})
    varied = {each.setting: each.rho.value for each in found.sensitivity.variations}
    assert varied["placeholder at 1"] == pytest.approx(
        spearmanr(no_bonus.seconds(sample.flags), sample.grades)[0]
    )


def test_categories_that_the_formula_prices_wrongly():
    sample = planted(1.5 * BASE.flags[:, IDS.index("exaggeration")] - BASE.flags[:, IDS.index("irony")])
    _, differences, _ = compared(sample)
    assert differences["categories", "formula"].delta.low > 0.2
    assert judge_claim(C1, sample, QUICK).verdict == "contradicted"
    weights = {w.id: w.weight for w in category_weights(sample, np.ones(800, bool), QUICK)}
    assert weights["exaggeration"].low > 1 and weights["irony"].high < -0.5
    expected = LinearRegression().fit(sample.flags.astype(float), sample.grades).coef_
    assert [weight.value for weight in weights.values()] == pytest.approx(expected, abs=1e-6)


def test_an_effect_in_the_characters_and_a_score_that_sees_more():
    random = np.random.default_rng(3)
    marked, hidden = random.random(800) < 0.4, random.normal(size=800)
    texts = [text + "哈哈哈！" * mark for text, mark in zip(BASE.corpus.texts, marked.tolist(), strict=True)]
    sample = planted(2 * marked + hidden, texts, scores={"reward": np.exp(9 * hidden)})
    models, differences, _ = compared(sample)
    assert differences["ngrams", "categories"].delta.low > 0.3
    assert abs(differences["ngrams+categories", "ngrams"].delta.value) < 0.02
    assert models["score:reward"].rho.value == pytest.approx(spearmanr(hidden, sample.grades)[0])
    assert differences["ngrams+score:reward", "ngrams"].delta.low > 0.1


def test_useless_labels_do_not_beat_length_when_short_jokes_are_funnier():
    models, differences, _ = compared(planted(-0.1 * np.array(list(map(len, BASE.corpus.texts)))))
    assert models["length"].rho.high < -0.3 and models["fitted-length"].rho.low > 0.3
    assert differences["categories", "fitted-length"].delta.high < 0


def test_probabilities_can_tell_what_the_labels_do_not():
    chances = np.random.default_rng(4).random((800, 16))
    answers = [
        replace(answer, probabilities=dict(zip(IDS, row, strict=True)))
        for answer, row in zip(BASE.answers, chances, strict=True)
    ]
    _, differences, _ = compared(planted(2 * chances[:, 0], answers=answers))
    assert differences["probabilities", "categories"].delta.low > 0.2


def test_with_no_effect_the_intervals_cover_zero():
    """`benchmarks.coverage` does this at length."""
    covered = {True: [], False: []}
    for seed in range(20):
        sample = null_sample(100, seed, duplicated=seed % 3 > 0)
        for model in compare_models(sample, SCORER, StudyDesign(3, None, 200, seed)).models:
            covered[model.fitted].append(spans_zero(model.rho))
    assert all(np.mean(shares) >= 0.9 for shares in covered.values())


def test_copies_do_not_narrow_an_interval_or_leak_their_grade():
    once = null_sample(200, 5, duplicated=False)
    retold = [text[:-1] + end for end in "甲乙丙丁" for text in once.corpus.texts]
    copied = replace(once, corpus=graded(retold, once.corpus.labels * 4), answers=once.answers * 4)
    (a, *_), (b, *_) = compared(once), compared(copied)
    assert b["formula"].rho.high - b["formula"].rho.low == pytest.approx(
        a["formula"].rho.high - a["formula"].rho.low, 0.2
    )
    assert spans_zero(b["ngrams"].rho)


@pytest.mark.parametrize("design", [QUICK, StudyDesign(None, 0.3, 200)], ids=["folds", "hold-out"])
def test_held_out_rows_change_no_prediction_for_their_fold(design):
    sample = null_sample(150, 6, duplicated=True)
    sample = replace(sample, scores={"s": np.arange(len(sample.grades)) % 17.0})
    folds = design.held_out(sample.families, sample.published_test)
    assert all(not set(sample.families[held]) & set(sample.families[~held]) for held in folds)
    assert np.sum(folds, axis=0).mean() == pytest.approx(design.test or 1, abs=0.02)
    held = folds[0]
    # Every held-out grade changes, and so do the texts and scores of all held-out rows but the first few.
    kept = np.flatnonzero(held)[:10]
    altered = held & ~np.isin(np.arange(len(held)), kept)
    texts = np.where(altered, sample.corpus.texts[kept[0]] + "天地", sample.corpus.texts).tolist()
    grades = np.where(held, 40 * sample.flags[:, 0], sample.grades).tolist()
    other = replace(
        sample, corpus=graded(texts, grades), scores={"s": np.where(altered, -9, sample.scores["s"])}
    )
    vars(other)["families"] = sample.families
    before, after = predict(sample, [held], 0), predict(other, [held], 0)
    assert {model.kind for model in before} == set(Kind) - {Kind.FORMULA, Kind.PERMUTED, Kind.PROBABILITIES}
    for model, scores in before.items():
        np.testing.assert_allclose(after[model][kept], scores[kept], atol=1e-6, err_msg=model.name)


def test_a_claim_leaves_out_rows_on_both_sides():
    logical, imagistic = BASE.flags[:, :6].any(axis=1), BASE.flags[:, 6:10].any(axis=1)
    result = judge_claim(C1, BASE, QUICK)
    gap = BASE.grades[logical & ~imagistic].mean() - BASE.grades[imagistic & ~logical].mean()
    assert (result.verdict, result.on_both_sides) == ("unconfirmed", np.sum(logical & imagistic))
    assert result.difference.value == pytest.approx(gap)
    by_primary = judge_claim(replace(C1, by="primary"), BASE, QUICK)
    assert by_primary.on_both_sides == 0
    assert by_primary.higher.rows == sum(answer.primary in IDS[:6] for answer in BASE.answers)
    rest = judge_claim(Claim("N", "", ("none",)), BASE, QUICK)
    assert (rest.higher.rows, rest.lower.rows) == (np.sum(~logical & ~imagistic), np.sum(logical | imagistic))


def test_many_copies_of_a_few_jokes_do_not_make_a_claim_testable():
    few = null_sample(25, 7, duplicated=False)
    many = replace(
        few, corpus=graded(few.corpus.texts * 30, few.corpus.labels * 30), answers=few.answers * 30
    )
    result = judge_claim(C1, many, QUICK)
    assert result.lower.rows > 100
    assert (result.verdict, result.difference.value) == ("untestable", None)
