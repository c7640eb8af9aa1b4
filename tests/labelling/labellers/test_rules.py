"""Every joke here is model-written."""

from pathlib import Path

import pandas
import pytest

from humourkit.labelling import open_run, plan_run, run_labelling
from tests.support.made_up import HOSTILE, write_csv
from tests.support.runs import TAXONOMY


def label(*texts):
    assert run_labelling(plan_run(pandas.DataFrame({"text": texts}), "rules", out="run")).complete
    return [record.answer for record in open_run("run").records()]


@pytest.mark.parametrize(
    ("text", "labels"),
    [
        ("经理问我对方案有没有异议，我说这方案没有意义。", ("homophone",)),
        ("經理問我對方案有沒有異議，我說這方案沒有意義。", ("homophone",)),
        ("钟表匠的女儿相亲，对方果然一见钟晴。", ("homophone", "altered_idiom")),
        ("他的书和她的笔都在桌上，两人一见钟情。", ()),
        ("早上喝碗汤，晚上吃块糖。", ("rhyme",)),
        ("蜗牛对乌龟说：你开慢点，我晕车。", ("personification",)),
        ("我以为那是盐，结果是糖。", ("misdirection", "misunderstanding")),
        ("The kettle 水壶 resigned.", ()),
    ],
)
def test_cues(text, labels):
    (answer,) = label(text)
    assert (answer.labels, answer.probabilities, answer.primary_probabilities) == (labels, None, None)


def test_any_text_with_chinese_gets_an_answer():
    assert len(label(*(f"{text}笑" for text in (*HOSTILE, "🙂", "〇𠀀", "长" * 50_000)))) == 8


def test_it_is_an_ordinary_run_that_says_what_it_cannot_detect(cli):
    ran = cli("label run demo --model rules --out run")
    assert "cannot detect implication, polysemy, free_pun, resegmenting" in ran.out
    result = cli("label run demo --model rules --out run --json").json
    assert (result["asked"], "polysemy" in result["health"]["unused"]) == (0, False)
    assert "rule-labelled records" in cli("label export run --out a.csv").out
    cli("label run demo --model rules --limit 9 --out few")
    assert len(cli("label stability run few --json").json["comparisons"][0]["labels"]) == 12
    assert "needs no server" in cli("label serve rules").err


def test_a_taxonomy_that_the_rules_do_not_know(cli):
    Path("mine.toml").write_text(TAXONOMY.toml.split("[human")[0].replace('id = "', 'id = "my_'), "utf-8")
    assert "can detect no category" in cli("label run demo --model rules --taxonomy mine.toml").err


def test_rows_with_no_chinese_are_left_out_not_called_none(cli):
    write_csv("both.csv", [("这是一个笑话", 1), ("This is a joke.", 3)])
    result = cli("label run both.csv --model rules --out run --json").json
    assert (result["labelled"], result["unread_rows"]) == (1, 1)
    assert [record.row.text for record in open_run("run").records()] == ["这是一个笑话"]
    assert "only Chinese" in cli("label run --model rules", write_csv("en.csv", [("A joke.", 1)])).err


@pytest.mark.parametrize(
    "command", ["label export run --out", "label stability run --consensus", "measure formula run --out"]
)
def test_a_runs_own_corpus_is_never_overwritten(cli, command):
    before = write_csv("jokes.csv", [("这是一个笑话", 1), ("这是另外的段子", 3)]).read_bytes()
    cli("label run jokes.csv --model rules --samples 2 --out run")
    ran = cli(command, "jokes.csv --overwrite")
    assert (ran.code, "is an input" in ran.err, Path("jokes.csv").read_bytes()) == (2, True, before)
