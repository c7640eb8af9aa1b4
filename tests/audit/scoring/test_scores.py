"""`audit score`, on made-up rows whose leaks are planted."""

import random
from pathlib import Path

import numpy as np
import pandas
import pytest
from scipy.stats import spearmanr

from humourkit.audit import score_predictions
from humourkit.corpora import from_frame, load
from humourkit.errors import InputError
from tests.support.made_up import CHINESE, HOSTILE, TRADITIONAL, unrelated, write_csv

TEXTS = unrelated(700, 40)


def frame(texts, labels, name):
    return from_frame(pandas.DataFrame({"text": texts, "label": labels}), name=name)


def answers(predictions):
    return pandas.DataFrame({"row": range(1, len(predictions) + 1), "prediction": predictions})


def scored(labels, predictions, leaked, **options):
    """The first `leaked` test rows are training rows too. The other training rows have the last label."""
    train = frame(TEXTS[:leaked] + TEXTS[600:], [*labels[:leaked], *[labels[-1]] * 100], "train")
    test = frame(TEXTS[: len(labels)], labels, "test")
    return score_predictions(test, answers(predictions), train=train, resamples=99, **options)


def test_each_kind_of_copy_is_leaked_and_the_json_has_the_promised_keys(cli):
    a, b, c, d = TEXTS[:4]
    retold = "".join(old if at % 3 else new for at, (old, new) in enumerate(zip(b, TEXTS[9], strict=True)))
    write_csv(
        "train.csv",
        [(TRADITIONAL, "x"), (a[:-2] + "改了", "x"), (retold, "y"), (TEXTS[5] + c + TEXTS[6], "x")],
    )
    write_csv("test.csv", [(CHINESE, "x"), (a, "y"), (b, "y"), (c, "x"), (d, "y")])
    answers(list("xxyyy")).to_csv("p.csv", index=False)
    found = cli("audit score test.csv --predictions p.csv --json").json
    assert [leak["kind"] for leak in found["leaks"]] == ["identical", "near", "retold", "fragment"]
    assert [(found[on]["rows"], found[on]["model"]["accuracy"]) for on in ("all", "leaked", "clean")] == [
        (5, 0.6),
        (4, 0.5),
        (1, 1),
    ]
    baselines = {name: score["accuracy"] for name, score in found["leaked"]["baselines"].items()}
    assert baselines == {"majority": 0.5, "length": 0.5, "copy": 0.75}
    assert found["all"]["model"]["low"] < 0.6 < found["all"]["model"]["high"]
    assert found["verdict"] == "too-few"
    assert cli("audit score test.csv --predictions p.csv --kinds near --json").json["leaked"]["rows"] == 2


@pytest.mark.parametrize(
    ("on_leaked", "verdict"),
    [
        ("as usual", "label-mix"),
        ("the majority", "label-mix"),
        ("remembers", "inflated"),
        ("wrong", "deflated"),
    ],
)
def test_the_verdict_allows_for_label_mix(on_leaked, verdict):
    labels = [int(at % 10 > 0) for at in range(200)] + [at % 2 for at in range(400)]
    # Right on half of class 0, and on nearly all of class 1.
    usual = [1 if at // 10 % 2 else label * (at % 50 != 1) for at, label in enumerate(labels)]
    instead = {
        "as usual": usual,
        "the majority": [1] * 200,
        "remembers": labels,
        "wrong": [1 - x for x in labels],
    }
    result = scored(labels, instead[on_leaked][:200] + usual[200:], 200)
    assert result.verdict == verdict
    assert (result.leaked.model.accuracy > result.clean.model.accuracy + 0.1) == (on_leaked != "wrong")


@pytest.mark.parametrize("remembers", [False, True])
def test_grades_get_rho_and_rmse_and_a_verdict_that_allows_for_their_spread(remembers):
    noise = np.random.default_rng(0)
    grades = noise.normal(0, np.where(np.arange(500) < 150, 0.4, 1)).round(3)
    guesses = np.where((np.arange(500) < 150) & remembers, grades, 0.3 * grades + noise.normal(0, 0.3, 500))
    result = scored(grades.tolist(), guesses, 150)
    assert result.clean.model.rho == pytest.approx(spearmanr(grades[150:], guesses[150:]).statistic)
    assert result.all.model.rmse == pytest.approx(np.mean((grades - guesses) ** 2) ** 0.5)
    assert (result.all.model.accuracy, result.leaked.baselines["copy"].rmse) == (None, 0)
    assert result.leaked.model.rmse < result.clean.model.rmse_low
    assert result.verdict == ("inflated" if remembers else "label-mix")


def test_undeclared_whole_numbers_are_classes_until_a_prediction_lies_between_them():
    labels = list(range(16)) * 3
    as_classes, as_grades = (scored(labels, [first, *labels[1:]], 4).all.model for first in (1, 0.5))
    assert (as_classes.accuracy, as_classes.rho) == (47 / 48, None)
    assert (as_grades.accuracy, as_grades.rmse) == (None, pytest.approx(0.5 / 48**0.5))


def test_the_baselines_learn_from_the_training_rows_alone():
    def rows(texts, short, long):
        lengths = [random.Random(text).choice([14, 15, 30, 40]) for text in texts]
        return [text[:n] for text, n in zip(texts, lengths, strict=True)], [
            short if n < 35 else long for n in lengths
        ]

    train = frame(*rows(TEXTS[:100], "a", "b"), "train")
    for labels, accuracy in (("ab", 1), ("ba", 0)):
        test = frame(*rows(TEXTS[100:160], *labels), "test")
        baselines = score_predictions(test, answers(["a"] * 60), train=train, resamples=39).all.baselines
        assert baselines["length"].accuracy == accuracy
        assert baselines["majority"].accuracy == test.labels.count("a") / 60


@pytest.mark.parametrize(
    ("leaked", "verdict", "empty"), [(0, "no-leaks", "leaked"), (20, "all-leaked", "clean")]
)
def test_an_empty_side_has_no_figures(leaked, verdict, empty):
    result = scored(["a", "b"] * 10, ["a"] * 20, leaked, rival=answers(["b"] * 20))
    side = getattr(result, empty)
    assert (result.verdict, side.rows, side.model.accuracy, side.against_rival) == (verdict, 0, None, {})


def test_a_rival_is_tested_on_each_set_of_rows():
    labels = ["a", "b"] * 50
    result = scored(labels, labels, 40, rival=answers(["a"] * 40 + labels[40:]))
    assert result.leaked.against_rival["accuracy"].p == pytest.approx(2 * 0.5**20)
    assert result.all.against_rival["accuracy"].difference.value == pytest.approx(0.2)
    assert result.clean.against_rival["accuracy"].p == result.clean.against_rival["macro_f1"].p == 1


def test_the_signature_follows_the_predictions_and_not_their_spelling():
    signatures = [scored([0, 1] * 5, each * 5, 4).signature for each in ([0, 1], ["0.0", "true"], [1, 1])]
    assert signatures[0] == signatures[1] != signatures[2]


@pytest.mark.parametrize(
    "named", ["demo", "demo/test", "a/test.csv", "a/*.csv", "b/test/x.csv", "c.csv --split-column side"]
)
def test_a_task_brings_its_own_training_rows(cli, named):
    sides = {side: load(f"demo/{side}").to_pandas().assign(side=side) for side in ("train", "test")}
    for side, rows in sides.items():
        for path in map(Path, (f"a/{side}.csv", f"b/{side}/x.csv")):
            path.parent.mkdir(parents=True, exist_ok=True)
            rows.to_csv(path, index=False)
    pandas.concat(sides.values()).to_csv("c.csv", index=False)
    answers([3] * 23).to_csv("p.csv", index=False)
    found = cli("audit score --predictions p.csv --json --resamples 39", named).json
    assert (found["all"]["rows"], found["leaked"]["rows"]) == (23, 9)


@pytest.mark.parametrize(
    ("named", "message"),
    [
        ("mine.csv", "no training split"),
        ("demo/train", "no training split"),
        ("demo --train demo", "which is being scored"),
        ("mine.csv --train ./mine.csv", "which is being scored"),
        ("demo mine.csv", "One task is scored at a time"),
        ("mine.csv --label-column none --train demo", "no labels"),
        ("demo --train ccl2019/task2/train", "task2_train.csv"),
    ],
)
def test_what_cannot_be_scored_is_refused(cli, named, message):
    write_csv("mine.csv", [(text, 1) for text in TEXTS[:23]])
    answers([1] * 23).to_csv("p.csv", index=False)
    ran = cli("audit score --predictions p.csv", named)
    assert (ran.code, message in ran.err) == (2, True), ran.err


def test_labels_of_another_kind_define_leaks_and_teach_no_baseline():
    test = load("demo/test")
    other = from_frame(pandas.DataFrame({"text": test.texts[:5], "label": 1}), "popularity")
    result = score_predictions(test, answers([3] * 23), train=other, resamples=39)
    assert (result.leaked.rows, result.all.baselines["copy"].accuracy) == (5, None)
    assert result.all.baselines["majority"].accuracy == test.labels.count("3") / 23


def test_users_text_stays_text(cli):
    rows = list(zip(TEXTS, HOSTILE * 2, strict=False))
    write_csv("train.csv", rows[:5]), write_csv("test.csv", rows)
    answers(HOSTILE * 2).to_csv("p.csv", index=False)
    ran = cli("audit score test.csv --predictions p.csv")
    assert (ran.code, "\x1b" in ran.out, "\n::error" in ran.out, "[red]not" in ran.out) == (
        0,
        False,
        False,
        True,
    )


def test_a_scan_s_hits_say_what_is_leaked_and_join_a_named_training_set():
    test = load("demo/test")
    hits = pandas.DataFrame({"row": [22, 22, 23], "document": [1, 2, 2]})
    alone = score_predictions("demo", answers([3] * 23), hits=hits, resamples=39)
    assert [leak.row.number for leak in alone.leaks] == [22, 23]
    both = score_predictions(test, answers([3] * 23), hits=hits, train="demo/train", resamples=39)
    by_copies = score_predictions("demo", answers([3] * 23), resamples=39)
    assert {leak.row for leak in both.leaks} == {leak.row for leak in (*alone.leaks, *by_copies.leaks)}
    with pytest.raises(InputError, match="are not of the rows"):
        score_predictions(test, answers([3] * 23), hits=hits.assign(row=24))
    with pytest.raises(InputError, match="not from `audit contamination"):
        score_predictions(test, answers([3] * 23), hits=answers([3] * 23))


def test_subtask_1_is_origin_and_its_gap_is_label_mix(cli, real):
    answers(["not generated"] * 4106).to_csv("p.csv", index=False)
    ran = cli("audit score ccl2019/task1/test --predictions p.csv --resamples 39")
    assert "Labels: origin" in ran.out and "mostly label mix" in ran.out
    assert "The majority's is 0.919 on leaked rows and 0.686 on clean ones" in ran.out
