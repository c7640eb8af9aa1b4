"""The shipped labellers. Every joke here is model-written."""

import json
import re
from pathlib import Path

import pandas
import pytest

from humourkit.audit import families_of
from humourkit.corpora import load
from humourkit.labelling import open_labeller, open_run, validate_run
from humourkit.labelling.answers import PRIMARY
from humourkit.labelling.labellers.learned import labeller as learned
from humourkit.reports import tables
from tests.support.made_up import HOSTILE, write_csv
from tests.support.runs import said, synthetic_run

# Each pun, its twin with the ordinary word, the pun's character, and the ordinary one.
TWINS = [
    ("水果摊的老板想和大家蕉个朋友。", "水果摊的老板想和大家交个朋友。", "蕉", "交"),
    ("程序员过年互相祝福：码到成功！", "程序员过年互相祝福：马到成功！", "码", "马"),
    ("烤肉店开张，老板说要全力以付。", "烤肉店开张，老板说要全力以赴。", "付", "赴"),
    ("銀行職員互相祝福：錢程似錦！", "銀行職員互相祝福：前程似錦！", "錢", "前"),
]
FAST = open_labeller("learned-fast")


@pytest.fixture(scope="module", params=["learned-fast", "learned"])
def shipped(request):
    if request.param == "learned":
        request.getfixturevalue("distilgpt2")  # Where one model can be downloaded, the encoders can.
    return open_labeller(request.param)


def test_a_pun_outscores_its_twin_and_its_words_are_found(shipped):
    puns, twins = (shipped.label([pair[side] for pair in TWINS]) for side in range(2))
    right = 0
    for pun, twin, (text, _, written, heard) in zip(puns, twins, TWINS, strict=True):
        assert pun.probabilities["homophone"] > twin.probabilities["homophone"], text
        assert pun.evidence in text and 0 < len(pun.evidence) <= 4
        right += written in pun.evidence and heard in pun.sounds_like
    assert right >= 3


def test_english_has_puns_and_no_mechanism_assessed(shipped):
    puns = {
        "The baker said that he kneaded a holiday.": "kneaded",
        "The florist left early, having run out of thyme.": "thyme",
        "The horse could not sing, because he was a little hoarse.": "hoarse",
        "The fisherman said that his catch was good for the sole.": "sole",
    }
    *answers, plain = shipped.label([*puns, "The train to Leeds leaves at nine."])
    assert sum(answer.evidence == word for answer, word in zip(answers, puns.values(), strict=True)) >= 3
    for pun in answers:
        assert set(pun.probabilities) == {"homophone", "polysemy"}
        assert pun.probabilities["homophone"] > plain.probabilities["homophone"]
    assert {PRIMARY, "irony", "rhyme"} <= set(pun.not_assessed)


def test_plain_sentences_are_not_called_puns(shipped):
    texts = [
        "今天下午的会议改到三点。",
        "请把窗户关上",
        "这本书我已经看完了，明天还给你。",
        "The train leaves at nine.",
    ]
    assert [answer.bonuses for answer in shipped.label(texts)] == [()] * 4


def test_rows_with_no_mechanism_assessed_get_no_time_and_are_counted(cli):
    health = cli("label run demo --model learned-fast --out run --json").json["health"]
    cli("label export run --out labels.csv")
    for source in ("run", "labels.csv"):
        timed = cli("measure formula --json", source).json
        assert (len(timed["gags"]), health["mechanisms_not_assessed"]) == (83, 41)
        assert "Left out 41 rows in which no mechanism was assessed." in timed["notes"]


def test_an_answer_does_not_depend_on_its_batch(shipped):
    texts = [*load("demo").texts[:12], TWINS[0][0]]
    for together, alone in zip(
        shipped.label(texts), (shipped.label([text])[0] for text in texts), strict=True
    ):
        assert together.probabilities == pytest.approx(alone.probabilities, abs=0.02)


def test_any_text_gets_an_answer_whose_evidence_is_a_span_of_it(shipped):
    odd = [*HOSTILE, "🙂", "〇𠀀", "长" * 50_000, "[MASK]<mask>", "ﬁ㍿İ\u200b", " \n", "\ud83d"]
    texts = [
        *(f"{text}这是一个笑话呀{text}" for text in odd),
        *(f"this is the joke {text}" for text in odd),
        "笑",
        "",
    ]
    for text, answer in zip(texts, shipped.label(texts), strict=True):
        assert answer.evidence in text and all(0 <= p <= 1 for p in (answer.probabilities or {}).values())


def test_another_language_is_left_out_and_not_called_english(cli):
    texts = [
        "¿Qué hace una abeja en el gimnasio? Zumba.",
        "これは面白い冗談ではありません。",
        "This is a joke.",
        "这是笑话",
    ]
    result = cli(
        "label run --model learned-fast --json", write_csv("a.csv", [[t] for t in texts], ["text"])
    ).json
    assert (result["labelled"], result["unread_rows"]) == (2, 2)


def test_the_export_and_the_page_give_the_evidence(cli):
    write_csv("a.csv", [[f"<b>{pun}"] for pun, *_ in TWINS], ["text"])
    cli("label run a.csv --model learned-fast --out run"), cli("label export run --out labels.csv")
    labels = pandas.read_csv("labels.csv", keep_default_na=False)
    assert "蕉" in labels.evidence[0] and "交" in labels.sounds_like[0]
    assert (labels.p_rhyme == "").all() and "free_pun" in labels.not_assessed[0]
    assert cli("label report run --out page.html").code == 0
    page = Path("page.html").read_text("utf-8")
    assert re.search(r"<mark[^>]*>[^<]*蕉[^<]*</mark>", page) and "<b>水果" not in page


@pytest.mark.parametrize("name", ["learned-fast", "learned"])
def test_the_scope_covers_every_category_and_language(cli, name):
    stated = {(s["language"], s["category"]): s for s in cli("label scope --json", name).json["categories"]}
    assert len(stated) == 32
    assert (stated["zh", "rhyme"]["check"], stated["en", "irony"]["check"]) == ("unchecked", "not assessed")
    assert "ccl2018/type" in stated["zh", "homophone"]["learnt_from"]
    for each in (each for each in stated.values() if each["check"] == "checked"):
        assert each["score"]["auc"]["low"] > each["score"]["length_auc"] >= 0.5


def test_every_labeller_has_a_scope(cli):
    assert tables(FAST.scope())["scope"].status.notna().tolist() == [True] * 32
    assert "Not assessed: implication" in cli("label scope rules").out
    assert {each["check"] for each in cli("label scope local-35b --json").json["categories"]} == {"unchecked"}


def test_without_the_local_extra_the_fast_one_is_suggested(cli, monkeypatch):
    monkeypatch.setattr(learned, "has_local_extra", lambda: False)
    ran = cli("label run demo --model learned")
    assert (ran.code, "learned-fast" in ran.err, Path("runs").exists()) == (2, True, False)


def test_the_shipped_folders_hold_small_weights_and_no_text():
    for folder in (Path(learned.__file__).parent / "weights").iterdir():
        assert sorted(path.name for path in folder.iterdir()) == [
            "labeller.json",
            "weights-en.npz",
            "weights-zh.npz",
        ]
        assert sum(path.stat().st_size for path in folder.iterdir()) < 5_000_000
        assert json.loads((folder / "labeller.json").read_text("utf-8"))["learnt"]["own"] == {}


def test_validation_needs_the_training_corpora_and_says_so(cli):
    cli("label run demo --model learned-fast --out run")
    synthetic_run("person", "demo", lambda *_: said(), labeller="human")
    ran = cli("label validate run --against person")
    assert (ran.code, "never scored on rows that it learnt from" in ran.err) == (2, True)
    assert "were not counted" in cli("label study run --resamples 100").out


def test_a_fifth_of_the_families_are_left_out_and_only_those_are_scored(cli, real):
    learnt = set(FAST.learnt.texts())
    assert learnt == set(open_labeller("learned").learnt.texts())
    texts = [
        text for name in ("chinesepun", "ccl2018/type", "cmhl", "pun2pun/zh") for text in load(name).texts
    ]
    sides = pandas.Series([text in learnt for text in texts]).groupby(families_of(texts))
    assert sides.max().mean() == pytest.approx(0.8, abs=0.015)
    cli("label run ccl2018/type --model learned-fast --out run --limit 2000")
    held = {row.row.text for row in open_run("run").rows()} - learnt
    validation = validate_run("run", resamples=100)
    assert 0.95 * len(held) < validation.rows <= len(held)
    assert validation.mechanisms[0].auc.value > 0.85
