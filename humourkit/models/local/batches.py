"""Many texts in one pass of a model, with no padding and one copy of their shared prompt.

The texts' new tokens lie in a single sequence for the linear layers. Attention then takes each text
apart, over its prompt and its own past. transformers' `generate` would copy the prompt for every row.
"""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import torch
import transformers

from humourkit.errors import ModelError
from humourkit.models.local.loader import LocalModel

_ATTENTION = "humourkit_packed"
# Tokens in a pass: enough to keep the hardware busy. More would only make Ctrl-C wait longer.
_CPU_STEP, _GPU_STEP = 320, 4096


@dataclass(eq=False)
class Passage:
    """Tokens for the model to read: a shared prompt, or a text that follows its `prompt`."""

    unread: list[int]
    prompt: "Passage | None" = None
    position: int = 0
    """How many tokens come before the unread ones, with the prompt's."""
    past: dict[int, torch.Tensor] = field(default_factory=dict)
    """Each layer's keys and values, stacked. A prompt's have spare room at the end."""
    logits: asyncio.Future[torch.Tensor] | None = None


class PackedReader:
    """Reads, in passes that they share, whichever passages are waiting."""

    def __init__(self, model: LocalModel) -> None:
        self._name, self._network = model.name, model.network
        self._unsuited = ModelError(
            f"{model.name} does not use plain full attention, so its texts cannot share a prompt "
            "in this process. Serve it with vLLM."
        )
        layers = transformers.DynamicCache(config=model.network.config).layers
        if any(type(layer) is not transformers.DynamicLayer for layer in layers):
            raise self._unsuited
        self._step = _CPU_STEP if model.network.device.type == "cpu" else _GPU_STEP
        self._passages: list[Passage] = []
        self._working: asyncio.Task[None] | None = None

    async def read(self, passage: Passage, tokens: Sequence[int]) -> torch.Tensor:
        """Add `tokens` to a passage, and return the logits of the token that follows them."""
        passage.unread += tokens
        passage.logits = asyncio.get_running_loop().create_future()
        self._passages += [each for each in (passage.prompt, passage) if each and each not in self._passages]
        if self._working is None or self._working.done():
            self._working = asyncio.create_task(self._work())
        return await passage.logits

    async def close(self) -> None:
        """Stop reading."""
        if self._working:
            self._working.cancel()
            await asyncio.gather(self._working, return_exceptions=True)

    async def _work(self) -> None:
        try:
            while self._passages:
                await self._advance()
                await asyncio.sleep(0)  # Each caller may now add more, and so keep its place in the queue.
                self._passages = [
                    p for p in self._passages if p.unread and not (p.logits and p.logits.done())
                ]
        except Exception as error:
            for passage in self._passages:
                if passage.logits and not passage.logits.done():
                    passage.logits.set_exception(error)

    async def _advance(self) -> None:
        """One pass of the model, over the oldest unread tokens."""
        pieces, room = {}, self._step
        for passage in self._passages:
            if passage.unread and room:
                pieces[passage] = passage.unread[:room]
                room -= len(pieces[passage])
        try:
            logits = await asyncio.to_thread(self._extend, pieces)
        except torch.OutOfMemoryError:
            raise ModelError(f"{self._name} ran out of memory. The answers so far are kept.") from None
        for (passage, tokens), row in zip(pieces.items(), logits, strict=True):
            passage.position += len(tokens)
            del passage.unread[: len(tokens)]
            if not passage.unread and passage.logits and not passage.logits.done():
                passage.logits.set_result(row)

    @torch.inference_mode()
    def _extend(self, pieces: dict[Passage, list[int]]) -> torch.Tensor:
        """The logits for the token after each piece."""
        network, sizes = self._network, {passage: len(tokens) for passage, tokens in pieces.items()}
        inputs = {
            "input_ids": torch.tensor([[token for tokens in pieces.values() for token in tokens]]),
            "position_ids": torch.cat([p.position + torch.arange(size) for p, size in sizes.items()])[None],
            "logits_to_keep": torch.tensor(list(sizes.values())).cumsum(0) - 1,
        }
        usual, network.config._attn_implementation = network.config._attn_implementation, _ATTENTION
        try:
            inputs = {name: tensor.to(network.device) for name, tensor in inputs.items()}
            logits = network(**inputs, use_cache=False, packed=sizes).logits
        finally:
            network.config._attn_implementation = usual
        if not all(passage.past for passage in pieces):  # The model kept to an attention of its own.
            raise self._unsuited
        return logits[0].float().cpu()


def _attention(
    module: Any, query: torch.Tensor, key: torch.Tensor, value: torch.Tensor, *_: Any, **options: Any
) -> tuple[torch.Tensor, None]:
    passages, outputs = options["packed"], []
    queries, states = (each.split(list(passages.values()), 2) for each in (query, torch.cat([key, value])))
    for passage, own, new in zip(passages, queries, states, strict=True):
        keys, values = _context(passage, module.layer_idx, new).split(1)
        places = torch.arange(keys.shape[2], device=keys.device)
        # Heads that share keys go in as one long head, which spares copying the keys for each.
        grouped = own.reshape(1, keys.shape[1], -1, own.shape[3])
        mask = (places <= places[passage.position :, None]).repeat(own.shape[1] // keys.shape[1], 1)
        attended = torch.nn.functional.scaled_dot_product_attention(
            grouped, keys, values, mask, scale=options.get("scaling")
        )
        outputs.append(attended.reshape(own.shape))
    return torch.cat(outputs, 2).transpose(1, 2), None


def _context(passage: Passage, layer: int, new: torch.Tensor) -> torch.Tensor:
    """A text's own past is copied into the room after its prompt, so the prompt is never copied."""
    end, empty, shared = passage.position + new.shape[2], new[:, :, :0], (passage.prompt or passage).past
    if passage.prompt:
        new = passage.past[layer] = torch.cat([passage.past.get(layer, empty), new], 2)
    if (room := shared.setdefault(layer, empty).shape[2]) < end:
        shared[layer] = torch.nn.functional.pad(shared[layer], (0, 0, 0, end + end // 4 - room))
    shared[layer][:, :, end - new.shape[2] : end] = new
    return shared[layer][:, :, :end]


transformers.AttentionInterface.register(_ATTENTION, _attention)
