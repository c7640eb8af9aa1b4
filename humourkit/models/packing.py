"""Many texts in one pass of a model, with no padding and one copy of their shared prompt.

The texts' tokens lie in a single sequence. A mask lets each see only its prompt and its own past.
"""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

import torch
import transformers

from humourkit.errors import ModelError
from humourkit.models.causal import CausalModel


@dataclass(frozen=True)
class Piece:
    owner: int
    prompt: int
    """The owner of the tokens that come before this one's."""
    position: int
    tokens: Sequence[int]


class PackedTexts:
    def __init__(self, model: CausalModel) -> None:
        self._model = model
        self._cache = transformers.DynamicCache(config=model.network.config)
        self._owners = torch.empty(0, dtype=torch.long)
        if any(type(layer) is not transformers.DynamicLayer for layer in self._cache.layers):
            raise ModelError(
                f"{model.name} has sliding-window or recurrent layers, so its texts cannot share a prompt "
                "in this process. Serve it with vLLM."
            )

    @torch.inference_mode()
    def extend(self, pieces: Sequence[Piece]) -> torch.Tensor:
        """The logits for the token after each piece."""
        network = self._model.network
        sizes = torch.tensor([len(piece.tokens) for piece in pieces])
        owners, prompts = torch.tensor([(p.owner, p.prompt) for p in pieces]).repeat_interleave(sizes, 0).T
        earlier, self._owners = len(self._owners), torch.cat([self._owners, owners])
        seen = ((self._owners == owners[:, None]) | (self._owners == prompts[:, None])).tril(earlier)
        mask = torch.where(seen, 0.0, torch.finfo(network.dtype).min).to(network.dtype)
        inputs = {
            "input_ids": torch.tensor([[token for piece in pieces for token in piece.tokens]]),
            "position_ids": torch.cat([p.position + torch.arange(len(p.tokens)) for p in pieces])[None],
            "attention_mask": mask[None, None],
            "logits_to_keep": sizes.cumsum(0) - 1,
        }
        inputs = {name: tensor.to(network.device) for name, tensor in inputs.items()}
        return self._model.forward(self._cache, **inputs).logits[0].float().cpu()

    @torch.inference_mode()
    def forget(self, owners: Collection[int]) -> None:
        if owners:
            kept = torch.isin(self._owners, torch.tensor(list(owners)), invert=True).nonzero()[:, 0]
            self._owners = self._owners[kept]
            kept = kept.to(self._model.network.device)
            for layer in self._cache.layers:
                layer.keys, layer.values = layer.keys[:, :, kept], layer.values[:, :, kept]
