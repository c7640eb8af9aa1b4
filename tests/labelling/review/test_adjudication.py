"""Settling the rows on which synthetic runs disagree."""

from pathlib import Path

import openpyxl
import pandas
import pytest

from humourkit.errors import InputError
from humourkit.labelling import export_consensus, open_run
from humourkit.labelling.review import ledger, prepare_adjudication, prepare_review
from humourkit.prompts import load_taxonomy
from tests.labelling.review.synthetic import TAXONOMY, answer, asked, give, model_run, queue
from tests.support.made_up import unrelated, write_csv

TEXTS = [*unrelated(5), unrelated(5)[4] + "了"]
# A row each, and a run to each column. The last two rows are one family.
PRIMARIES = [
    ("irony", "irony", "irony"),
    ("irony", "irony", "fallacy"),
    ("irony", "none", "fallacy"),
    ("irony", None, None),
    (None, "irony", "none"),
    (None, "irony", "none"),
]


@pytest.fixture
def runs():
    corpus = write_csv("jokes.csv", [(text, "") for text in TEXTS])
    return [
        model_run(name, corpus, lambda row, _, at=at: PRIMARIES[row][at] and answer(PRIMARIES[row][at]))
        for at, name in enumerate("abc")
    ]


def test_the_most_disputed_rows_come_first_with_each_runs_answer(runs):
    review = prepare_adjudication(runs, "synthetic")
    shown = queue(review.folder)
    assert (review.blind, review.rows, review.repeats) == (False, 3, 0)
    order = [TEXTS.index(showing.text) for showing in shown]
    assert order.index(2) < order.index(1) and len({4, 5}.intersection(order)) == 1
    others = {source: given["primary"] for source, given in shown[order.index(2)].others.items()}
    assert others == {"model:a": "irony", "model:b": "none", "model:c": "fallacy"}
    assert {r.row.number: r.row.text for r in open_run(review.folder).rows()} == {
        n + 1: TEXTS[n] for n in order
    }
    assert prepare_adjudication([*runs[::-1], review.folder], "synthetic") == review


def test_a_workbook_shows_the_answers_and_its_labels_are_marked_not_blind(cli, runs):
    written = cli(
        "label review jokes.csv --annotator synthetic --adjudicate a c --workbook s.xlsx --json"
    ).json
    book = openpyxl.load_workbook("s.xlsx")
    assert [[cell.value for cell in row] for row in book.active["C1:E2"]] == [
        ["model:a", "model:c", "主要机理"],
        ["反语讽刺", "歪理", None],
    ]
    book.active["E2"] = "歪理"
    book.save("s.xlsx")
    ran = cli("label import s.xlsx")
    assert "not blind" in ran.out and "not read" not in ran.out
    assert cli("label export --out labels.csv", written["folder"]).code == 0
    assert "human-not-blind:synthetic" in Path("labels.csv").read_text("utf-8")
    refusal = cli("label validate a --against", written["folder"])
    assert (refusal.code, "never counts towards accuracy" in refusal.err) == (2, True)


def test_one_run_is_compared_with_its_own_samples():
    corpus = write_csv("jokes.csv", [(text, "") for text in TEXTS])
    run = model_run("a", corpus, lambda row, sample: answer("none" if row == sample == 2 else "irony"), 2)
    (showing,) = queue(prepare_adjudication([run], "synthetic").folder)
    assert (showing.text, list(showing.others)) == (TEXTS[2], ["model:a #1", "model:a #2"])


def test_rows_that_the_adjudicator_has_yet_to_answer_blind_are_held_back(runs):
    blind = prepare_review("jokes.csv", "synthetic", repeats=0).folder
    give(blind, {s.position: answer("exposure") for s in queue(blind) if s.text == TEXTS[1]})
    review = prepare_adjudication([runs[0], runs[2], blind], "synthetic")
    assert [showing.text for showing in queue(review.folder)] == [TEXTS[1]]
    assert "Left out 1 disputed row" in review.notes[-1]


def test_runs_that_cannot_be_adjudicated_are_refused(runs):
    Path("other.toml").write_text(TAXONOMY.toml.replace("押韵对仗", "押韵"), "utf-8")
    other = model_run("other", "jokes.csv", lambda *_: answer("none"), taxonomy=load_taxonomy("other.toml"))
    twin = model_run("twin", "jokes.csv", lambda *_: answer("irony"))
    prepare_adjudication(runs[:2], "synthetic", out="settled")
    for chosen, options, cause in [
        ([runs[0], other], {}, "different taxonomies"),
        ([runs[0], twin], {}, "The answers agree"),
        ([runs[0]], {}, "No row has two answers"),
        (runs, {"corpora": "demo"}, "No row has two answers"),
        ([runs[2], twin], {"out": "settled"}, "an adjudication of other runs"),
    ]:
        with pytest.raises(InputError, match=cause):
            prepare_adjudication(chosen, "synthetic", **options)
    assert not Path("runs").exists()


def test_a_run_whose_samples_tie_shows_each_of_them(runs):
    split = model_run("split", "jokes.csv", lambda _, sample: answer(["irony", "exposure"][sample - 1]), 2)
    shown = asked(prepare_adjudication([runs[0], split], "synthetic").folder)
    assert shown == {text: ["irony", "irony", "exposure"] for text in TEXTS[:4]}


def test_one_annotators_repeat_is_no_unanimity_and_hides_no_ruling():
    def say_of_all(review, name):
        run = open_run(review.folder)
        with ledger.writing(run.folder, run.configuration, run.taxonomy) as book:
            book.save([(showing, answer(name)) for showing in book.showings()], "synthetic")

    for who, name in (("a", "irony"), ("b", "fallacy")):
        say_of_all(prepare_review("demo", who, sample=22, repeats=1, out=who), name)
    say_of_all(prepare_adjudication(["a", "b"], "judge", out="judge"), "exaggeration")
    export_consensus(["a", "judge"], "labels.csv")
    labels = pandas.read_csv("labels.csv")
    assert (len(labels), set(labels.primary), set(labels.votes)) == (22, {"exaggeration"}, {1})
