"""A transformers model in this process, behind the same interface as a server.

The answer's fixed text is fed to the model, which chooses only among each slot's allowed values.
"""

import asyncio
import json
import math
import random
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import count
from typing import Any, NamedTuple

import jinja2
import torch

from humourkit.errors import ModelError
from humourkit.models.interface import Reply, Request, RequestError
from humourkit.models.local.batches import PackedTexts, Piece
from humourkit.models.local.loader import CausalModel


@dataclass(frozen=True)
class Slot:
    lead: str
    """The fixed text before the choice."""
    choices: tuple[str, ...]


def slots_of(schema: Mapping[str, Any]) -> tuple[list[Slot], str]:
    """The slots in order, and the fixed text after the last."""
    slots, lead = [], ""
    for piece in _pieces(schema):
        if isinstance(piece, str):
            lead += piece
        else:
            # Tokenisers join a space to the word after it.
            space = " " if lead.endswith(" ") else ""
            slots.append(Slot(lead.removesuffix(space), tuple(space + choice for choice in piece)))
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


_PLACEHOLDER = "\ue000"
# Enough to keep the hardware busy. More would only make Ctrl-C wait longer.
_CPU_STEP, _GPU_STEP = 320, 4096


class _Token(NamedTuple):
    text: str
    alternatives: Sequence[tuple[str, float]] = ()


@dataclass
class _Text:
    """A shared prompt, or what follows one: a joke and its answer so far."""

    owner: int
    prompt: int
    position: int
    unread: list[int]

    def take(self, most: int) -> Piece:
        piece = Piece(self.owner, self.prompt, self.position, self.unread[:most])
        self.position += len(piece.tokens)
        del self.unread[:most]
        return piece


@dataclass
class _Question:
    text: _Text
    request: Request
    slots: Sequence[Slot]
    ending: str
    prompt_tokens: int
    cached_tokens: int
    random: random.Random
    reply: asyncio.Future[Reply]
    written: list[_Token] = field(default_factory=list)


class LocalEngine:
    def __init__(self, model: CausalModel, *, max_length: int) -> None:
        self._model, self._packed = model, PackedTexts(model)
        self._max_length = min(max_length, model.context or max_length)
        self._step = _CPU_STEP if model.network.device.type == "cpu" else _GPU_STEP
        self._owners = count()
        self._prompts: dict[str, _Text] = {}
        self._questions: list[_Question] = []
        self._working: asyncio.Task[None] | None = None

    async def answer(self, request: Request) -> Reply:
        head, tail = self._around_last_message(request.messages)
        if head not in self._prompts:
            owner = next(self._owners)
            self._prompts[head] = _Text(owner, owner, 0, self._encode(head))
        prompt = self._prompts[head]
        shared = prompt.position + len(prompt.unread)
        # A joke that spells out one of the model's control tokens is still only text.
        own = self._encode(request.messages[-1]["content"], split_special_tokens=True) + self._encode(tail)
        slots, ending = slots_of(request.schema)
        needed = shared + len(own) + sum(len(self._continuation(slot.lead)) + 1 for slot in slots)
        if needed > self._max_length:
            raise RequestError(
                f"too long: {needed:,} tokens with the prompt and answer, of {self._max_length:,} allowed",
                row_only=shared < self._max_length,
            )
        question = _Question(
            text=_Text(next(self._owners), prompt.owner, shared, own + self._continuation(slots[0].lead)),
            request=request,
            slots=slots,
            ending=ending,
            prompt_tokens=shared + len(own),
            cached_tokens=prompt.position,
            random=random.Random(request.sampling.seed),
            reply=asyncio.get_running_loop().create_future(),
        )
        self._questions.append(question)
        if self._working is None or self._working.done():
            self._working = asyncio.create_task(self._work())
        return await question.reply

    async def close(self) -> None:
        if self._working:
            self._working.cancel()
            await asyncio.gather(self._working, return_exceptions=True)

    async def _work(self) -> None:
        try:
            while self._questions:
                await self._advance()
        except Exception as error:
            for question in self._questions:
                if not question.reply.done():
                    question.reply.set_exception(error)

    async def _advance(self) -> None:
        """One pass of the model, over the oldest unread tokens."""
        pieces, room = [], self._step
        for text in (*self._prompts.values(), *(question.text for question in self._questions)):
            if text.unread and room:
                pieces.append(text.take(room))
                room -= len(pieces[-1].tokens)
        try:
            logits = await asyncio.to_thread(self._packed.extend, pieces)
        except torch.OutOfMemoryError:
            raise ModelError(f"{self._model.name} ran out of memory. The answers so far are kept.") from None
        after = {piece.owner: row for piece, row in zip(pieces, logits, strict=True)}
        for question in self._questions:
            if not (question.text.unread or question.reply.done()):
                self._choose(question, after[question.text.owner])
        self._packed.forget(question.text.owner for question in self._questions if question.reply.done())
        self._questions = [question for question in self._questions if not question.reply.done()]

    def _choose(self, question: _Question, logits: torch.Tensor) -> None:
        sampling, (slot, *later) = question.request.sampling, question.slots
        spellings = [self._continuation(choice) for choice in slot.choices]
        firsts = [spelling[0] for spelling in spellings]
        logprobs: list[float] = logits[firsts].log_softmax(0).tolist()
        if len(set(firsts)) < len(firsts) or any(map(math.isnan, logprobs)):
            raise ModelError(
                f"{self._model.name} gives no separate probabilities to {' '.join(slot.choices)}."
            )
        chosen = logprobs.index(best := max(logprobs))
        if sampling.temperature:
            weights = [math.exp((logprob - best) / sampling.temperature) for logprob in logprobs]
            [chosen] = question.random.choices(range(len(weights)), weights)
        alternatives = list(zip(slot.choices, logprobs, strict=True))
        question.written += [_Token(slot.lead), _Token(slot.choices[chosen], alternatives)]
        question.slots = later
        if later:
            question.text.unread = spellings[chosen] + self._continuation(later[0].lead)
            return
        reply = Reply(
            text="".join(token.text for token in question.written) + question.ending,
            finish_reason="stop",
            tokens=question.written if sampling.top_logprobs else None,
            prompt_tokens=question.prompt_tokens,
            completion_tokens=question.text.position - question.prompt_tokens + 1,
            cached_tokens=question.cached_tokens,
        )
        question.reply.set_result(reply)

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
