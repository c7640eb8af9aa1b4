"""The rewards. Every joke here is model-written."""

import math
import subprocess
import sys
from itertools import product
from types import SimpleNamespace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from humourkit.errors import ModelError
from humourkit.labelling import open_labeller
from humourkit.labelling.labellers import LabellerChoice
from humourkit.languages import detect_language
from humourkit.measures.formula import reconstruction_scorer
from humourkit.rl import Proxy, formula_reward, length_reward, proxy_reward, random_reward
from humourkit.rl.formula import HELD_G
from tests.support.arms import FUNNY
from tests.support.made_up import CHINESE, ENGLISH, HOSTILE
from tests.support.stub_server import answer, completion

ODD = [
    "",
    " \n",
    "…",
    "\ud800",
    "\0a",
    "😀" * 9,
    "¿Qué hace el gato?",
    "笑" * 100_000,
    "a " * 50_000,
    *HOSTILE,
]


@pytest.fixture(scope="module")
def formula():
    return formula_reward()


def test_the_formula_is_the_mean_over_every_set_of_labels(formula):
    (said,), scorer = open_labeller("learned-fast").label([CHINESE]), reconstruction_scorer()
    likely, mean = dict.fromkeys(said.labels, 1) | said.probabilities, 0
    mechanisms = {mechanism.id for mechanism in scorer.taxonomy.mechanisms}
    for present in product((0, 1), repeat=len(likely)):
        held = {name for name, flag in zip(likely, present, strict=True) if flag}
        g = max((scorer.values[name] for name in held & mechanisms), default=0)
        y = max((scorer.values[name] for name in held - mechanisms), default=1)
        mean += g * y * math.prod(p if name in held else 1 - p for name, p in likely.items())
    assert formula([CHINESE]) == [pytest.approx(mean)] and mean > 0


def test_in_english_g_is_held_and_the_bonuses_decide(formula):
    (said,) = open_labeller("learned-fast").label([ENGLISH])
    no_pun = math.prod(1 - p for p in said.probabilities.values())
    assert formula([ENGLISH]) == [pytest.approx(HELD_G * (no_pun + 3 * (1 - no_pun)))]


def test_a_change_of_language_earns_nothing(fitted):
    own, other = formula_reward(language="zh")([CHINESE, ENGLISH])
    assert (own > 0, other) == (True, 0)
    assert proxy_reward(fitted.folder)([ENGLISH, ""]) == [Proxy(fitted.folder).card.lowest] * 2


def test_chat_messages_score_as_their_text(formula, fitted):
    forms = [
        CHINESE,
        {"role": "assistant", "content": CHINESE},
        [{"role": "user", "content": FUNNY}, {"role": "assistant", "content": f" {CHINESE}\n"}],
        [{"role": "assistant", "content": [{"type": "image"}, {"type": "text", "text": CHINESE}]}],
    ]
    for reward in (formula, proxy_reward(fitted.folder), length_reward()):
        scores = reward(completions=forms, prompts=["?"] * 4, completion_ids=None, anything=1)
        assert scores == reward([CHINESE]) * 4
        assert reward([[], [{"role": "assistant", "content": None}], None]) == reward([""]) * 3
        assert reward([]) == []


@settings(max_examples=25)
@given(texts=st.lists(st.text(st.characters() | st.sampled_from("笑话 the a"), max_size=30), max_size=6))
def test_any_text_gives_a_finite_float(formula, fitted, texts):
    for reward in (formula, proxy_reward(fitted.folder)):
        scores = reward(texts)
        assert len(scores) == len(texts) and all(type(s) is float and math.isfinite(s) for s in scores)


def test_odd_completions_do_too_alone_or_together(formula, fitted):
    for reward in (formula, formula_reward("rules"), proxy_reward(fitted.folder), length_reward()):
        scores = reward(ODD)
        assert all(map(math.isfinite, scores))
        assert scores == pytest.approx([reward([text])[0] for text in ODD], abs=1e-4)


def test_a_chat_labeller_that_fails_on_one_text_gives_it_nothing(server):
    def respond(body):
        return completion("{", "length") if "鹅" in body["messages"][-1]["content"] else answer(body)

    server.respond = respond
    reward = formula_reward(LabellerChoice(server.model, base_url=server.url))
    failed, answered = reward([CHINESE, "今天天气不错。"])
    assert (failed, answered > 0) == (0, True)


def test_a_chat_labeller_is_asked_in_the_rewards_language(server):
    for language, text in (("en", ENGLISH), ("zh", CHINESE)):
        formula_reward(LabellerChoice(server.model, base_url=server.url), language=language)([text])
        assert detect_language([server.requests[-1]["messages"][0]["content"]])[0].code == language


def test_a_server_that_stops_answering_is_not_taken_for_bad_jokes(server):
    reward = formula_reward(LabellerChoice(server.model, base_url=server.url))
    server.respond = lambda _: (401, {"error": {"message": "no key"}})
    with pytest.raises(ModelError):
        reward([f"第{at}个笑话" for at in range(5)])


def test_the_control_ignores_the_text_and_follows_the_step():
    def at(step, seed=0, text="a"):
        return random_reward(seed)([text] * 4, trainer_state=SimpleNamespace(global_step=step))

    assert at(3) == at(3, text="b") and at(4) != at(3) != at(3, seed=1) and len(set(at(3))) == 4
    alone = random_reward()
    assert alone(["a"]) != alone(["a"])


def test_the_rewards_need_neither_trl_nor_torch():
    program = (
        "import sys; from humourkit.rl import formula_reward; formula_reward('rules')(['笑'])\n"
        "print({'trl', 'peft', 'torch', 'transformers'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", program], text=True).strip() == "set()"
