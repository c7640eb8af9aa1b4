import re
from pathlib import Path

import pytest

from humourkit.labelling import open_labeller, open_run
from humourkit.labelling.labellers import LabellerChoice
from humourkit.prompts import instructions_for, load_taxonomy
from tests.support.made_up import unrelated, write_csv

ENGLISH = ["My kettle sulks on Mondays.", "The lighthouse asked for a night off.", "Our map retired early."]
PROMPTS = {code: instructions_for(load_taxonomy(), code) for code in ("zh", "en")}


@pytest.fixture
def label(cli, server):
    write_csv("jokes.csv", [(joke, 1) for joke in [*ENGLISH, *unrelated(2)]])
    return lambda *more: cli("label run jokes.csv", server.options, *more)


def prompts(server):
    found, _ = {body["messages"][0]["content"] for body in server.requests}, server.asked()
    return found


def test_most_jokes_choose_one_prompt_and_the_output_says_so(label, server):
    ran = label("--out en")
    assert ("The prompt is in English" in ran.err, "asked in English" in ran.out) == (True, True)
    assert prompts(server) == {PROMPTS["en"]}
    assert not re.search("[一-鿿]", PROMPTS["en"])
    assert label("--out zh --language zh --json").json["prompt_language"] == "zh"
    assert prompts(server) == {PROMPTS["zh"]}
    assert "must be en or zh" in label("--language fr").err


def test_runs_in_two_languages_are_compared(label, cli):
    assert label("--out en").code == label("--out zh --language zh").code == 0
    assert cli("label stability en zh --json").json["comparisons"][-1]["rows"] == 5


def test_a_chinese_run_of_english_jokes_says_how_to_continue(label, server):
    label("--out run --language zh --limit 2")
    server.asked()
    ran = label("--out run")
    assert (ran.code, "To continue it, use --language zh" in ran.err, server.requests) == (2, True, [])
    assert (label("--out run --language zh").code, len(server.asked())) == (0, 3)
    label("--language zh --limit 2")
    assert "To continue that one, use --language zh" in label("--dry-run").out


def test_the_chinese_prompt_for_vllm_is_the_one_that_stored_runs_hold(label):
    label("--out run --language zh --limit 1")
    assert open_run("run").configuration.identity == "2b028723ec45"


def test_a_taxonomy_in_one_language_is_used_as_written(label, server):
    Path("mine.toml").write_text(load_taxonomy().toml.replace("站不住", "不成立"), "utf-8")
    assert "so it is used in Chinese" in label("--taxonomy mine.toml").err
    assert "不成立" in prompts(server).pop()
    ran = label("--taxonomy mine.toml --language en")
    assert (ran.code, "[wording.en]" in ran.err) == (2, True)


def test_python_labels_texts_in_their_language(server):
    assert len(open_labeller(LabellerChoice("stub", base_url=server.url)).label(ENGLISH)) == 3
    assert prompts(server) == {PROMPTS["en"]}
