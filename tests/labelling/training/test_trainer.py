"""Training on small synthetic sets, in which one word gives each label away."""

import json
import random
import shutil
from pathlib import Path

import numpy as np
import pandas
import pytest

from humourkit.audit import families_of
from humourkit.labelling import measure_stability, open_labeller, open_run, validate_run
from humourkit.labelling.answers import PRIMARY
from humourkit.labelling.training import models, train_labeller, trainer
from humourkit.study import run_study
from tests.support.made_up import write_csv
from tests.support.runs import said, synthetic_run

LETTERS = [chr(code) for code in range(0x4E00, 0x4E00 + 600)]
CUES = {"irony": "真棒", "fallacy": "所以", "none": "今天"}
FAST = "--encoder none"


def jokes(count, seed=0):
    draw = random.Random(seed)
    kinds = [draw.choice(list(CUES)) for _ in range(count)]
    return [("".join(draw.choices(LETTERS, k=draw.randrange(14, 30))) + CUES[kind], kind) for kind in kinds]


ROWS, NEW = jokes(400), jokes(60, seed=1)


def statuses(trained):
    return {each.category: each.check for each in trained.categories}


def primaries(model, rows=NEW):
    return [answer.primary for answer in open_labeller(str(model)).label([text for text, _ in rows])]


def truthful(row, _):
    return said(next(kind for kind, cue in CUES.items() if cue in row.text))


def test_a_labelled_file_gives_a_labeller_that_runs_resumes_and_exports(cli):
    trained = cli("label train", write_csv("mine.csv", ROWS), "--out model --json", FAST).json
    checked = {
        each["category"]: each["score"] for each in trained["categories"] if each["check"] == "checked"
    }
    assert set(checked) == {"irony", "fallacy"}
    assert all(
        score["auc"]["value"] > 0.95 and score["calibration_error"] < 0.1 for score in checked.values()
    )
    (language,) = trained["languages"]
    assert language["learnt"] + language["held_out"] == 400 and 50 < language["held_out"] < 110
    write_csv("new.csv", NEW)
    assert cli("label run new.csv --model model --out run --limit 20 --json").json["asked"] == 20
    assert cli("label run new.csv --model model --out run --json").json["reused"] == 20
    assert cli("label export run --out labels.csv").code == 0
    labels = pandas.read_csv("labels.csv")
    assert (labels.primary == labels.corpus_label).mean() > 0.9
    assert labels.p_irony.between(0, 1).all() and labels.p_rhyme.isna().all()
    assert "exaggeration" in labels.not_assessed[0] and "irony" not in labels.not_assessed[0]
    assert "mine.csv" in cli("label scope model").out


def test_the_folder_holds_no_pickle_and_the_same_sources_give_the_same_weights():
    first, second = (train_labeller(write_csv("mine.csv", ROWS), out, encoder="none") for out in "ab")
    assert first.signature == second.signature
    assert sorted(path.name for path in Path("a").iterdir()) == [
        "labeller.json",
        "texts.json",
        "weights-zh.npz",
    ]
    with np.load("a/weights-zh.npz", allow_pickle=False) as arrays:
        assert {arrays[name].dtype.kind for name in arrays} == {"f"}
    assert train_labeller("mine.csv", "c", encoder="none", seed=1).signature != first.signature


@pytest.mark.parametrize(
    "frame",
    [
        pandas.DataFrame(
            [(t, {"irony": "反语讽刺", "fallacy": "歪理"}.get(k, "无")) for t, k in ROWS],
            columns=["text", "label"],
        ),
        pandas.DataFrame(
            [(t, k, "", "") for t, k in ROWS], columns=["text", "primary", "further", "bonuses"]
        ),
        pandas.DataFrame(
            [(t, int(k == "irony"), int(k == "fallacy")) for t, k in ROWS],
            columns=["text", "irony", "fallacy"],
        ),
    ],
    ids=["names", "export", "columns"],
)
def test_each_shape_of_table_teaches_the_same(frame):
    frame.to_csv("shaped.csv", index=False)
    shaped = train_labeller("shaped.csv", "shaped", encoder="none")
    plain = train_labeller(write_csv("plain.csv", ROWS), "plain", encoder="none")
    assert {c.category: c.score for c in shaped.categories} == {c.category: c.score for c in plain.categories}


def test_a_users_own_classes_become_a_taxonomy(cli):
    names = {"irony": "冷笑话", "fallacy": 'a "dad" joke', "none": "=其他"}
    trained = train_labeller(
        write_csv("own.jsonl.csv", [(t, names[k]) for t, k in ROWS]), "model", encoder="none"
    )
    assert trained.languages[0].macro_f1 > 0.95
    assert cli("label run --model model --out run", write_csv("new.csv", NEW)).code == 0
    labels = open_run("run").to_pandas()
    assert (labels.primary_name == [names[kind] for _, kind in NEW]).mean() > 0.9
    assert np.allclose(labels.filter(regex="^p_type").sum(axis=1), 1, atol=1e-4)
    assert cli("label report run").code == 0


def test_a_row_of_a_class_that_is_not_assessed_is_given_no_other():
    train_labeller(
        write_csv("own.csv", [(text, f"kind_{kind}") for text, kind in ROWS]), "model", encoder="none"
    )
    card = json.loads(Path("model/labeller.json").read_text("utf-8"))
    next(each for each in card["scope"] if each["category"] == "kind_irony")["check"] = "not assessed"
    Path("model/labeller.json").write_text(json.dumps(card))
    answers = open_labeller("model").label([text for text, kind in NEW if kind == "irony"])
    assert np.mean([not answer.labels and PRIMARY in answer.not_assessed for answer in answers]) > 0.9


def test_a_models_run_and_peoples_runs_are_sources():
    corpus = write_csv("jokes.csv", ROWS)
    large = synthetic_run("large", corpus, truthful, take=lambda _: range(250))
    person = synthetic_run("person", corpus, truthful, labeller="human", take=lambda _: range(200, 400))
    trained = train_labeller([large, person], "model", encoder="none")
    assert (statuses(trained)["irony"], trained.languages[0].learnt + trained.languages[0].held_out) == (
        "checked",
        400,
    )
    assert ["model-labelled" in trained.credits[0], "human-labelled" in trained.credits[1]] == [True, True]
    assert np.mean(np.array(primaries("model")) == [kind for _, kind in NEW]) > 0.9


def test_what_does_not_beat_chance_and_length_is_not_assessed():
    draw = random.Random(2)
    rows = [(t, int(k == "irony"), draw.randrange(2), int(len(t) > 23)) for t, k in ROWS]
    trained = train_labeller(
        write_csv("a.csv", rows, ["text", "irony", "fallacy", "exposure"]), "model", encoder="none"
    )
    found = statuses(trained)
    assert (found["irony"], found["fallacy"], found["exposure"]) == (
        "checked",
        "not assessed",
        "not assessed",
    )
    (answer,) = open_labeller("model").label([NEW[0][0]])
    assert {"fallacy", "exposure"} <= set(answer.not_assessed) and list(answer.probabilities) == ["irony"]


def test_no_family_is_on_both_sides_even_across_sources():
    copies = [(f"{text[:5]}，{text[6:]}！", kind) for text, kind in ROWS]
    train_labeller([write_csv("a.csv", ROWS), write_csv("b.csv", copies)], "model", encoder="none")
    learnt, texts = (
        set(json.loads(Path("model/texts.json").read_text("utf-8"))),
        [t for t, _ in ROWS + copies],
    )
    sides = pandas.Series([text in learnt for text in texts]).groupby(families_of(texts))
    assert (sides.nunique().max(), sides.ngroups) == (1, 400)


def test_a_test_set_is_scored_and_its_copies_are_not_learnt_from():
    test = NEW + [(f"{text}！", kind) for text, kind in ROWS[:10]]
    trained = train_labeller(
        write_csv("a.csv", ROWS), "model", test=write_csv("test.csv", test), encoder="none"
    )
    (language,) = trained.languages
    assert (language.learnt, language.held_out, language.copies_left_out) == (390, 70, 10)


def test_only_the_test_says_what_is_true_of_its_rows():
    draw = random.Random(5)
    gold = write_csv("gold.csv", [(text, draw.choice(list(CUES))) for text, _ in ROWS[:150]])
    trained = train_labeller(
        [write_csv("a.csv", ROWS), write_csv("b.csv", ROWS)], "model", test=gold, encoder="none"
    )
    irony = next(each for each in trained.categories if each.category == "irony")
    assert (irony.check, irony.score.positives + irony.score.negatives) == ("not assessed", 150)


def test_people_overrule_a_model_and_their_own_ties_are_counted():
    corpus = write_csv("jokes.csv", ROWS)
    wrong = synthetic_run("wrong", corpus, lambda row, _: said("none" if "真棒" in row.text else "irony"))
    trained = train_labeller([wrong, corpus], "model", encoder="none")
    irony = next(each.score for each in trained.categories if each.category == "irony")
    assert irony.positives + irony.negatives == trained.languages[0].held_out and not trained.notes
    assert np.mean(np.array(primaries("model")) == [kind for _, kind in NEW]) > 0.9
    other = write_csv(
        "other.csv", [(text, "fallacy" if kind == "irony" else "irony") for text, kind in ROWS[:7]]
    )
    assert "7 texts" in train_labeller([corpus, other], "tied", encoder="none").notes[0]


def test_a_named_label_column_is_the_only_one_read_and_otherwise_both_are(cli):
    write_csv("a.csv", [(t, k, int(k == "none")) for t, k in ROWS], ["text", "label", "exposure"])
    for out, option, learnt in (("one", "--label-column label", 2), ("both", "", 3)):
        trained = cli("label train a.csv --json --out", out, option, FAST).json
        assert sum(each["check"] == "checked" for each in trained["categories"]) == learnt


def test_awkward_class_names_keep_their_meaning():
    names = {"irony": "A+", "fallacy": "-1", "none": "none"}
    trained = train_labeller(write_csv("a.csv", [(t, names[k]) for t, k in ROWS]), "model", encoder="none")
    assert trained.names == {"class_minus_1": "-1", "type_2": "A+", "class_none": "none"}


def test_an_export_is_credited_to_its_model_and_a_learned_ones_is_refused(cli):
    cli("label export --out large.csv", synthetic_run("large", write_csv("jokes.csv", ROWS), truthful))
    assert "model:large" in train_labeller("large.csv", "model", encoder="none").credits[0]
    cli("label run jokes.csv --model model --out run"), cli("label export run --out learned.csv")
    assert "Train on the run's folder" in cli("label train learned.csv --out again", FAST).err


def test_it_is_never_scored_on_what_it_learnt_from(cli):
    learnt = train_labeller(write_csv("a.csv", ROWS), "model", encoder="none").languages[0].learnt
    copies = [(f"{text[:5]}{text[6:]}", 1 + at % 5) for at, (text, _) in enumerate(ROWS + NEW)]
    cli("label run --label-kind funniness --model model --out run", write_csv("copies.csv", copies))
    person = synthetic_run("person", "copies.csv", truthful, labeller="human")
    validation = validate_run("run", against=person, resamples=50)
    assert (validation.learnt, validation.rows) == (learnt, 460 - learnt)
    (compared,) = measure_stability(["run", person], resamples=50).comparisons
    assert (compared.learnt, compared.rows, compared.left_out) == (learnt, 460 - learnt, 0)
    assert run_study("run", resamples=100).tasks[0].learnt_rows == learnt
    # A labeller that learns from that run has learnt, through it, from the first one's rows.
    cli("label run --model model --out taught", write_csv("more.csv", jokes(300, seed=3)))
    train_labeller("taught", "pupil", encoder="none")
    cli("label run copies.csv --model pupil --out second")
    assert validate_run("second", against=person, resamples=50).learnt == learnt
    assert (
        train_labeller("taught", "tested", test=person, encoder="none").languages[0].held_out == 460 - learnt
    )
    shutil.move("model", "renamed")
    assert "no longer in" in cli("label validate run --against person").err
    assert cli("label run copies.csv --label-kind funniness --model renamed --out run").code == 0
    assert validate_run("run", against=person, resamples=50).learnt == learnt


def test_a_retrained_folder_does_not_resume_an_earlier_run(cli):
    write_csv("a.csv", ROWS)
    cli("label train a.csv --out model", FAST), cli("label run a.csv --model model --out run --limit 5")
    Path("model/weights-notes.txt").touch()
    assert "not a labeller's" in cli("label train a.csv --out model --overwrite", FAST).err
    Path("model/weights-notes.txt").unlink()
    assert "--overwrite" in cli("label train a.csv --out model --seed 1", FAST).err
    assert cli("label train a.csv --out model --seed 1 --overwrite", FAST).code == 0
    assert "never mixed" in cli("label run a.csv --model model --out run").err


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("few.csv --out model", "too little to learn from"),
        ("slip.csv --out model", "row 401: 'irnoy' is not a category"),
        ("demo --out model", "a labeller learns classes"),
        ("bare.csv --out model", "--label-column"),
        ("a.csv --out . --overwrite", "not a labeller's"),
        ("a.csv --out a.csv", "is a file"),
        ("a.csv --out model --fine-tune 1", "cannot go with --encoder none"),
        ("a.csv --out model --language fr", "zh or en or any"),
        ("absent.csv --out model", "absent.csv"),
        ("a.csv --out model --test a.csv", "in the test set too"),
    ],
)
def test_bad_input_is_named_and_nothing_is_written(cli, arguments, message):
    (
        write_csv("a.csv", ROWS),
        write_csv("few.csv", ROWS[:20]),
        write_csv("slip.csv", [*ROWS, (NEW[0][0], "irnoy")]),
    )
    write_csv("bare.csv", [[text] for text, _ in ROWS], ["text"])
    before = set(Path().iterdir())
    ran = cli("label train", arguments, FAST)
    assert (ran.code, message in ran.err, set(Path().iterdir())) == (2, True, before), ran.err


def test_too_many_rows_are_refused_at_once(cli, monkeypatch):
    monkeypatch.setattr(trainer, "MOST_ROWS", 399)
    assert "400 labelled rows" in cli("label train --out model", write_csv("a.csv", ROWS), FAST).err


@pytest.mark.parametrize(
    ("file", "content", "message"),
    [
        ("labeller.json", '{"labeller_format": 99}', "later humourkit"),
        ("labeller.json", "{", "not a labeller's card"),
        ("weights-zh.npz", "cut", "Train it again"),
    ],
)
def test_a_damaged_folder_is_named(cli, file, content, message):
    train_labeller(write_csv("a.csv", ROWS), "model", encoder="none")
    Path("model", file).write_text(content)
    ran = cli("label run a.csv --model model")
    assert (ran.code, message in ran.err) == (2, True)


@pytest.fixture
def encoder():
    from tests.support.tiny import tiny_encoder

    return tiny_encoder("encoder", [*LETTERS, *"".join(CUES.values())])


def test_what_the_encoder_computes_is_stored_for_the_next_training(encoder, monkeypatch):
    first = train_labeller(write_csv("a.csv", ROWS), "a", encoder=encoder)
    assert np.mean(np.array(primaries("a")) == [kind for _, kind in NEW]) > 0.9
    monkeypatch.setattr(models.Encoder, "read", lambda *_: pytest.fail("it was encoded again"))
    assert train_labeller("a.csv", "b", encoder=encoder).signature == first.signature


def test_a_fine_tuned_encoder_changes_and_moves_with_its_folder(encoder):
    from safetensors.numpy import load_file

    trained = train_labeller(write_csv("a.csv", ROWS), "model", encoder=encoder, fine_tune=2)
    before, after = (load_file(f"{folder}/model.safetensors") for folder in (encoder, "model/encoder-zh"))
    changed = {name for name in before if not np.array_equal(before[name], after[name])}
    assert any("attention" in name for name in changed) and not any(
        "word_embeddings" in name for name in changed
    )
    shutil.rmtree(encoder), shutil.move("model", "moved")
    assert statuses(trained)["irony"] == "checked"
    assert np.mean(np.array(primaries("moved")) == [kind for _, kind in NEW]) > 0.9


def test_a_sample_of_the_real_corpora_teaches_homophones_and_their_evidence(real):
    trained = train_labeller("chinesepun", "model", encoder="none")
    scores = {(each.source, each.label): each for each in trained.labels}
    assert scores["chinesepun", "homophonic"].score.auc.value > 0.75
    assert scores["chinesepun", "homophonic"].evidence.value > 0.6
    assert scores["synthetic: puns made", "homophone"].score.auc.value > 0.75
    assert not Path("model/texts.json").exists()


@pytest.mark.parametrize("option", ["", "--label-column label"])
def test_an_export_of_a_learnt_labeller_is_refused_whichever_column_is_named(cli, option):
    rows = "".join(f"synthetic text {at},{'ab'[at % 2]},learned:old\n" for at in range(4))
    Path("export.csv").write_text(f"text,label,labelled_by\n{rows}", encoding="utf-8")
    assert (
        "was labelled by learned:old" in cli("label train export.csv --classes --out model", option, FAST).err
    )
