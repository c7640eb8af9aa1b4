"""Eight-bit layers for x86 processors, which halve a model's time and quarter its memory.

torch's own dynamic quantiser shares one scale among all tokens, so a row's answer would depend on its
batch. torchao's kernel needs AVX-512. This scales each token apart and calls oneDNN, which does not.
"""

from typing import Any

import scipy.linalg
import torch

_BLOCK = 64
# Turning inputs and weights alike leaves their product the same, and spreads out the inputs' outliers.
_TURN = torch.tensor(scipy.linalg.hadamard(_BLOCK) / _BLOCK**0.5, dtype=torch.float32)
# Weights keep to seven bits, or a sum of two products could overflow AVX2's 16-bit lanes.
_WEIGHT_LIMIT, _INPUT_LIMIT, _INPUT_ZERO = 63, 127, 128


def _rounded(rows: torch.Tensor, limit: int) -> tuple[torch.Tensor, torch.Tensor]:
    turned = (rows.float().reshape(-1, _BLOCK) @ _TURN).view(-1, rows.shape[-1])
    scales = (
        torch.maximum(turned.amax(1, keepdim=True), -turned.amin(1, keepdim=True)).clamp(min=1e-12) / limit
    )
    return turned.div_(scales).round_(), scales


class _Int8Linear(torch.nn.Module):
    def __init__(self, layer: torch.nn.Linear) -> None:
        super().__init__()
        weights, scales = _rounded(layer.weight, _WEIGHT_LIMIT)
        packed = torch.ops.onednn.qlinear_prepack(weights.to(torch.int8), None)
        self._weights = packed, scales[:, 0], torch.zeros(len(weights), dtype=torch.long)
        self.bias = layer.bias

    def forward(self, inputs: torch.Tensor) -> torch.Tensor:
        rows, scales = _rounded(inputs, _INPUT_LIMIT)
        unsigned = rows.add_(_INPUT_ZERO).to(torch.uint8)
        outputs = torch.ops.onednn.qlinear_pointwise(
            unsigned, 1.0, _INPUT_ZERO, *self._weights, None, 1.0, 0, torch.float32, "none", [], ""
        ).mul_(scales)
        return (outputs if self.bias is None else outputs.add_(self.bias)).view(*inputs.shape[:-1], -1)


@torch.no_grad()
def quantise(network: Any) -> None:
    """Replace the linear layers, in place. The embeddings and the output layer become float32."""
    for parent in [module for module in network.base_model.modules() if any(module.children())]:
        for name, layer in list(parent.named_children()):
            if isinstance(layer, torch.nn.Linear) and layer.in_features % _BLOCK == 0:
                setattr(parent, name, _Int8Linear(layer))
    network.float()
