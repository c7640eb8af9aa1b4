import json
import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

from humourkit.labelling.labellers.chat.reader import LARGEST_ERROR, AnswerReader, UnusableReplyError
from humourkit.models.server.replies import read_completion
from humourkit.prompts import load_taxonomy
from tests.support.dialects import SCHEMA, entries
from tests.support.stub_server import answer, completion, token

TAXONOMY = load_taxonomy()
READER = AnswerReader(TAXONOMY)
FINAL = entries(answer(SCHEMA))
DRAFT = entries(answer(SCHEMA, "A", ("rhyme",)))


def spelt(tokens):
    return "".join(piece["token"] for piece in tokens)


def read(content, tokens, **message):
    document = completion(content, tokens=tokens)[1]
    document["choices"][0]["message"] |= message
    return READER.read(read_completion(json.dumps(document).encode())[0])


def with_slots(replace):
    tokens = [replace(piece) if piece["top_logprobs"] else piece for piece in FINAL]
    return read(spelt(FINAL), tokens)


THOUGHT = [token("<think>"), token("也许是"), *DRAFT, token("</think>\n"), *FINAL]
FENCED = [token("```json\n"), *FINAL, token("\n```"), token("<|im_end|>")]


@pytest.mark.parametrize(
    ("content", "tokens", "message"),
    [
        (spelt(THOUGHT), THOUGHT, {}),
        (spelt(THOUGHT[1:]), THOUGHT[1:], {}),
        (spelt(FINAL), THOUGHT, {"reasoning_content": spelt(DRAFT)}),
        (spelt(FINAL), [*DRAFT, token("<channel|>"), *FINAL], {"reasoning": spelt(DRAFT)}),
        (f"Here it is:\n{spelt(FENCED[:-1])}\nI hope {{that}} helps.", FENCED, {}),
        (None, FINAL, {"reasoning_content": spelt(FINAL)}),
        ("", FENCED, {"reasoning": spelt(FENCED[:-1])}),
    ],
)
def test_the_final_answer_is_found_and_never_its_draft(content, tokens, message):
    found = read(content, tokens, **message)
    assert found == read(spelt(FINAL), FINAL)
    assert (found.probabilities["homophone"], found.probabilities["rhyme"]) == pytest.approx((0.75, 0.125))


@pytest.mark.parametrize(
    "tokens", [DRAFT, [token("<think>"), *FINAL], [*FINAL, token("</think>")], FINAL[:9]]
)
def test_logprobs_that_are_not_the_answers_give_no_probability(tokens):
    found = read(spelt(FINAL), tokens)
    assert (found.primary, found.probabilities, found.primary_probabilities) == (
        "misunderstanding",
        None,
        None,
    )


@pytest.mark.parametrize(
    ("content", "reasoning"), [(f"<think>{spelt(DRAFT)}", None), ("", f"Perhaps {spelt(DRAFT)}, but no.")]
)
def test_a_draft_alone_is_no_answer(content, reasoning):
    with pytest.raises(UnusableReplyError, match="empty"):
        read(content, None, reasoning=reasoning)


def test_a_value_that_barely_reaches_the_list_gives_no_probability():
    others = {f"word{n}": 0.04 for n in range(19)}
    found = with_slots(lambda piece: token(piece["token"], **{piece["token"]: 0.05}, **others))
    assert (found.probabilities, found.primary_probabilities) == (None, None)


def test_a_value_that_is_not_listed_is_unlikely_but_not_impossible():
    others = {f"word{n}": 1e-5 for n in range(19)}
    found = with_slots(lambda piece: token(piece["token"], **{piece["token"]: 0.999}, **others))
    assert len(found.probabilities) == 16
    assert 0.9999 < found.probabilities["homophone"] < 1
    assert 0 < found.probabilities["rhyme"] < 1e-4


def test_a_server_that_rules_out_all_but_its_pick_gives_no_probability():
    def greedy(piece):
        top = [{"token": text, "logprob": -9999.0} for text in (" true", " false", "A")]
        return piece | {"top_logprobs": [{"token": piece["token"], "logprob": 0.0}, *top]}

    assert with_slots(greedy).probabilities is None


def test_a_short_list_of_mechanisms_keeps_its_labels_and_the_bonuses_probabilities():
    tokens = [*FINAL[:-5], FINAL[-1]]
    found = read(spelt(tokens), tokens)
    assert found.labels == ("misunderstanding", "homophone")
    assert found.probabilities.keys() == {bonus.id for bonus in TAXONOMY.bonuses}


VOCABULARY = [" true", "true", " t", " false", "false", " f", *"ABCDEFGHIJN", *(f"w{n}" for n in range(23))]


@given(st.lists(st.floats(-14, 0), min_size=40, max_size=40), st.sampled_from([2, 5, 20]))
def test_any_stored_probability_is_within_the_bound_of_the_whole_distribution(logits, listed):
    total = sum(map(math.exp, logits))
    whole = {text: math.exp(logit) / total for text, logit in zip(VOCABULARY, logits, strict=True)}
    top = dict(sorted(whole.items(), key=lambda item: -item[1])[:listed])
    found = with_slots(lambda piece: token(piece["token"], **top)).probabilities or {}
    values, letters = list(whole.values()), sum(whole[letter] for letter in "ABCDEFGHIJN")
    truth = {"homophone": sum(values[:3]) / sum(values[:6]), "irony": 1 - (1 - whole["F"] / letters) ** 3}
    for name in truth.keys() & found.keys():
        assert found[name] == pytest.approx(truth[name], abs=LARGEST_ERROR)
