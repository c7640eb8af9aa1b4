"""Real GRPO steps, on a tiny random model and on SmolLM2."""

import importlib.util
import inspect
import json
import os
import random
from pathlib import Path

import filelock
import pytest

from humourkit.cli.commands.rl import _Recipe
from humourkit.corpora import load
from humourkit.defaults import POLICY
from humourkit.errors import InputError
from humourkit.guards import LeakError
from humourkit.guards.evaluated import selected
from humourkit.rl import Proxy, Recipe, fit_proxy, grpo, run_grpo
from humourkit.rl.prompts import refuse_leaks, split_prompts
from tests.support.arms import tiny_policy
from tests.support.made_up import ENGLISH, unrelated, write_csv
from tests.support.needs import unavailable

SMALL = {"learning_rate": 0.01, "group": 4, "prompts_per_step": 1, "max_tokens": 6, "rank": 2, "samples": 1}


@pytest.fixture(scope="module")
def policy(tmp_path_factory):
    if not all(map(importlib.util.find_spec, ("trl", "peft"))):
        unavailable("the rl extra is not installed")
    return tiny_policy(tmp_path_factory.mktemp("policy"))


@pytest.fixture
def train(policy, fitted):
    def run(reward, out, steps=2, **options):
        recipe = Recipe(policy, steps, **SMALL)
        return run_grpo(reward, out, recipe, proxy=fitted.folder, device="cpu", **options)

    return run


def learnt(folder):
    """The half of each LoRA pair that starts at zero."""
    from safetensors.numpy import load_file

    arrays = load_file(Path(folder) / "adapter/adapter_model.safetensors")
    return {name: array.tolist() for name, array in arrays.items() if "lora_B" in name and array.any()}


def test_two_steps_change_a_real_models_adapter(cli, policy):
    fit_proxy(english_grades(), "proxy", encoder="none")
    Path("prompts.txt").write_text("\n".join(f"Joke about {n} hats." for n in range(8)))
    ran = cli(
        "rl run --reward formula --model HuggingFaceTB/SmolLM2-135M-Instruct --device cpu --steps 2",
        "--group 2 --prompts-per-step 1 --max-tokens 8 --layers 1 --samples 1 --prompts prompts.txt --json",
    )
    assert ran.json["card"]["g_is_held"] and ran.json["samples"] == 2
    changed = learnt("rl-runs/formula-0")
    assert len(changed) == 7 and all(".29." in name for name in changed)
    assert cli("rl report rl-runs --embedder none").code == 0


def english_grades():
    draw = random.Random(0)
    rows = [(" ".join(draw.choices(ENGLISH.split(), k=16)), at % 5) for at in range(100)]
    return load(write_csv("english.csv", rows), "funniness")


def test_each_arm_follows_its_own_reward_and_logs_them_all(train):
    runs = [train(arm, arm) for arm in ("formula", "proxy", "random")]
    first_steps = [json.loads((run.folder / "steps.json").read_text())[0] for run in runs]
    assert first_steps[0] == first_steps[1] == first_steps[2] and min(first_steps[0].values()) > 0
    assert len({(run.folder / "before.json").read_bytes() for run in runs}) == 1
    adapters = [learnt(run.folder) for run in runs]
    assert all(adapters) and adapters[0] != adapters[1] != adapters[2] != adapters[0]


def test_only_the_chosen_reward_moves_the_adapter(train, monkeypatch):
    monkeypatch.setattr(Proxy, "scores", lambda _, texts: [3.0] * len(texts))
    assert learnt(train("proxy", "flat").folder) == {}


def test_a_killed_run_resumes_to_the_same_end(train, monkeypatch):
    whole, write = train("random", "whole", 5, save_every=2), grpo.write_record

    def dying(path, record):
        if path.name == "steps.json" and len(record) == 5:
            raise KeyboardInterrupt
        write(path, record)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(grpo, "write_record", dying)
        train("random", "killed", 5, save_every=2)
    Path("killed/checkpoints/checkpoint-4/trainer_state.json").write_text('{"global_')
    with filelock.FileLock("killed/.lock"), pytest.raises(InputError, match="Another process"):
        train("random", "killed", 5)
    with pytest.raises(InputError, match="differs in reward, seed, steps"):
        train("proxy", "killed", 6, seed=1)
    resumed = train("random", "killed", 5, save_every=2)
    assert (resumed.resumed_from, resumed.signature) == (2, whole.signature)
    assert learnt("killed") == learnt("whole") != {}
    assert Path("killed/steps.json").read_text() == Path("whole/steps.json").read_text()
    assert train("random", "killed", 5).resumed_from == 5


def test_nothing_is_reported_to_anyone(train, monkeypatch):
    from huggingface_hub import constants
    from huggingface_hub.utils import _telemetry

    sent = []
    monkeypatch.delenv("CI", raising=False)
    monkeypatch.setenv("HF_HUB_DISABLE_TELEMETRY", "0")
    monkeypatch.setattr(constants, "HF_HUB_DISABLE_TELEMETRY", False)
    monkeypatch.setattr(_telemetry, "_start_telemetry_thread", lambda: None)
    monkeypatch.setattr(_telemetry._TELEMETRY_QUEUE, "put", sent.append)
    train("random", "quiet", 1)
    assert (sent, os.environ["HF_HUB_DISABLE_TELEMETRY"]) == ([], "1")


def test_a_prompt_that_leaks_stops_the_run_before_it_starts(train, fitted):
    held_out = next(row.text for row in Proxy(fitted.folder).rows if not row.learnt)
    other, *plain = unrelated(9, seed=7)
    write_csv("test.csv", [[other]], ["text"])
    for leaked, options in ((held_out, {}), (other, {"against": "test.csv"})):
        write_csv("prompts.csv", [[text] for text in (*plain, f"仿写：{leaked}")], ["text"])
        with pytest.raises(LeakError):
            train("formula", "leaky", prompts="prompts.csv", **options)
    assert not Path("leaky").exists()


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("--reward length", "--reward must be formula, proxy, random"),
        ("--reward random --group 1", "--group must be at least 2"),
        ("--reward random --learning-rate nan", "--learning-rate must be"),
        ("--reward random --seed -1", "--seed must be"),
    ],
)
def test_bad_options_are_refused_at_once(cli, options, cause):
    ran = cli(f"rl run {options}")
    assert (ran.code, cause in ran.err) == (2, True)


def test_a_folder_of_other_things_is_left_alone(train):
    write_csv("mine.csv", [])
    with pytest.raises(InputError, match="other than a training run"):
        train("random", ".")


def test_the_default_model_is_not_started_on_a_cpu(cli, policy, monkeypatch):
    monkeypatch.setattr(grpo, "placement", lambda *_: ("cpu", "float32"))
    assert f"There is no GPU, and {POLICY}" in cli("rl run --reward formula").err


def test_the_command_has_the_defaults_of_the_api():
    assert Recipe(**vars(_Recipe())) == Recipe()
    assert list(inspect.signature(_Recipe).parameters) == list(vars(Recipe()))


def test_our_prompts_are_split_apart_and_leak_no_public_corpus(real):
    evaluated = selected(["ccl2019/task2/test", "chinesepun", "c3", "hahackathon", "semeval2017"])
    for language in ("zh", "en"):
        split = split_prompts(None, language)
        assert (len(set(split.training) - set(split.held_out)), len(set(split.held_out))) == (96, 32)
        refuse_leaks(split, [], evaluated)
