"""A new kind of labeller needs only its class and a registry line. What it cannot assess is never "no"."""

import json
import sqlite3
from contextlib import closing
from pathlib import Path

import pandas
import pytest

from humourkit.errors import ModelError
from humourkit.labelling import (
    Answer,
    Labeller,
    export_consensus,
    label_health,
    measure_stability,
    open_labeller,
    open_run,
    plan_run,
    run_labelling,
    validate_run,
)
from humourkit.labelling.answers import PRIMARY, left_unassessed
from humourkit.labelling.labellers import LABELLERS, Configuration, LabellerChoice
from humourkit.measures.formula import laughter_time
from humourkit.prompts import answer_schema
from humourkit.study import run_study
from tests.support.made_up import unrelated, write_csv
from tests.support.runs import TAXONOMY, said, synthetic_run
from tests.support.stub_server import answer

TEXTS = [f"{text}{'!' * (at % 2)}{'?' * (at % 3 == 0)}" for at, text in enumerate(unrelated(120))]
OTHERS = tuple(name for name in TAXONOMY.ids if name not in ("irony", "rhyme"))


class Shouting(Labeller):
    """Hears irony in an exclamation, and finds no rhyme. In a question it judges only the rhyme."""

    assesses = ("irony", "rhyme")

    @property
    def configuration(self):
        return Configuration("shouting", "version 1", answer_schema(self.taxonomy), labeller="shouting")

    def label(self, texts):
        return list(map(self._answer, texts))

    def _answer(self, text):
        given = {"rhyme": 0.2} | ({} if "?" in text else {"irony": 0.9 if "!" in text else 0.1})
        primary = "irony" if given.get("irony", 0) > 0.5 else "none"
        return Answer(primary, (), (), None, given, not_assessed=left_unassessed(self.taxonomy, given))


@pytest.fixture
def run(cli, monkeypatch):
    monkeypatch.setitem(LABELLERS, "shouting", f"{__name__}:Shouting")
    write_csv("jokes.csv", [(text, 1 + 4 * (at % 2)) for at, text in enumerate(TEXTS)])
    assert cli("label run jokes.csv --label-kind funniness --model shouting --out run").code == 0
    return "run"


@pytest.fixture
def person():
    """Agrees on irony, and gives every fourth row a fallacy, which the labeller does not assess."""

    def given(row, _):
        return said("irony" if "!" in row.text else "fallacy" if row.number % 4 == 1 else "none", "polysemy")

    return synthetic_run("person", "jokes.csv", given, labeller="human")


def test_the_store_and_the_export_say_what_was_not_assessed(cli, run):
    with closing(sqlite3.connect("run/run.sqlite")) as database:
        stored = [json.loads(answer) for (answer,) in database.execute("SELECT answer FROM answers")]
    assert all(set(OTHERS) <= set(answer["not_assessed"]) for answer in stored)
    assert cli("label export run --out labels.csv").code == 0
    question, shout = pandas.read_csv("labels.csv").iloc[:2].itertuples()
    assert (shout.primary, shout.p_irony, shout.not_assessed) == ("irony", 0.9, " ".join(OTHERS))
    assert pandas.isna([question.primary, question.p_irony, shout.p_polysemy]).all()
    assert set(question.not_assessed.split()) == {*OTHERS, "irony"}


def test_health_counts_only_the_rows_that_were_assessed(run):
    health = label_health(run)
    assert (health.not_assessed, health.unused) == (OTHERS, ("rhyme",))
    assert (health.counts, health.no_mechanism) == ({"irony": 40, "rhyme": 0}, 40)
    assert health.shares["irony"].value == health.shares["none"].value == 0.5


def test_stability_and_accuracy_leave_out_what_was_not_assessed(run, person):
    (compared,) = measure_stability([run, person], resamples=50).comparisons
    assert (list(compared.labels), compared.not_assessed["irony"]) == (["irony", "rhyme"], 40)
    assert (compared.labels["irony"].pairwise.value, compared.labels["irony"].unsettled) == (1, 0)
    assert (compared.primary.pairwise.value, compared.not_assessed[PRIMARY]) == (1, 60)
    assert measure_stability([run, person], resamples=50).least_stable == ()
    validation = validate_run(run, against=person, resamples=50)
    irony, rhyme = validation.people
    assert (irony.answered.recall.value, irony.auc.value, irony.not_assessed) == (1, 1, 40)
    assert (rhyme.label, validation.not_assessed, validation.primary.rows) == ("rhyme", OTHERS, 60)


def test_a_labeller_has_no_vote_on_what_it_did_not_assess(run, person):
    assert export_consensus([run, person], "both.csv").unsettled == 0
    both = pandas.read_csv("both.csv")
    assert (set(both.bonuses), both.primary[0], both.not_assessed.isna().all()) == (
        {"polysemy"},
        "fallacy",
        True,
    )
    assert export_consensus(run, "alone.csv").unsettled == 0
    assert pandas.read_csv("alone.csv").not_assessed[1] == " ".join(OTHERS)


def test_the_study_and_the_formula_say_what_was_not_assessed(cli, run):
    Path("claims.toml").write_text('[[claims]]\nid = "puns"\nstatement = "Puns win."\nhigher = "polysemy"')
    (task,) = run_study(run, claims="claims.toml", resamples=100).tasks
    assert (task.rows, sum(task.rows_left_out.values()), task.not_assessed) == (80, 40, OTHERS)
    assert {w.id: w.rows for w in task.weights if w.weight.why_not != "not assessed"} == {
        "irony": 40,
        "rhyme": 0,
    }
    assert [claim.verdict for claim in task.claims] == ["not assessed"] * 2
    assert "probabilities" in {model.name for model in task.models}
    assert "puns is not assessed" in cli("label study run --claims claims.toml --resamples 100").out
    cli("label export run --out labels.csv")
    for source in (run, "labels.csv"):
        assert any("polysemy" in note and "not assessed" in note for note in laughter_time(source).notes)


def test_a_run_of_the_rules_in_format_2_opens_whole_and_resumes():
    Path("run").mkdir()
    with closing(sqlite3.connect("run/run.sqlite")) as database:
        database.executescript((Path(__file__).parents[1] / "runs/format-2-rules.sql").read_text("utf-8"))
    texts = ["早上喝碗汤，晚上吃块糖。", "我以为那是盐，结果是糖。"]
    assert [record.answer for record in open_run("run").records()] == open_labeller("rules").label(texts)
    write_csv("jokes.csv", [(text, 1) for text in (*texts, "蜗牛对乌龟说：你开慢点。")])
    resumed = run_labelling(plan_run("jokes.csv", "rules", out="run"))
    assert (resumed.reused, resumed.asked, len(resumed.health.not_assessed)) == (2, 1, 4)


def test_a_chat_model_labels_plain_texts_in_order(server):
    server.respond = lambda body: answer(body, primary=body["messages"][-1]["content"][0])
    labeller = open_labeller(LabellerChoice(server.model, base_url=server.url))
    answers = labeller.label(["B joke", "A joke", "B joke"])
    assert [each.primary for each in answers] == ["misunderstanding", "misdirection", "misunderstanding"]
    assert (labeller.assesses, answers[0].not_assessed) == (TAXONOMY.ids, ())
    with pytest.raises(ModelError, match="gave no answer"):
        labeller.label(["Z is no mechanism's letter"])
