"""Rewards as plain functions in TRL's convention: completions in, and a finite float for each out."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any, Protocol

import numpy as np

from humourkit.defaults import DEFAULT_LABELLER
from humourkit.labelling.labellers import LabellerChoice
from humourkit.measures.formula.values import TaxonomySource
from humourkit.rl.formula import ExpectedLaughter
from humourkit.rl.proxy import Proxy, open_proxy

Completion = str | Mapping[str, Any] | Sequence[Mapping[str, Any]] | None
"""A text, or the chat messages that a model wrote."""


class Reward(Protocol):
    """What TRL's `reward_funcs` takes. Keywords such as `prompts` are accepted and need not be given."""

    __name__: str

    def __call__(self, completions: Sequence[Completion], **others: Any) -> list[float]:
        """Return a finite float for each completion."""


def formula_reward(
    model: str | Path | LabellerChoice = DEFAULT_LABELLER,
    *,
    language: str | None = None,
    taxonomy: TaxonomySource = None,
    assume_largest: bool = False,
) -> Reward:
    """Return a reward of the seconds of laughter, y·G, that a labeller's probabilities lead one to expect.

    The arguments are those of `ExpectedLaughter`. A completion that is blank or cannot be read gets 0.

    >>> reward = formula_reward("rules")
    >>> reward(completions=["", [{"role": "assistant", "content": "乌龟对兔子说：“你先跑吧。”"}]])
    [0.0, 0.7]
    """
    formula = ExpectedLaughter(model, language=language, taxonomy=taxonomy, assume_largest=assume_largest)
    return as_reward("formula", formula.scores)


def proxy_reward(proxy: Proxy | Path | str) -> Reward:
    """Return a reward of the grade that a proxy, or its folder from `rl proxy`, expects people to give."""
    return as_reward("proxy", open_proxy(proxy).scores)


def length_reward() -> Reward:
    """Return a reward of the number of characters. Give it a negative weight to reward brevity.

    >>> length_reward()([" Ha! ", None])
    [3.0, 0.0]
    """
    return as_reward("length", lambda texts: [float(len(text)) for text in texts])


def random_reward(seed: int = 0) -> Reward:
    """Return the control: a reward drawn evenly from 0 to 1, whatever was written."""
    stream = np.random.default_rng(seed)

    def random(completions: Sequence[Completion], **others: Any) -> list[float]:
        # Under a trainer the draws follow from the step, so that a resumed run draws the same.
        state = others.get("trainer_state")
        draws = np.random.default_rng([seed, state.global_step + 1]) if state else stream
        return list(map(float, draws.random(len(completions))))

    return random


def as_reward(name: str, scores: Callable[[Sequence[str]], list[float]]) -> Reward:
    """Return a function of texts as a reward, which TRL logs under `name`."""

    def reward(completions: Sequence[Completion], **others: Any) -> list[float]:
        return scores([text_of(completion) for completion in completions])

    reward.__name__ = name
    return reward


def text_of(completion: Completion) -> str:
    """Return what a model wrote: a text itself, or the content of the assistant's last message."""
    messages = [completion] if isinstance(completion, Mapping) else completion or ""
    content: Any = messages
    if not isinstance(messages, str):
        own = [message for message in messages if message.get("role", "assistant") == "assistant"]
        content = (own[-1].get("content") if own else None) or ""
    if not isinstance(content, str):  # A message may come in typed parts.
        content = "".join(part.get("text") or "" for part in content)
    return str(content.encode("utf-8", "replace").decode().strip())
