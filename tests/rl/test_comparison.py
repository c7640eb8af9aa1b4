"""Comparing the arms, on synthetic runs."""

import shutil
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
from scipy.spatial.distance import pdist

from humourkit.reports import tables
from humourkit.rl import Arm, compare_arms
from humourkit.rl.diversity import semantic_diversity
from humourkit.rl.effects import changes_of, pathology_of
from tests.support.arms import finished_run, nine_runs
from tests.support.made_up import CHINESE, HOSTILE, write_csv

STILL = (-0.1, 0, 0.1)


def changes(*by_arm):
    runs = {arm: [(5, 5 + each) for each in moved] for arm, moved in zip(Arm, by_arm, strict=True) if moved}
    return changes_of("length", runs)


@pytest.mark.parametrize(
    ("moved", "control", "verdict"),
    [
        ((1, 1.2, 1.4), STILL, "rises"),
        ((-1, -1.2, -1.4), STILL, "falls"),
        ((0.2, 1, 3), STILL, "within the spread"),
        ((0, 0, 0), (0, 0, 0), "within the spread"),
        ((1, 1.2, 1.4), (0.9, 1, 1.1), "like the control"),
        ((1, 1.2, 1.4), (-2, 0, 2), "like the control"),
        ((1, 1.2, 1.4), (5, 5, 5), "like the control"),
        ((9,), STILL, "one seed"),
        ((1, 1.2, 1.4), (0,), "no control"),
        ((1, 1.2, 1.4), (), "no control"),
    ],
)
def test_an_effect_must_exceed_the_spread_and_the_control(moved, control, verdict):
    assert changes(moved, (), control)[0].verdict == verdict


def test_chance_seldom_passes_for_an_effect():
    draws = np.random.default_rng(0).normal(size=(4000, 2, 3)).tolist()

    def rate(seeds):
        return np.mean([changes(a[:seeds], (), b[:seeds])[0].verdict in ("rises", "falls") for a, b in draws])

    # docs/rl.md gives these.
    assert (rate(3), rate(2)) == (pytest.approx(0.02, abs=0.007), pytest.approx(0.12, abs=0.02))


@pytest.mark.parametrize(
    ("formula", "proxy", "control", "blame"),
    [
        ((-2, -2.1, -2.2), STILL, STILL, "formula"),
        (STILL, (-2, -2.1, -2.2), STILL, "proxy"),
        ((-2, -2.1, -2.2), (-1, -1, -1.1), STILL, "shared"),
        ((-2, -2.1, -2.2), STILL, (-1, -1, -1.1), "shared"),
        ((-2, -2.1, -2.2), (-4, -1, 0), STILL, "unclear"),
        ((-2, -2.1, -2.2), (-0.1, -0.2, -0.7), STILL, "unclear"),
        ((-2, -2.1, -2.2), (), STILL, "unclear"),
        ((-2, -2.1, -2.2), STILL, (), "unclear"),
        ((2, 2.1, 2.2), STILL, STILL, "none"),
    ],
)
def test_a_pathology_is_one_arms_only_if_the_others_lack_it(formula, proxy, control, blame):
    assert pathology_of(changes(formula, proxy, control)).blame == blame


def test_the_report_gives_transfer_collapse_and_copies(cli):
    nine_runs(lambda arm: [CHINESE[:20]] * 8 if arm == "formula" else None)
    write_csv("jokes.csv", [[CHINESE[:20] + "！"]], ["text"])
    found = cli("rl report arms --embedder none --against jokes.csv --json").json
    assert [(t["share"], t["verdict"]) for t in found["transfers"]] == [
        (0.25, "rises"),
        (0, "within the spread"),
    ]
    assert {p["measure"]: p["blame"] for p in found["pathologies"]} == dict.fromkeys(
        ["length", "lexical", "copies"], "formula"
    )
    after = {c["measure"]: c["after"] for c in found["changes"] if c["arm"] == "formula"}
    assert after == {"formula": 2, "proxy": 2.25, "length": 20, "lexical": 1 / 8, "copies": 8}
    said = cli("rl report arms --embedder none").out
    assert "25% of what the proxy arm gains" in said and "the formula's own" in said


def test_there_is_no_transfer_to_a_score_that_its_own_arm_did_not_raise():
    for arm in Arm:
        finished_run(arm, 0, 1, 1)
    assert [each.share for each in compare_arms("arms", embedder="none").transfers] == [None, None]


def test_semantic_diversity_is_the_mean_cosine_distance():
    vectors = np.random.default_rng(0).normal(size=(9, 4)) + 1
    embedder = SimpleNamespace(vectors=lambda _: vectors / np.linalg.norm(vectors, axis=1, keepdims=True))
    assert semantic_diversity(["a"] * 9, embedder) == pytest.approx(pdist(vectors, "cosine").mean())


def test_an_embedder_sees_a_collapse():
    from tests.support.tiny import tiny_encoder

    finished_run("formula", 0, texts=[CHINESE] * 8)
    (run,) = compare_arms(
        "arms", embedder=str(tiny_encoder(Path("bert"), map(chr, range(0x4E00, 0x9FA5))))
    ).runs
    assert run.after["semantic"] == pytest.approx(0, abs=1e-5) and run.before["semantic"] > 1e-3


def test_runs_that_cannot_be_compared_are_refused(cli):
    def refusal():
        ran = cli("rl report arms --embedder none")
        assert ran.code == 2
        return ran.err

    assert "holds no training run" in refusal()
    first = finished_run("formula", 0)
    shutil.copytree(first, "arms/copy")
    assert "would hide the spread" in refusal()
    Path("arms/copy/after.json").unlink()
    assert "Left out copy, which has not ended" in cli("rl report arms arms/formula-0 --embedder none").out
    finished_run("proxy", 0, learning_rate=1)
    assert "differ in learning rate" in refusal()


def test_the_page_has_curves_and_keeps_samples_as_text(cli, browser):
    nine_runs(lambda _: (HOSTILE * 2)[1:9])
    assert cli("rl report arms --embedder none --out arms.html").code == 0
    page = browser.new_page(offline=True)
    page.goto(Path("arms.html").resolve().as_uri())
    assert (page.evaluate("window.hacked"), page.locator("img").count()) == (None, 0)
    assert page.locator("#curves polyline").count() == 3 * (9 + 3)
    assert HOSTILE[1] in page.locator("#samples").text_content()
    page.close()
    found = tables(compare_arms("arms", embedder="none"))
    assert (len(found["steps"]), len(found["samples"]), len(found["runs"])) == (9 * 4, 9 * 16, 9 * 2)
