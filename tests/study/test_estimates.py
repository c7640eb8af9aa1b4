"""`label estimate`, and the corrected figures of the label report and the study. Every label is synthetic."""

import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from humourkit.labelling import Answer, validate_run
from humourkit.labelling.answers import left_unassessed
from humourkit.labelling.review import prepare_adjudication, prepare_review
from humourkit.labelling.runs import store
from humourkit.labelling.runs.draws import draws_in
from humourkit.reports import show, tables
from humourkit.signature import digest
from humourkit.study import estimate_labels, run_study
from tests.support.annotators import annotate
from tests.support.made_up import corpus_of, unrelated
from tests.support.runs import TAXONOMY, said, synthetic_run
from tests.support.simulated import graded

ROWS, _RANDOM = 900, np.random.default_rng(0)
TEXTS = unrelated(ROWS)
_PRIMARIES = _RANDOM.choice(["irony", "fallacy", "exaggeration", "none"], ROWS, p=[0.1, 0.35, 0.4, 0.15])
TRUE = dict(zip(TEXTS, _PRIMARIES.tolist(), strict=True))
LOGICAL, IMAGISTIC = np.isin(_PRIMARIES, ["irony", "fallacy"]), _PRIMARIES == "exaggeration"
GRADES = np.digitize(_RANDOM.normal(size=ROWS) + 1.5 * LOGICAL, [0, 1.5])
CORPUS = graded(TEXTS, GRADES.tolist())
IRONY, EFFECT = np.mean(_PRIMARIES == "irony"), GRADES[LOGICAL].mean() - GRADES[IMAGISTIC].mean()


def truly(text):
    return said(TRUE[text])


def biased(row, _=1):
    """It hears irony in three rows of every ten."""
    return said("irony") if row.number % 10 < 3 else truly(row.text)


def person(name, answer=truly, corpus=CORPUS, first=None, **options):
    options = {"sample": 250, "repeats": 0} | options
    return annotate(prepare_review(corpus, name, out=name, **options).folder, answer, first)


def share(result, label="irony"):
    return next(each for each in result.prevalence if each.label == label)


@pytest.fixture
def model():
    return synthetic_run("model", CORPUS, biased)


def test_a_biased_run_is_corrected_alike_in_the_estimate_the_report_and_the_study(cli, model):
    person("a"), person("b")
    found = cli("label estimate model --against a b --json").json
    assert cli("label estimate --against b a model --json").json == found
    irony, (claim,) = next(each for each in found["prevalence"] if each["label"] == "irony"), found["claims"]
    assert [each["label"] for each in found["prevalence"]] == list(TAXONOMY.ids)
    assert irony["low"] < IRONY < irony["high"] < 0.3 < irony["uncorrected"] and irony["worth"] > 250
    assert claim["uncorrected"] < claim["low"] < EFFECT < claim["high"]
    assert claim["high"] - claim["low"] < claim["people_only"]["high"] - claim["people_only"]["low"]

    report = cli("label report model a b --resamples 50 --json").json
    assert report["runs"][0]["prevalence"] == found["prevalence"]
    assert f"{irony['estimate']:.1%} [" in Path("labels.html").read_text("utf-8")
    plain, study = (run_study(model, against=people, resamples=100) for people in ((), ["a", "b"]))
    before, after = plain.tasks[0].claims[0], study.tasks[0].claims[0]
    assert (before.difference.value, after.difference.value) == (claim["uncorrected"], claim["estimate"])
    assert plain.signature != study.signature
    assert ["Model error is not allowed for" in str(show(each)) for each in (plain, study)] == [True, False]

    result = estimate_labels(model, ["a", "b"])
    frames, printed = tables(result), str(show(result))
    assert frames["prevalence"].set_index("label").estimate_high["irony"] == irony["high"]
    assert frames["claims"].worth.tolist() == [claim["worth"]]
    assert f"is {claim['estimate']:.3f} [" in printed and f"worth {claim['worth']} labels" in printed


def test_labels_of_unknown_draw_correct_nothing_unless_they_are_assumed_random(cli, model):
    synthetic_run("a", CORPUS, lambda row, _: truly(row.text), labeller="human", take=lambda _: range(200))
    ran = cli("label estimate model --against a")
    assert ran.code == 2 and "200 of the rows in a" in ran.err and "--assume-random" in ran.err
    for command in ("report model a --resamples 50", "study model --against a --resamples 100"):
        ran = cli("label", command)
        assert ran.code == 0 and "Model error is not allowed for" in ran.out and "not known how" in ran.out
    assert "assumed to be random" in cli("label estimate model --against a --assume-random").out
    found = share(estimate_labels(model, "a", assume_random=True))
    assert found.people_only.value == pytest.approx(np.mean(_PRIMARIES[:200] == "irony"))
    person("b")
    assert cli("label estimate model --against b a").code == 2


def test_a_draw_by_uncertainty_is_weighted_back(cli):
    model = synthetic_run(
        "model", CORPUS, lambda row, _: said(irony=0.5 if TRUE[row.text] == "irony" else 0.001)
    )
    folder = person("a", by_uncertainty=model, first=150)
    result = estimate_labels(model, folder)
    found, (draw,) = share(result), draws_in(folder)
    assert (
        np.mean(
            [
                text_hash in draw.tickets
                for text_hash in map(store.text_hash, np.array(TEXTS)[_PRIMARIES == "irony"])
            ]
        )
        > 0.7
    )
    assert found.people_only.low < IRONY < found.people_only.high < 0.18 and found.low < IRONY < found.high
    assert (result.basis.labels, result.basis.unlabelled, result.basis.skipped) == (150, 100, 0)


def test_other_figures_from_a_draw_by_uncertainty_are_evened_out_or_say_so(cli):
    """The model is wrong about the tenth of the rows that it doubts, and right about the rest."""

    def doubting(row, _):
        return said("exposure", exposure=0.5) if row.number % 10 == 0 else said(TRUE[row.text], exposure=0)

    model = synthetic_run("model", CORPUS, doubting)
    found = validate_run(model, against=person("a", by_uncertainty=model), resamples=50)
    agreed = found.primary.agreement.pairwise
    assert agreed.low < 0.9 < agreed.high and found.thinned == 250 - found.rows > 50
    assert "harder than most" in cli("label stability model a --resamples 50").out
    assert "do not stand for the corpus" in run_study("a", resamples=100).notes[0]


def test_a_table_of_a_samples_rows_takes_its_draw_from_the_run_that_drew_them(cli):
    model = synthetic_run("model", CORPUS, lambda row, _: said(irony=row.number / 1000))
    expected = estimate_labels(model, person("a", by_uncertainty=model)).prevalence
    person("drawn", by_uncertainty=model, first=0)
    assert cli("label export a --out a.csv").code == cli("label import a.csv --out table").code == 0
    assert "name the run that it made too" in cli("label estimate model --against table").err
    assert estimate_labels(model, ["table", "drawn"]).prevalence == expected


def test_people_who_split_the_work_by_seed_add_up_and_those_who_share_it_do_not(model):
    person("a", sample=150), person("b", sample=150, seed=1), person("c", sample=100)
    alone, nested, split = (estimate_labels(model, list(people)) for people in ("a", "ac", "ab"))
    assert vars(share(nested).interval) == pytest.approx(vars(share(alone).interval))
    assert split.basis.labels > 250 and share(split).worth > 1.4 * share(alone).worth


def test_skipped_rows_and_tied_votes_are_told_and_a_ruling_in_sight_of_the_model_is_set_aside(model):
    def other(text):
        return said("none") if TRUE[text] == "irony" else truly(text)

    person("a", lambda text: None if text in TEXTS[:90] else truly(text))
    alone = estimate_labels(model, "a")
    assert alone.basis.skipped > 10 and f"skipped {alone.basis.skipped} drawn rows" in str(show(alone))
    person("a"), person("b", other)
    whole, tied = share(estimate_labels(model, "a")), estimate_labels(model, ["a", "b"])
    assert share(tied).people_only.value == pytest.approx(whole.people_only.value / 2)
    for out, shown, expected in (("seen", ["a", "b", model], share(tied)), ("unseen", ["a", "b"], whole)):
        annotate(prepare_adjudication(shown, "c", out=out).folder, truly)
        settled = estimate_labels(model, ["a", "b", out])
        assert share(settled).estimate == pytest.approx(expected.estimate)
        assert (settled.basis.set_aside, settled.basis.tied) == (tied.basis.tied * (out == "seen"),) * 2


def teach(folder, texts):
    content = json.dumps(texts)
    Path("texts.json").write_text(content)
    with store.reading(Path(folder)) as run:
        run.set_meta("learnt", {"own": {digest(content)[:32]: str(Path("texts.json").resolve())}})


def test_training_rows_and_their_families_never_correct_a_labeller(cli):
    """It is perfect on copies of the half that it learnt from, and says irony of all the rest."""
    learnt = set(TEXTS[:450])
    model = synthetic_run(
        "model", CORPUS, lambda row, _: truly(row.text) if row.text in learnt else said("irony")
    )
    teach(model, [text + "啊" for text in learnt])
    person("a"), person("b", lambda text: said("exposure") if text in learnt else truly(text))
    honest, spoilt = estimate_labels(model, "a"), estimate_labels(model, "b")
    assert honest.prevalence == spoilt.prevalence and share(honest).uncorrected == 1
    assert (honest.basis.learnt_rows, honest.basis.labels + honest.basis.unused_labels) == (450, 250)
    teach(model, TEXTS)
    ran = cli("label estimate model --against a")
    assert ran.code == 2 and "training rows never correct it" in ran.err


def test_a_draw_by_uncertainty_wastes_no_label_on_training_rows():
    model = synthetic_run("model", CORPUS, lambda row, _: said(irony=row.number / 1000))
    teach(model, TEXTS[:450])
    basis = estimate_labels(model, person("a", by_uncertainty=model)).basis
    assert (basis.rows, basis.learnt_rows, basis.labels, basis.unused_labels) == (450, 450, 250, 0)


def test_people_alone_speak_for_what_the_run_did_not_assess_or_answer():
    unseen = left_unassessed(TAXONOMY, ["fallacy"])

    def partial(row, _):
        if TRUE[row.text] != "none":  # It fails on just these.
            return Answer("fallacy" if TRUE[row.text] == "fallacy" else "none", (), (), not_assessed=unseen)

    model = synthetic_run("model", CORPUS, partial)
    result = estimate_labels(model, person("a", lambda text: replace(truly(text), not_assessed=("rhyme",))))
    irony, fallacy, (claim,) = share(result), share(result, "fallacy"), result.claims
    assert (irony.uncorrected, irony.interval, irony.worth) == (None, irony.people_only, 250)
    assert fallacy.low < np.mean(_PRIMARIES == "fallacy") < fallacy.high < fallacy.uncorrected
    assert claim.uncorrected is None and claim.low < EFFECT < claim.high
    assert share(result, "rhyme").estimate is None and "No interval for rhyme" in str(show(result))
    assert result.basis.unanswered_rows == np.sum(_PRIMARIES == "none")


def test_the_figures_are_about_the_rows_that_could_be_drawn_with_each_family_once():
    copies = [TEXTS[0] + chr(0x4E00 + at) for at in range(300)]
    drawn_from, other = corpus_of(TEXTS[:200] + copies), corpus_of(TEXTS[200:300], "other.csv")
    model = synthetic_run(
        "model", [drawn_from, other], lambda row, _: said("irony" if len(row.text) > 24 else "none")
    )
    result = estimate_labels(model, person("a", lambda text: truly(text[:24]), drawn_from))
    assert (result.basis.rows, result.basis.families, result.basis.undrawable_rows) == (500, 200, 100)
    assert share(result).estimate == pytest.approx(np.mean(_PRIMARIES[:200] == "irony"), abs=1e-4)
    assert share(result).uncorrected == pytest.approx(300 / 301 / 200) and result.claims == ()


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("model --against model", "named twice"),
        ("model --against other", "not by a person"),
        ("model --against a", "a labelled no text of model"),
        ("model --against a --width 5", "between 0 and 1"),
        ("model --against a --claim-width nan", "must be above 0"),
        ("model", "--against"),
    ],
)
def test_bad_input_is_exit_2(cli, options, cause):
    for folder in ("model", "other"):
        synthetic_run(folder, "demo/test", lambda *_: said())
    prepare_review("demo/test", "a", out="a")
    ran = cli("label estimate", options)
    assert (ran.code, cause in ran.err) == (2, True), ran.err


@pytest.mark.parametrize("labeller", ["model", "learned", "rules", "human"])
def test_only_a_chat_model_is_advised_to_take_samples(cli, labeller):
    synthetic_run("run", "demo", lambda *_: said("irony"), labeller=labeller)
    for command in ("study run --resamples 100", "report run", "review --adjudicate run --annotator a"):
        ran = cli("label", command)
        assert ("--samples" in ran.out + ran.err) == (labeller == "model")
