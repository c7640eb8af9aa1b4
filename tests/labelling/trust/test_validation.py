import json
import random
from pathlib import Path

import pytest
from sklearn.metrics import roc_auc_score

from humourkit.audit import families_of
from humourkit.corpora import load
from humourkit.corpora.public import manifest
from humourkit.errors import InputError
from humourkit.labelling import Calibration, open_run, validate_run
from humourkit.labelling.trust.thresholds import fitting_half
from humourkit.prompts import load_taxonomy
from tests.support.made_up import unrelated, write_csv
from tests.support.runs import TAXONOMY, said, synthetic_run

JOKES = unrelated(200)


def noisy(text, truth):
    """Like the small model: nearly always yes, with probabilities that still tell the two apart."""
    return 0.55 + 0.2 * truth + 0.24 * random.Random(text).random()


@pytest.fixture
def runs():
    corpus = write_csv("jokes.csv", [(joke, at % 2) for at, joke in enumerate(JOKES)])
    synthetic_run(
        "model",
        corpus,
        lambda row, _: said("irony", "homophone", homophone=noisy(row.text, row.label == "1")),
    )
    synthetic_run(
        "person",
        corpus,
        lambda row, _: (
            said("irony", "homophone") if row.label == "1" else said("fallacy", unsure=row.number < 20)
        ),
        labeller="human",
    )
    return corpus


def test_against_a_person(runs):
    result = validate_run("model", against="person", resamples=200)
    assert (result.primary.rows, result.primary.unsure) == (190, 10)
    assert result.primary.agreement.pairwise.value == pytest.approx(100 / 190)
    check = next(each for each in result.people if each.label == "homophone")
    assert (check.answered.recall.value, check.answered.lift.value) == (1, 1)
    sure = [(at % 2, noisy(joke, at % 2)) for at, joke in enumerate(JOKES) if at % 2 or at > 19]
    assert check.auc.value == pytest.approx(roc_auc_score(*zip(*sure, strict=True)))
    assert check.held_out.calibrated.lift.value > 4
    fitted = next(each for each in result.thresholds if each.category == "homophone")
    held = check.held_out.calibrated
    assert fitted.positives + fitted.negatives + held.positives + held.negatives == 190


def test_held_out_rows_do_not_move_a_threshold(runs):
    fitting = fitting_half(dict(zip(JOKES, range(200), strict=True)), 0)

    def answer(row, _):
        return said("irony", homophone=noisy(row.text, (row.label == "1") == (row.text in fitting)))

    first, second = (
        validate_run(run, against="person", resamples=20)
        for run in ("model", synthetic_run("other", runs, answer))
    )
    assert first.calibration.thresholds == second.calibration.thresholds != {}
    with pytest.raises(InputError, match="is an input"):
        first.calibration.save(first.calibration.inputs[0], overwrite=True)
    assert next(each for each in second.people if each.held_out).held_out.calibrated.lift.value < 0.5


def test_a_family_is_never_split():
    texts = JOKES[:40] + [joke + "啊" for joke in JOKES[:40]]
    fitting = fitting_half(dict(zip(texts, families_of(texts), strict=True)), 0)
    assert 20 < len(fitting) < 60
    assert all((joke in fitting) == (joke + "啊" in fitting) for joke in JOKES[:40])


def test_a_saved_calibration_sets_the_labels_of_an_export(runs, cli):
    before = Path("model/run.sqlite").read_bytes()
    assert cli("label validate model --against person --recall 0.5 --save-calibration c.json").code == 0
    threshold = json.loads(Path("c.json").read_text("utf-8"))["thresholds"]["homophone"]
    assert "calibration:" in cli("label export model --calibration c.json --out a.jsonl").out
    records = list(map(json.loads, Path("a.jsonl").read_text("utf-8").splitlines()))
    assert all((each["bonuses"] == "homophone") == (each["p_homophone"] >= threshold) for each in records)
    assert 35 < sum(each["bonuses"] == "homophone" for each in records) < 65
    assert Path("model/run.sqlite").read_bytes() == before
    assert "another model" in cli("label export person --calibration c.json --out b.csv").err
    assert "is an input" in cli("label export model --calibration c.json --out c.json --overwrite").err


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("{", "not valid JSON"),
        ("[]", "not a calibration"),
        ('{"model": "m", "question": "q", "thresholds": {"irony": "high"}}', "not a number from 0 to 1"),
        ('{"calibration_format": 9}', "Upgrade"),
    ],
)
def test_a_bad_calibration_is_named(runs, cli, content, message):
    Path("c.json").write_text(content)
    assert message in cli("label export model --calibration c.json --out a.csv").err


@pytest.mark.parametrize(
    ("answer", "primary", "further"),
    [
        (said("irony", further=["fallacy"], irony=0.4), "fallacy", ()),
        (said("irony", irony=0.4), "none", ()),
        (said("none", irony=0.6), "irony", ()),
        (said("fallacy", irony=0.6), "fallacy", ("irony",)),
    ],
)
def test_the_primary_mechanism_follows_the_thresholds(answer, primary, further):
    found = Calibration("m", "q", {"irony": 0.5}, "").applied_to(answer, TAXONOMY)
    assert (found.primary, found.further) == (primary, further)


def test_only_blind_people_are_a_reference(runs, cli):
    synthetic_run("judge", runs, lambda *_: said(), labeller="human-not-blind")
    for arguments, message in (
        ("model --against judge", "never counts towards accuracy"),
        ("person --against model", "not by a person"),
        ("model", "no labelled rows that people have labelled"),
        ("model --against person --recall 50", "--recall must"),
        ("model --control nope", "no control 'nope'"),
    ):
        ran = cli("label validate", arguments)
        assert (ran.code, message in ran.err) == (2, True), ran.err


def test_without_probabilities_there_is_no_auc(runs, cli):
    synthetic_run("bare", runs, lambda *_: said("irony"))
    result = cli("label validate bare --against person --json").json
    assert ({each["auc"] for each in result["people"]}, result["thresholds"]) == ({None}, [])
    assert (
        "no calibration to save" in cli("label validate bare --against person --save-calibration c.json").err
    )


def test_controls_hold_no_copy_of_any_chinesepun_text(real):
    """The run has few ChinesePun rows, and says yes to exactly the texts that ChinesePun has."""
    puns = set(load("chinesepun").normalised)
    jokes = load("ccl2019/task2/test")
    copies = {text for text, form in zip(jokes.texts, jokes.normalised, strict=True) if form in puns}
    synthetic_run(
        "run",
        ["chinesepun", "ccl2019/task2/test", "ccl2018/type"],
        lambda row, _: (
            said("none", "homophone") if row.text in copies or row.label == "homophonic" else said()
        ),
        take=lambda part: range(0, len(part), 2 if "2019" in part.name else 20),
    )
    found = {(each.label, each.control): each.answered for each in validate_run("run", resamples=20).puns}
    assert len(found) == 4
    study, cleaner = found["homophonic", "ccl2019"], found["homophonic", "ccl2018"]
    assert (study.recall.value, study.false_positive_rate.value) == (1, 0)
    assert 1950 < study.negatives < 2086 - 50
    assert cleaner.negatives == pytest.approx(load("ccl2018/type").labels[::20].count("3"), abs=2)
    assert [each.control for each in validate_run("run", controls=["ccl2018"], resamples=20).puns] == [
        "ccl2018"
    ] * 2


MAPPED = TAXONOMY.toml + '[human_labels.cmhl]\nIllogical = ["fallacy"]\n'


def test_cmhl_skills_go_through_the_mapping(real):
    skills = load("cmhl/skills/test")
    illogical = {
        text for text, label in zip(skills.texts, skills.labels, strict=True) if "Illogical" in (label or "")
    }
    synthetic_run(
        "run",
        "cmhl/test",
        lambda row, _: said("fallacy" if row.text in illogical else "none"),
        take=lambda _: range(300),
    )
    found = {each.label: each.answered for each in validate_run("run", resamples=20).mechanisms}
    assert (len(found), found["Illogical"].precision.value, found["Illogical"].recall.value) == (7, 1, 1)
    Path("mine.toml").write_text(MAPPED.replace('Illogical = ["fallacy"]', 'Illogical = ["irony"]'), "utf-8")
    assert validate_run("run", taxonomy="mine.toml", resamples=20).mechanisms[0].answered.recall.value == 0
    assert open_run("run").taxonomy.human_labels != load_taxonomy("mine.toml").human_labels


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('["fallacy"]', '["falacy"]', "not a category's id"),
        ("Illogical =", "illogical =", "'illogical' is not one"),
    ],
)
def test_a_slip_in_the_mapping_is_named(cli, old, new, message):
    Path("mine.toml").write_text(MAPPED.replace(old, new), "utf-8")
    assert message in cli("label taxonomy --taxonomy mine.toml").err


def test_a_corpus_to_validate_against_is_only_its_manifest(monkeypatch):
    """The demo corpus stands in for a new one, with its grades taken for labels."""
    (task,) = manifest._manifests()["demo"]["tasks"]
    mapping = {"title": "Demo", "categories": {"5": ["irony"], "1": ["rhyme", "unheard_of"]}}
    monkeypatch.setitem(task, "validation", mapping)
    synthetic_run("run", "demo", lambda row, _: said("irony" if row.label == "5" else "none"))
    irony, rhyme = validate_run("run", resamples=20).mechanisms
    assert (irony.name, irony.answered.precision.value) == ("irony, Demo 5", 1)
    assert (rhyme.categories, rhyme.answered.recall.value) == (("rhyme",), 0)
    Path("mine.toml").write_text(TAXONOMY.toml + '[human_labels.demo]\n1 = ["irony"]', "utf-8")
    (overridden,) = validate_run("run", taxonomy="mine.toml", resamples=20).mechanisms
    assert (overridden.label, overridden.categories) == ("1", ("irony",))
