"""Many texts in one pass of a model, with no padding and one copy of their shared prompt.

The texts' new tokens lie in a single sequence for the linear layers. Attention then takes each text
apart, over its prompt and its own past.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import torch
import transformers

from humourkit.errors import ModelError
from humourkit.models.local.loader import CausalModel

_ATTENTION = "humourkit_packed"


@dataclass(frozen=True)
class Piece:
    owner: int
    prompt: int
    """The owner of the tokens that come before this one's. A prompt names itself."""
    position: int
    tokens: Sequence[int]


class PackedTexts:
    def __init__(self, model: CausalModel) -> None:
        self._model = model
        layers = transformers.DynamicCache(config=model.network.config).layers
        if any(type(layer) is not transformers.DynamicLayer for layer in layers):
            raise self._unsuited()
        # For each owner and layer: its keys and values, stacked. A prompt's have spare room at the end.
        self._past: defaultdict[int, dict[int, torch.Tensor]] = defaultdict(dict)
        self._pieces: Sequence[Piece] = ()

    def _unsuited(self) -> ModelError:
        return ModelError(
            f"{self._model.name} does not use plain full attention, so its texts cannot share a prompt "
            "in this process. Serve it with vLLM."
        )

    @torch.inference_mode()
    def extend(self, pieces: Sequence[Piece]) -> torch.Tensor:
        """The logits for the token after each piece."""
        network, self._pieces = self._model.network, pieces
        inputs = {
            "input_ids": torch.tensor([[token for piece in pieces for token in piece.tokens]]),
            "position_ids": torch.cat([p.position + torch.arange(len(p.tokens)) for p in pieces])[None],
            "logits_to_keep": torch.tensor([len(piece.tokens) for piece in pieces]).cumsum(0) - 1,
        }
        usual, network.config._attn_implementation = network.config._attn_implementation, _ATTENTION
        try:
            inputs = {name: tensor.to(network.device) for name, tensor in inputs.items()}
            logits = network(**inputs, use_cache=False, packed=self).logits
        finally:
            network.config._attn_implementation = usual
        if pieces[0].owner not in self._past:  # The model kept to an attention of its own.
            raise self._unsuited()
        return logits[0].float().cpu()

    def forget(self, owners: Iterable[int]) -> None:
        for owner in owners:
            self._past.pop(owner, None)

    def attend(
        self, layer: int, queries: torch.Tensor, states: torch.Tensor, scale: float | None
    ) -> torch.Tensor:
        sizes, outputs = [len(piece.tokens) for piece in self._pieces], []
        for piece, query, new in zip(
            self._pieces, queries.split(sizes, 2), states.split(sizes, 2), strict=True
        ):
            keys, values = self._context(piece, layer, new).split(1)
            places = torch.arange(keys.shape[2], device=keys.device)
            seen = places <= places[piece.position :, None]
            # Heads that share keys go in as one long head, which spares copying the keys for each.
            grouped = query.reshape(1, keys.shape[1], -1, query.shape[3])
            mask = seen.repeat(query.shape[1] // keys.shape[1], 1)
            attended = torch.nn.functional.scaled_dot_product_attention(
                grouped, keys, values, mask, scale=scale
            )
            outputs.append(attended.reshape(query.shape))
        return torch.cat(outputs, 2).transpose(1, 2)

    def _context(self, piece: Piece, layer: int, new: torch.Tensor) -> torch.Tensor:
        """A text's own past is copied into the room after its prompt, so the prompt is never copied."""
        end, empty = piece.position + len(piece.tokens), new[:, :, :0]
        if piece.owner != piece.prompt:
            own = self._past[piece.owner]
            new = own[layer] = torch.cat([own.get(layer, empty), new], 2)
        shared = self._past[piece.prompt]
        if (room := shared.setdefault(layer, empty).shape[2]) < end:
            shared[layer] = torch.nn.functional.pad(shared[layer], (0, 0, 0, end + end // 4 - room))
        shared[layer][:, :, end - new.shape[2] : end] = new
        return shared[layer][:, :, :end]


def _attention(
    module: Any, query: torch.Tensor, key: torch.Tensor, value: torch.Tensor, *_: Any, **options: Any
) -> tuple[torch.Tensor, None]:
    return options["packed"].attend(
        module.layer_idx, query, torch.cat([key, value]), options.get("scaling")
    ), None


transformers.AttentionInterface.register(_ATTENTION, _attention)
