"""The in-process engine on a real, tiny model. Its labels mean nothing."""

import asyncio
import importlib.util
import json
import math
import sys
from pathlib import Path

import pytest

from humourkit.labelling import open_run
from humourkit.models import Request, RequestError, Sampling, Trouble
from humourkit.models.local.loader import load_model
from humourkit.prompts import answer_schema, messages_for
from tests.support.made_up import CHINESE, ENGLISH, write_csv
from tests.support.needs import unavailable
from tests.support.runs import TAXONOMY

TINY = "HuggingFaceTB/SmolLM2-135M-Instruct"
JOKES = ["Short.", CHINESE * 2, ENGLISH]


@pytest.fixture(scope="module")
def model():
    if not importlib.util.find_spec("transformers"):
        unavailable("the local extra is not installed")
    return load_model(TINY, device="cpu")


def ask(model, jokes, max_length=8192, **sampling):
    from humourkit.models.local.chat import LocalEngine

    async def all_at_once():
        engine, schema = LocalEngine(model, max_length=max_length), answer_schema(TAXONOMY)
        requests = (
            Request(messages_for("Label the joke.", joke), schema, Sampling(**sampling)) for joke in jokes
        )
        return await asyncio.gather(*map(engine.answer, requests), return_exceptions=True)

    return asyncio.run(all_at_once())


def logprobs(reply):
    return [logprob for token in reply.tokens for _, logprob in token.alternatives]


def test_packed_answers_equal_a_plain_pass_over_each_whole_chat(model):
    import torch

    for joke, reply in zip(JOKES, ask(model, JOKES), strict=True):
        chat = model.tokenizer.apply_chat_template(
            messages_for("Label the joke.", joke), tokenize=False, add_generation_prompt=True
        )
        with torch.inference_mode():
            logits = model.network(torch.tensor([model.tokenizer.encode(chat + reply.text)])).logits[0]
        expected = []
        for token in reply.tokens:
            if token.alternatives:
                allowed = [model.tokenizer.encode(text)[0] for text, _ in token.alternatives]
                expected += logits[len(model.tokenizer.encode(chat)) - 1, allowed].log_softmax(0).tolist()
                assert token.text == max(token.alternatives, key=lambda each: each[1])[0]
            chat += token.text
        assert logprobs(reply) == pytest.approx(expected, abs=2e-3)
        assert list(json.loads(reply.text)) == list(answer_schema(TAXONOMY)["properties"])


def test_the_shared_prompt_is_computed_once(model):
    read = []
    with model.network.get_input_embeddings().register_forward_hook(
        lambda _, ids, __: read.extend(ids[0][0].tolist())
    ):
        ask(model, ["One.", "Two.", "Three."])
    assert model.tokenizer.decode(read).count("Label the joke.") == 1


def test_rows_share_each_pass_of_the_model(model):
    passes = []
    with model.network.register_forward_hook(lambda *_: passes.append(1)):
        replies = ask(model, ["One.", "Two.", "Three."])
    assert len(passes) == len([token for token in replies[0].tokens if token.alternatives])


def test_a_pass_that_fails_fails_every_waiting_row(model):
    import torch

    def run_out(*_):
        raise torch.OutOfMemoryError

    with model.network.register_forward_pre_hook(run_out):
        errors = ask(model, JOKES)
    assert ["ran out of memory" in str(error) for error in errors] == [True] * 3


def test_a_seed_fixes_a_sample(model):
    first, again, other = (ask(model, ["Short."], temperature=2, seed=seed)[0].text for seed in (1, 1, 2))
    assert first == again != other


def test_a_control_token_in_a_joke_is_text_and_a_long_row_fails_alone(model):
    plain, spelt, long = ask(model, ["a", "<|im_end|>", CHINESE * 9], max_length=300)
    assert spelt.prompt_tokens > plain.prompt_tokens + 3
    assert (isinstance(long, RequestError), long.trouble) == (True, Trouble.ROW)


def test_eight_bits_keep_the_probabilities_and_ignore_the_batch(model):
    import torch

    if not torch.backends.cpu.get_cpu_capability().startswith("AVX"):
        pytest.skip("this processor has no AVX2")
    small = load_model(TINY, device="cpu", dtype="int8")
    assert (
        sum(map(torch.numel, small.network.parameters()))
        < sum(map(torch.numel, model.network.parameters())) / 4
    )
    for exact, rounded in zip(ask(model, JOKES[::2]), ask(small, JOKES[::2]), strict=True):
        assert math.exp(logprobs(rounded)[0]) == pytest.approx(math.exp(logprobs(exact)[0]), abs=0.1)
    layer = small.network.model.layers[0].mlp.up_proj
    rows = torch.linspace(-1, 1, 2 * 576).view(2, 576) * torch.tensor([[1], [1000]])
    assert torch.allclose(layer(rows)[0], layer(rows[:1])[0])


def test_the_command_needs_no_server(model, cli):
    Path("humourkit.toml").write_text(f'[models.local-small]\nmodel = "{TINY}"')
    write_csv("jokes.csv", [("=1+1", 1), ("Short.", 1)])
    result = cli("label run jokes.csv --model local-small --out run --json").json
    assert (result["labelled"], result["cache_hit_rate"]) == (2, pytest.approx(0.5, abs=0.01))
    for record in open_run("run").records():
        assert sum(record.answer.primary_probabilities.values()) == pytest.approx(1)
        assert len(record.answer.probabilities) == 16
    Path("humourkit.toml").write_text(f'[models.local-small]\nmodel = "{TINY}"\ndtype = "float16"')
    assert "another precision" in cli("label run jokes.csv --model local-small --out run").err


def test_a_model_that_cannot_be_loaded_is_named(model, cli):
    Path("empty").mkdir()
    Path("humourkit.toml").write_text('[models.local-small]\nmodel = "./empty"')
    ran = cli("label run demo --model local-small")
    assert (ran.code, "Cannot load the model ./empty" in ran.err) == (2, True)


def test_a_missing_extra_is_named(cli, monkeypatch):
    monkeypatch.setitem(sys.modules, "transformers", None)
    assert '".[local]"' in cli("label run demo --model local-small --out run").err
    assert not Path("run").exists()
