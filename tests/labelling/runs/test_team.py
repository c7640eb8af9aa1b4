"""Several people's runs as one set of labels. Every answer is synthetic."""

import shutil
from pathlib import Path

import pandas
import pytest

from humourkit.errors import InputError
from humourkit.labelling import label_health, measure_stability, open_labels, report_on_labels, validate_run
from humourkit.labelling.review import prepare_adjudication
from humourkit.labelling.training.sources import load_sources
from humourkit.measures.formula import laughter_time
from tests.labelling.review.synthetic import say, two_annotators
from tests.support.made_up import unrelated, write_csv
from tests.support.runs import said, synthetic_run

TEXTS = unrelated(8)
DISPUTED = TEXTS[:2]


@pytest.fixture
def people():
    return two_annotators(TEXTS, DISPUTED, ("people/a", "people/b"))


def model(folder, **options):
    return synthetic_run(folder, "jokes.csv", lambda *_: said("irony"), **options)


def settle(runs, out="people/settled", name="synthetic-judge"):
    say(prepare_adjudication(runs, name, out=out).folder, dict.fromkeys(DISPUTED, "exposure"))
    return Path(out)


def primaries(run):
    return [None if each.answer.unsettled else each.answer.primary for each in run.rows()]


RULED, TIED = ["exposure"] * 2 + ["irony"] * 6, [None] * 2 + ["irony"] * 6


def test_a_ruling_settles_a_tie_wherever_a_run_is_taken(cli, people):
    assert primaries(open_labels(people)) == TIED
    before, settled = open_labels(people).signature, settle(people)
    assert primaries(open_labels("people")) == RULED
    assert open_labels("people").signature == open_labels([settled, *people[::-1]]).signature != before
    assert label_health("people").counts["exposure"] == 2
    assert len(laughter_time("people").gags) == 8
    (source,) = load_sources([*people, settled], None, None)
    assert primaries(source) == RULED

    assert cli("label export people --out all.csv").code == 0
    table = pandas.read_csv("all.csv")
    assert (list(table.primary), set(table.votes)) == (RULED, {2})
    assert list(table.labelled_by[1:3]) == [
        "human-not-blind:synthetic-judge",
        "human:synthetic-a + human:synthetic-b",
    ]
    assert cli("label export people/a people/b --out tied.csv").code == 0
    assert pandas.read_csv("tied.csv").unsettled[0] == "primary fallacy irony"
    assert cli("label export people --overwrite --out jokes.csv").code == 2


def test_a_ruling_made_out_of_a_models_sight_scores_it(people):
    settle(people), model("m")
    found = validate_run("m", against="people", resamples=20)
    assert (found.set_aside, found.primary.rows, found.primary.agreement.pairwise.value) == (0, 8, 0.75)
    report = report_on_labels(["m", "people"], resamples=20)
    assert (report.runs[0].validation, report.team.health) == (found, label_health("people"))
    comparisons = measure_stability(["m", "people"], resamples=20).comparisons
    assert next(c for c in comparisons if "consensus" in c.name).primary.pairwise.value == 0.75


def test_a_ruling_made_in_sight_of_a_model_scores_none_of_its_runs(cli, people):
    settle([*people, model("seen", model="maker/M")])
    again, other = model("again", model="m:latest", samples=2), model("other")
    for run, expected in (("seen", TIED), (again, TIED), (other, RULED)):
        assert primaries(open_labels("people", scoring=run)) == expected
    assert primaries(open_labels("people")) == RULED
    assert open_labels("people", scoring="seen").signature != open_labels("people").signature
    assert "Set aside 2 rulings" in cli("label validate again --against people --resamples 20").out
    comparisons = measure_stability(["seen", "people"], resamples=20).comparisons
    assert next(c for c in comparisons if "consensus" in c.name).primary.unsettled == 2
    # Once the run that was shown is lost, nothing says which labeller it was.
    shutil.rmtree("seen")
    assert primaries(open_labels("people", scoring=other)) == TIED


def test_an_export_that_lost_the_votes_on_disputed_rows_corrects_nothing(cli, people):
    settle(people), model("m")
    assert cli("label export people --out all.csv").code == cli("label import all.csv --out back").code == 0
    for command in ("estimate m --assume-random", "validate m"):
        ran = cli(f"label {command} --against back")
        assert (ran.code, "the only labels for 2 rows" in ran.err) == (2, True)
    assert cli("label estimate m --against back --against people/a").code == 0


def test_sight_carries_through_another_ruling_and_to_the_same_persons_next(people):
    first = settle([*people, model("m")], "first")
    second = settle([*people, first], "second", "synthetic-other")
    assert primaries(open_labels([*people, second], scoring="m")) == TIED
    afresh = settle(people, "afresh")
    assert primaries(open_labels([*people, afresh], scoring="m")) == RULED
    assert primaries(open_labels([*people, afresh, first], scoring="m")) == TIED


def test_each_person_has_one_vote_and_the_unsure_yield():
    corpus = write_csv("a.csv", [(text, "") for text in TEXTS])
    reordered = write_csv("b.csv", [(text, "") for text in TEXTS[::-1]])

    def person(folder, name, source, answer, **options):
        return synthetic_run(folder, source, lambda *_: answer, model=name, labeller="human", **options)

    twice = [person("a1", "a", corpus, said("irony")), person("a2", "a", reordered, said("irony"))]
    some = person("b", "b", corpus, said("fallacy"), take=lambda _: range(2))
    assert primaries(open_labels([*twice, some])) == TIED
    doubtful = [person(name, name, corpus, said("fallacy", unsure=True)) for name in "cd"]
    assert primaries(open_labels([*twice, *doubtful])) == ["irony"] * 8
    assert all(each.answer.unsure for each in open_labels(doubtful).rows())


def test_a_model_never_joins_peoples_labels(people):
    model("people/m")
    with pytest.raises(InputError, match="not by a person"):
        open_labels("people")
    assert [run.folder for run in open_labels("people", scoring="people/m").members] == people


def test_a_teams_labels_are_studied(cli):
    for name in "ab":
        synthetic_run(
            f"people/{name}",
            "demo",
            lambda row, _: said("irony" if row.number % 2 else "fallacy"),
            model=name,
            labeller="human",
        )
    found = cli("label study people --resamples 100 --json").json
    assert (found["labelled_by"], found["stability"][0]["name"]) == ("human:a, b", "a and b")
    assert found["tasks"] == cli("label study people/a --resamples 100 --json").json["tasks"]
