"""TRL's GRPO trainer and peft's LoRA, set up from a recipe. This is the only module that imports them."""

import json
import os
import re
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from humourkit.errors import ModelError
from humourkit.models.local.loader import LocalModel, load_model
from humourkit.progress import progress_bar
from humourkit.rl.rewards import Reward
from humourkit.rl.runs import CHECKPOINTS, RunCard, Step

_SAMPLES_A_PASS = 64


def switch_off_telemetry() -> None:
    """Stop the Hub's client, and TRL through it, from reporting what this process does."""
    os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
    from huggingface_hub import constants

    constants.HF_HUB_DISABLE_TELEMETRY = True  # It has read the variable already if it was imported before.


def load_policy(name: str, device: str, precision: str) -> LocalModel:
    """Return the model to train. Raises ModelError unless it is an instruction model."""
    policy = load_model(name, device=device, dtype=precision)
    if not policy.tokenizer.chat_template:
        raise ModelError(f"{name} has no chat template. Choose an instruction model.")
    policy.tokenizer.padding_side = "left"
    return policy


class PolicyTrainer:
    """A policy with a fresh adapter, which changes nothing until `train`. Every reward given is logged."""

    def __init__(
        self,
        policy: LocalModel,
        card: RunCard,
        prompts: Sequence[str],
        rewards: Mapping[str, Reward],
        folder: Path,
        save_every: int,
    ) -> None:
        from datasets import Dataset
        from peft import LoraConfig
        from transformers import PrinterCallback
        from trl import GRPOConfig, GRPOTrainer

        recipe, on_cpu = card.recipe, policy.network.device.type == "cpu"
        self._card, self._tokenizer, self._checkpoints = card, policy.tokenizer, folder / CHECKPOINTS
        # Each is given, so that no model's own defaults make the held-out samples unlike the training ones.
        self._sampling = {
            "temperature": recipe.temperature,
            "top_k": 0,
            "top_p": 1.0,
            "repetition_penalty": 1.0,
        }
        settings = GRPOConfig(
            output_dir=str(self._checkpoints),
            seed=card.seed,
            max_steps=recipe.steps,
            learning_rate=recipe.learning_rate,
            lr_scheduler_type="constant",
            num_generations=recipe.group,
            per_device_train_batch_size=recipe.group,
            gradient_accumulation_steps=recipe.prompts_per_step,
            max_completion_length=recipe.max_tokens,
            beta=recipe.kl,
            reward_weights=[float(name == card.reward) for name in rewards],
            chat_template_kwargs={"enable_thinking": False},
            use_cpu=on_cpu,
            bf16=card.precision == "bfloat16",
            activation_checkpointing=not on_cpu,
            dataloader_pin_memory=False,
            pad_to_multiple_of=None,  # TRL would pad a joke's few tokens to 128.
            logging_steps=1,
            save_steps=save_every,
            save_total_limit=2,
            report_to="none",
            disable_tqdm=True,
            **self._sampling,
        )
        adapter = LoraConfig(
            task_type="CAUSAL_LM",
            r=recipe.rank,
            lora_alpha=2 * recipe.rank,
            target_modules=_linear_layers(policy.network, recipe.layers),
        )
        try:
            self._trainer = GRPOTrainer(
                policy.network,
                list(rewards.values()),
                settings,
                Dataset.from_dict({"prompt": list(map(_messages, prompts))}),
                processing_class=policy.tokenizer,
                peft_config=adapter,
            )
        except ValueError as error:  # As when several GPUs are visible.
            raise ModelError(f"TRL cannot train {policy.name}: {error}") from None
        self._trainer.remove_callback(PrinterCallback)

    def write(self, prompts: Sequence[str]) -> list[str]:
        """Return a completion of each prompt. The draws follow from the seed, and leave training's alone."""
        import torch

        network, texts = self._trainer.model.eval(), list[str]()
        limits = {"max_new_tokens": self._card.recipe.max_tokens, "eos_token_id": self._trainer.eos_token_ids}
        with torch.random.fork_rng(), torch.no_grad():
            for start in range(0, len(prompts), _SAMPLES_A_PASS):
                torch.manual_seed(self._card.seed * len(prompts) + start)
                inputs = self._tokenizer.apply_chat_template(
                    list(map(_messages, prompts[start : start + _SAMPLES_A_PASS])),
                    add_generation_prompt=True,
                    enable_thinking=False,
                    padding=True,
                    return_tensors="pt",
                ).to(network.device)
                tokens = network.generate(
                    **inputs, do_sample=True, use_cache=True, **limits, **self._sampling
                )
                written = tokens[:, inputs["input_ids"].shape[1] :]
                texts += self._tokenizer.batch_decode(written, skip_special_tokens=True)
        return [text.strip() for text in texts]

    def train(self, adapter: Path, record: Callable[[list[Step]], None]) -> int:
        """Train from the last whole checkpoint, and save the `adapter`. Returns the step that it began at.

        `record` is given every step so far, after each.
        """
        from transformers import TrainerCallback

        done, checkpoint = _last_checkpoint(self._checkpoints)
        with progress_bar("Training", self._card.recipe.steps - done, "step") as bar:

            class Recorder(TrainerCallback):  # type: ignore[misc]
                def on_log(self, args: Any, state: Any, control: Any, **others: Any) -> None:
                    record(steps := _steps_in(state.log_history))
                    bar.update(len(steps) - done - bar.n)

            self._trainer.add_callback(Recorder())
            self._trainer.train(resume_from_checkpoint=checkpoint)
        self._trainer.model.save_pretrained(adapter, save_embedding_layers=False)
        return done


def _messages(prompt: str) -> list[dict[str, str]]:
    # Without a system message, a chat template puts in its own, which can be longer than the joke.
    return [{"role": "system", "content": ""}, {"role": "user", "content": prompt}]


def _linear_layers(network: Any, last: int | None) -> str | list[str]:
    import torch

    if last is None:
        return "all-linear"
    linear = (name for name, module in network.named_modules() if isinstance(module, torch.nn.Linear))
    first = network.config.get_text_config().num_hidden_layers - last
    return [name for name in linear if (place := re.search(r"\.(\d+)\.", name)) and int(place[1]) >= first]


def _steps_in(history: Sequence[Mapping[str, Any]]) -> list[Step]:
    names = [f"rewards/{name}/mean" for name in ("formula", "proxy", "length")]
    return [Step(entry["step"], *(entry[name] for name in names)) for entry in history if names[0] in entry]


def _last_checkpoint(folder: Path) -> tuple[int, str | None]:
    """A kill can cut a checkpoint short. Its state is written last, so one whose state reads is whole."""
    whole: list[tuple[int, str | None]] = [(0, None)]
    for state in folder.glob("checkpoint-*/trainer_state.json"):
        with suppress(ValueError):
            whole.append((json.loads(state.read_bytes())["global_step"], str(state.parent)))
    return max(whole, key=lambda found: found[0])
