"""Fitting a proxy and ranking by it. The grades are synthetic."""

from pathlib import Path

import numpy as np
import pytest
from scipy.stats import spearmanr

from humourkit.corpora import load
from humourkit.rl import Proxy, fit_proxy, formula_reward, rank_drafts
from tests.support.arms import FUNNY, graded
from tests.support.made_up import CHINESE, ENGLISH, HOSTILE, unrelated, write_csv


def test_the_reported_rho_is_that_of_the_saved_proxy_on_rows_it_never_saw(fitted):
    proxy = Proxy(fitted.folder)
    held = [row.text for row in proxy.rows if not row.learnt]
    rho = spearmanr(proxy.scores(held), [FUNNY in text for text in held]).statistic
    assert [each.model for each in fitted.models] == ["proxy", "ngrams", "length"]
    assert (fitted.held_out, fitted.models[0].rho.value) == (len(held), pytest.approx(rho, abs=0.01))
    assert rho > 0.8


def test_copies_of_training_rows_are_never_scored(cli):
    """The grades are noise, so only memory of a copy could rank them."""
    noise = graded(count=300, signal=False)
    write_csv(
        "twice.csv", [(t + end, g) for t, g in zip(noise.texts, noise.labels, strict=True) for end in "啊呀"]
    )
    ran = cli("rl proxy twice.csv --label-kind funniness --encoder none")
    rho = Proxy("proxy").card.rho
    assert rho.low < 0 < rho.high < 0.5 and "cannot be told from chance" in ran.out


def test_an_encoder_is_one_more_view():
    from tests.support.tiny import tiny_encoder

    fit_proxy(graded(), "proxy", encoder=str(tiny_encoder(Path("bert"), FUNNY + "，。")))
    funny, plain = Proxy("proxy").workings([unrelated(1, seed=5)[0] + end for end in (FUNNY, "，。")])
    assert funny.encoder > plain.encoder and funny.score > plain.score


def test_ccl2019_subtask_1_is_refused(cli, real):
    ran = cli("rl proxy ccl2019/task1/test")
    assert ran.code == 2 and "where the joke came from" in ran.err and not Path("proxy").exists()


@pytest.mark.parametrize(
    ("rows", "options", "cause"),
    [
        (200, "", "--label-kind funniness"),
        (200, "--label-kind popularity", "not how funny"),
        (30, "--label-kind funniness", "at least 60 joke families"),
        (200, "--label-kind funniness --out graded.csv", "is a file"),
        (200, "--label-kind funniness --out .", "not a proxy's"),
    ],
)
def test_what_cannot_be_fitted_is_refused(cli, rows, options, cause):
    graded(count=rows)
    ran = cli(f"rl proxy graded.csv --encoder none {options}")
    assert (ran.code, cause in ran.err, len(load("graded.csv"))) == (2, True, rows), ran.err


def test_a_proxy_is_replaced_only_when_asked_and_damage_is_named(cli):
    assert [cli(f"rl proxy demo --encoder none {more}").code for more in ("", "", "--overwrite")] == [0, 2, 0]
    Path("proxy/proxy.json").write_text("{")
    assert "Cannot read proxy/proxy.json" in cli("rl rank demo --reward proxy").err.replace("\\", "/")
    assert "rl proxy" in cli("rl rank demo --reward proxy --proxy absent").err


def test_drafts_are_ranked_with_a_working_that_adds_up(cli, fitted):
    plain, funny = CHINESE + "，。", CHINESE + FUNNY
    write_csv("drafts.csv", [[ENGLISH], [plain], [funny], [plain + " "]], ["text"])
    drafts = cli("rl rank drafts.csv --reward proxy --json --proxy", fitted.folder).json["drafts"]
    assert [(draft["rank"], draft["number"]) for draft in drafts] == [(1, 3), (2, 2), (2, 4), (4, 1)]
    best = drafts[0]["working"]
    assert best["mean"] + best["grams"] + best["length"] == pytest.approx(best["score"], abs=1e-5)
    assert not drafts[-1]["working"]["was_read"]


def test_the_formula_ranks_by_its_reward_and_text_stays_text(cli):
    write_csv("drafts.csv", [[text] for text in (CHINESE, ENGLISH, *HOSTILE)], ["text"])
    drafts, said = rank_drafts("drafts.csv").drafts, cli("rl rank drafts.csv").out
    assert [d.score for d in drafts] == sorted(formula_reward()([d.row.text for d in drafts]), reverse=True)
    assert all(d.score == pytest.approx(d.working.g * d.working.y) for d in drafts)
    assert "held, since no mechanism is assessed" in said and "do not compare" in said
    assert "\x1b" not in said and "::error::" not in said and "[red]not markup[/red]" in said


def test_best_of_n_leaves_out_what_the_reward_learnt(cli, fitted):
    found = rank_drafts(graded(), "proxy", proxy=fitted.folder, best_of=[4, 2]).best_of
    assert (found.rows, found.learnt_rows) == (fitted.held_out, fitted.learnt)
    share = (found.mean_grade - 1) / 4
    # This proxy is never wrong, so its pick is funny unless none of the n is.
    expected = [1 + 4 * (1 - (1 - share) ** n) - found.mean_grade for n in (2, 4)]
    assert np.allclose([(g.by_reward.value, g.by_grade) for g in found.gains], np.c_[expected, expected])
    write_csv(
        "learnt.csv", [(text + "！", at % 5) for at, text in enumerate(Proxy(fitted.folder).learnt_texts())]
    )
    options = ["rl rank learnt.csv --reward proxy --best-of 2 --proxy", fitted.folder]
    assert "did not learn from" in cli(*options, "--label-kind funniness").err
    assert "--label-kind funniness" in cli(*options).err
