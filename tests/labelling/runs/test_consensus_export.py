"""Ties, the order of arguments, and signatures. The answers are synthetic."""

import json
import random
from dataclasses import replace
from pathlib import Path

import pytest

from humourkit.corpora import load
from humourkit.errors import InputError
from humourkit.labelling import (
    label_health,
    load_calibration,
    measure_stability,
    open_run,
    report_on_labels,
    validate_run,
)
from humourkit.labelling.labellers import Configuration
from humourkit.labelling.runs.calibration import Calibration, conditions_of
from humourkit.labelling.runs.export import export_consensus
from tests.support.made_up import unrelated, write_csv
from tests.support.runs import TAXONOMY, drawn, said, synthetic_run

JOKES = unrelated(30)
QUICK = {"resamples": 40}


def run(name, answer, labeller="human", **options):
    corpus = write_csv("jokes.csv", [(joke, 1) for joke in JOKES])
    return synthetic_run(name, corpus, answer, labeller=labeller, **options)


def random_run(name, labeller="human", seed=0, **options):
    return run(
        name, lambda row, n: drawn(random.Random(f"{name}{seed}{row.number}/{n}")), labeller, **options
    )


def test_no_order_of_runs_changes_a_result():
    model, people = random_run("model", "model", samples=2), [random_run(name) for name in "abcd"]

    def results(order):
        export_consensus(order, "all.csv", overwrite=True)
        against = [name for name in order if name != model]
        validation = validate_run(model, against=against, **QUICK)
        return validation, report_on_labels(order, **QUICK), Path("all.csv").read_bytes()

    first, draw = results([model, *people]), random.Random(0)
    assert first[0].primary.unsettled > 0
    assert all(results(draw.sample([model, *people], 5)) == first for _ in range(2))


def test_no_order_of_samples_changes_a_comparison():
    def comparisons(name, order):
        folder = run(
            name,
            lambda row, n: drawn(random.Random(row.number * 9 + order[n - 1])),
            "model",
            samples=3,
            model="m",
        )
        across, within = measure_stability([folder, random_run("person")], **QUICK).comparisons
        return across, within.confusions, vars(within.primary.cohen_kappa)

    first, second = comparisons("one", (0, 1, 2)), comparisons("other", (2, 0, 1))
    assert first[:2] == second[:2] and first[2] == pytest.approx(second[2])


def test_a_tie_between_two_people_is_counted_and_is_never_a_no(cli):
    def like_the_model(row, _):
        return said("irony" if row.number % 2 else "fallacy")

    run("model", like_the_model, "model"), run("a", like_the_model)
    run("b", lambda row, _: said("exaggeration") if row.number <= 10 else like_the_model(row, _))
    found = cli("label validate model --against a --against b --json").json
    assert found == cli("label validate model --against b --against a --json").json
    assert (found["primary"]["rows"], found["primary"]["unsettled"]) == (20, 10)
    irony = next(each for each in found["people"] if each["label"] == "irony")
    assert (irony["unsettled"], irony["answered"]["false_positive_rate"]["value"]) == (5, 0)
    assert "10 unsettled, because the votes tie" in cli("label validate model --against b --against a").out
    ran = cli("label stability b a --consensus all.csv")
    columns = load("all.csv", label_column="primary").table.columns
    assert "The votes tie on 10" in ran.err
    assert (columns["primary"][0] or None, columns["primary"][10]) == (None, "irony")
    assert set(columns["unsettled"][0].split()) == {"primary", "irony", "exaggeration"}
    cli("label report model a b --resamples 20")
    page = Path("labels.html").read_text("utf-8")
    assert "left out as unsettled" in page and "it needs at least 39 resamples" in page


def test_votes_that_always_tie_give_no_figure(cli):
    run("model", lambda *_: said(), "model"), run("a", lambda *_: said("irony")), run("b", lambda *_: said())
    (validation, *_) = (each["validation"] for each in cli("label report model a b --json").json["runs"])
    assert (validation["primary"]["rows"], validation["primary"]["agreement"]["pairwise"]["value"]) == (
        0,
        None,
    )


def test_a_signature_follows_every_input():
    model, person = random_run("model", "model"), random_run("a")
    other, part = (
        random_run("b", model="a"),
        random_run("c", "model", model="model", take=lambda _: range(20)),
    )
    signatures = [
        validate_run(scored, against=against, **QUICK | options).signature
        for scored, against, options in (
            (model, person, {}),
            (model, other, {}),
            (model, [person, other], {}),
            (part, person, {}),
            (person, other, {}),
            (other, person, {}),
            (model, person, {"seed": 1}),
            (model, person, {"resamples": 41}),
            (model, person, {"recall": 0.5}),
        )
    ]
    for runs in ([model, person], [model, other], [part, person]):
        signatures += [
            measure_stability(runs, **QUICK).signature,
            report_on_labels(runs, **QUICK).signature,
            export_consensus(runs, "all.csv", overwrite=True).signature,
        ]
    assert len(set(signatures)) == len(signatures)


def test_health_counts_a_family_once():
    retold = [JOKES[0] + chr(0x4E00 + at) for at in range(100)]
    corpus = write_csv("jokes.csv", [(joke, 1) for joke in (*JOKES[1:], *retold)])
    health = label_health(
        synthetic_run("a", corpus, lambda row, _: said("irony" if row.number > 29 else "fallacy"))
    )
    assert (health.families, health.counts["irony"], health.overused) == (30, 100, ("fallacy",))
    assert health.shares["irony"].value == pytest.approx(1 / 30)


FITTED = Configuration(
    "m", "a prompt", {}, {"temperature": 0.0, "top_logprobs": 20, "seed": 0}, precision="int8"
)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"precision": "bfloat16"}, "precision int8, and the run has precision bfloat16"),
        ({"precision": None}, "precision unknown"),
        ({"sampling": {**FITTED.sampling, "temperature": 0.7}}, "temperature 0.7"),
        ({"sampling": {**FITTED.sampling, "top_logprobs": 5}}, "top_logprobs 5"),
    ],
)
def test_a_calibration_is_refused_where_the_probabilities_move(change, message):
    Calibration("m", FITTED.question, {"irony": 0.5}, "", conditions_of(FITTED)).save("c.json")
    calibration = load_calibration("c.json")
    calibration.check_fits(replace(FITTED, sampling={**FITTED.sampling, "seed": 9}), TAXONOMY)
    with pytest.raises(InputError, match=message):
        calibration.check_fits(replace(FITTED, **change), TAXONOMY)


def test_a_fitted_calibration_records_its_conditions_and_an_older_file_opens():
    model = run("model", lambda *_: said(irony=0.7), "model")
    fitted = validate_run(model, against=random_run("a"), **QUICK).calibration
    assert fitted.conditions == {"labeller": "model", "precision": None}
    stored = {"calibration_format": 1, "model": "model", "question": fitted.question, "signature": "s"}
    Path("c.json").write_text(json.dumps({**stored, "thresholds": {"irony": 0.5}}))
    assert {row.answer.primary for row in open_run(model, calibration="c.json").rows()} == {"irony"}
    with pytest.raises(InputError, match="precision unknown, and the run has precision int8"):
        load_calibration("c.json").check_fits(
            replace(open_run(model).configuration, precision="int8"), TAXONOMY
        )
