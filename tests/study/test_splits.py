"""The published split, and a shift between splits that must not pass for skill."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from sklearn.linear_model import LinearRegression

from humourkit.labelling import open_run
from humourkit.study import run_study
from tests.support.made_up import write_csv
from tests.support.runs import said
from tests.support.simulated import graded, null_sample, random_texts, write_run

QUICK = {"resamples": 100}
MECHANISMS = "fallacy", "exaggeration"


def write_split(folder, split, texts, grades, answers):
    part = replace(graded(texts, list(grades), f"jokes/{split}"), task="jokes", split=split)
    return write_run(folder, part, answers)


def shifted(folder, splits=("train", "test")):
    """The test split has higher grades, longer texts with a word of their own, and more logical labels."""
    for split in splits:
        later = split == "test"
        random = np.random.default_rng(int(later))
        texts = [text + "哈哈哈哈哈哈哈哈" * later for text in random_texts(150, random)]
        answers = [
            said("fallacy" if lot < 0.2 + 0.6 * later else "exaggeration" if lot < 0.9 else "none")
            for lot in random.random(150)
        ]
        write_split(folder, split, texts, random.integers(1, 4, 150) + 2 * later, answers)
    return folder


@pytest.mark.parametrize("options", [{}, {"folds": 3}, {"test": 0.5}], ids=["published", "folds", "test"])
def test_a_shift_between_splits_is_no_skill(options):
    (task,) = run_study(shifted("run"), **options, **QUICK).tasks
    (claim,) = task.claims
    assert task.design.published == (not options)
    assert claim.higher.mean_grade - claim.lower.mean_grade > 1
    # Pooled, the n-grams, the length and the labels would each have a rho of over 0.4.
    assert all(abs(model.rho.value) < 0.2 for model in task.models)
    rows = list(open_run("run").rows())
    later, grades = np.array([(r.row.part == "jokes/test", float(r.row.label)) for r in rows]).T
    logical, used = (
        np.array([r.answer.primary in names for r in rows]) for names in (["fallacy"], MECHANISMS)
    )
    within = LinearRegression().fit(np.column_stack([logical, later])[used], grades[used]).coef_[0]
    assert claim.difference.value == pytest.approx(within, abs=1e-6)
    assert all(abs(each.weight.value or 0) < 0.5 for each in task.weights)


def test_the_published_split_is_scored_and_its_copies_train_nothing(cli):
    sample = null_sample(200, 0, duplicated=False)
    columns = sample.corpus.texts, sample.corpus.labels, sample.answers
    for split, rows in (("train", slice(150)), ("dev", slice(150, 170)), ("test", slice(100, 150))):
        write_split("run", split, *(column[rows] for column in columns))
    found = cli("label study run --resamples 100 --json").json
    (task,) = found["tasks"]
    assert (task["scored_parts"], task["scored_rows"], task["copies_left_out"]) == (["jokes/test"], 50, 50)
    assert next(m["rho"]["low"] for m in task["models"] if m["name"] == "ngrams") < 0
    assert "split:published" in found["signature"]
    shown = cli("label study run --resamples 100 --out study.html").out
    for text in (" ".join(shown.split()), Path("study.html").read_text("utf-8")):
        assert "on the published split" in text and "with under 20 joke families on a side" in text


def test_a_test_split_that_is_too_small_is_cross_validated():
    sample = null_sample(60, 0, duplicated=False)
    for split, rows in (("train", slice(50)), ("test", slice(50, 60))):
        write_split("run", split, sample.corpus.texts[rows], sample.corpus.labels[rows], sample.answers[rows])
    study = run_study("run", **QUICK)
    assert (study.design.folds, study.tasks[0].scored_rows) == (5, 60)


def test_no_order_of_splits_or_files_changes_a_study():
    first, second = shifted("one"), shifted("other", ("test", "train"))
    assert run_study(first, folds=2, **QUICK).tasks == run_study(second, folds=2, **QUICK).tasks
    for name, step in (("a", 7), ("b", 11)):
        rows = [(f"jokes/{split}", n, n * step % 13) for split in ("train", "test") for n in range(1, 151)]
        write_csv(f"{name}.csv", rows, ("part", "row", "score"))
        Path(f"{name}.toml").write_text(f"[[claims]]\nid = '{name}'\nstatement = 's'\nhigher = 'none'")
    forwards, backwards, fewer, compared = (
        run_study(
            first, scores=[f"{n}.csv" for n in names], claims=[f"{n}.toml" for n in names], **more, **QUICK
        )
        for names, more in (("ab", {}), ("ba", {}), ("a", {}), ("ab", {"stability_with": second}))
    )
    assert forwards == backwards
    assert len({each.signature for each in (forwards, fewer, compared)}) == 3


def test_a_lead_over_a_baseline_that_the_test_split_reverses_is_no_skill(cli):
    sample = null_sample(200, 0, duplicated=False)
    for split, rows, sign in (("train", slice(100), 1), ("test", slice(100, 200), -1)):
        texts = sample.corpus.texts[rows]
        write_split("run", split, texts, [50 + sign * len(text) for text in texts], sample.answers[rows])
    shown = " ".join(cli("label study run --resamples 100").out.split())
    assert "The lead of Fitted categories over Fitted length shows no skill" in shown


def test_a_row_whose_samples_tie_is_left_out_and_counted():
    sample = null_sample(60, 0, duplicated=False)
    once = [said("irony")] * 30 + [said()] * 30
    write_run("run", sample.corpus, once, [said()] * 5 + once[5:])
    (task,) = run_study("run", folds=2, **QUICK).tasks
    assert (task.rows, task.rows_left_out) == (55, {"majority among the samples": 5})


def test_cmhl_shows_no_skill_that_is_only_its_split(cli, real):
    assert cli("label run cmhl --model rules --limit 900 --out run").code == 0
    (task,) = run_study("run", **QUICK).tasks
    ngrams = next(model.rho for model in task.models if model.name == "ngrams")
    assert task.scored_parts == ("cmhl/test",) and ngrams.low < 0 < ngrams.high < 0.2
