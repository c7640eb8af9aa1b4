"""A transformers model in this process, behind the same interface as a server.

The answer's fixed text is fed to the model, which chooses only among each slot's allowed values. That takes
a pass for each decision, where a grammar library takes one for each token.
"""

import json
import math
import random
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import jinja2

from humourkit.errors import ModelError
from humourkit.models.interface import Reply, Request, RequestError, Trouble
from humourkit.models.local.batches import PackedReader, Passage
from humourkit.models.local.loader import LocalModel

_PLACEHOLDER = "\ue000"


class _Token(NamedTuple):
    text: str
    alternatives: Sequence[tuple[str, float]] = ()


def _slots(schema: Mapping[str, Any]) -> tuple[list[tuple[str, list[str]]], str]:
    """Each choice in an answer, as the fixed text before it and its values. And the text after the last."""
    slots, lead = [], ""
    for piece in _pieces(schema):
        if isinstance(piece, str):
            lead += piece
        else:
            # Tokenisers join a space to the word after it.
            space = " " if lead.endswith(" ") else ""
            slots.append((lead.removesuffix(space), [space + choice for choice in piece]))
            lead = ""
    return slots, lead


def _pieces(schema: Mapping[str, Any]) -> Iterator[str | list[str]]:
    match schema:
        case {"type": "object", "properties": properties}:
            for at, (key, value) in enumerate(properties.items()):
                yield f"{', ' if at else '{'}{json.dumps(key, ensure_ascii=False)}: "
                yield from _pieces(value)
            yield "}"
        case {"type": "array", "items": item, "minItems": least, "maxItems": most} if least == most:
            for at in range(most):
                yield ", " if at else "["
                yield from _pieces(item)
            yield "]"
        case {"type": "string", "enum": choices}:
            yield from ('"', list(choices), '"')
        case {"type": "boolean"}:
            yield ["true", "false"]
        case _:
            raise ModelError(f"A model in this process cannot be held to the schema {json.dumps(schema)}.")


class LocalEngine:
    """An `Engine` for a chat model in this process. A longer request than `max_length` tokens is refused."""

    def __init__(self, model: LocalModel, *, max_length: int) -> None:
        self._model, self._reader = model, PackedReader(model)
        self._max_length = min(max_length, model.context or max_length)
        self._prompts: dict[str, Passage] = {}

    async def answer(self, request: Request) -> Reply:
        """The model's choice in each slot of the request's schema, with the choices' probabilities."""
        head, tail = self._around_last_message(request.messages)
        if head not in self._prompts:
            self._prompts[head] = Passage(self._encode(head))
        prompt, (slots, ending) = self._prompts[head], _slots(request.schema)
        cached, shared = prompt.position, prompt.position + len(prompt.unread)
        # A joke that spells out one of the model's control tokens is still only text.
        unread = self._encode(request.messages[-1]["content"], split_special_tokens=True) + self._encode(tail)
        asked = shared + len(unread)
        needed = asked + sum(len(self._continuation(lead)) + 1 for lead, _ in slots)
        if needed > self._max_length:
            raise RequestError(
                f"too long: {needed:,} tokens with the prompt and answer, of {self._max_length:,} allowed",
                Trouble.ROW if shared < self._max_length else Trouble.REJECTED,
            )
        passage, draw, written = Passage([], prompt, shared), random.Random(request.sampling.seed), []
        for lead, choices in slots:
            logits = await self._reader.read(passage, unread + self._continuation(lead))
            spellings = [self._continuation(choice) for choice in choices]
            firsts = [spelling[0] for spelling in spellings]
            logprobs: list[float] = logits[firsts].log_softmax(0).tolist()
            if len(set(firsts)) < len(firsts) or any(map(math.isnan, logprobs)):
                raise ModelError(
                    f"{self._model.name} gives no separate probabilities to {' '.join(choices)}."
                )
            chosen = logprobs.index(best := max(logprobs))
            if temperature := request.sampling.temperature:
                weights = [math.exp((logprob - best) / temperature) for logprob in logprobs]
                [chosen] = draw.choices(range(len(weights)), weights)
            written += [_Token(lead), _Token(choices[chosen], list(zip(choices, logprobs, strict=True)))]
            unread = spellings[chosen]
        return Reply(
            text="".join(token.text for token in written) + ending,
            finish_reason="stop",
            tokens=written if request.sampling.top_logprobs else None,
            prompt_tokens=asked,
            completion_tokens=passage.position - asked + 1,
            cached_tokens=cached,
        )

    async def close(self) -> None:
        """Stop the work in hand."""
        await self._reader.close()

    def _around_last_message(self, messages: Sequence[Mapping[str, str]]) -> tuple[str, str]:
        marked = [*messages[:-1], {**messages[-1], "content": _PLACEHOLDER}]
        try:
            chat: str = self._model.tokenizer.apply_chat_template(
                marked, tokenize=False, add_generation_prompt=True, enable_thinking=False
            )
        except (ValueError, jinja2.TemplateError):
            raise ModelError(
                f"{self._model.name} has no chat template that takes a system message. Use an instruct model."
            ) from None
        head, _, tail = chat.rpartition(_PLACEHOLDER)
        return head, tail

    def _encode(self, text: str, **options: bool) -> list[int]:
        return list(self._model.tokenizer.encode(text, add_special_tokens=False, verbose=False, **options))

    def _continuation(self, text: str) -> list[int]:
        """Tokens for the middle of a text. Some tokenisers put a space before whatever starts one."""
        return self._encode(_PLACEHOLDER + text)[len(self._encode(_PLACEHOLDER)) :]
