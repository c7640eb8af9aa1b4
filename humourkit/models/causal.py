"""Loading a causal language model into this process."""

import importlib.util
import sys
from dataclasses import dataclass
from typing import Any

from humourkit.errors import ModelError


@dataclass(frozen=True)
class CausalModel:
    name: str
    network: Any
    tokenizer: Any

    @property
    def context(self) -> int | None:
        """The most tokens that the model can take, if it says."""
        return getattr(self.network.config.get_text_config(), "max_position_embeddings", None)


def has_local_extra() -> bool:
    return all(map(importlib.util.find_spec, ("torch", "transformers")))


def check_local_extra() -> None:
    if not has_local_extra():
        raise ModelError(
            'A model in this process needs torch and transformers. In a clone: pip install ".[local]"'
        )


def placement(device: str | None, dtype: str) -> tuple[str, str]:
    """`device`, or else a GPU if there is one. And `dtype`, or for `auto` the fastest that suits it."""
    import torch

    place = str(device or torch.accelerator.current_accelerator(check_available=True) or "cpu")
    has_int8 = place == "cpu" and torch.backends.cpu.get_cpu_capability().startswith("AVX")
    if dtype == "int8" and not has_int8:
        raise ModelError('dtype = "int8" needs an x86 processor with AVX2, and device = "cpu" beside a GPU.')
    if dtype == "auto":
        return place, "int8" if has_int8 else "float32" if place == "cpu" else "bfloat16"
    return place, dtype


def load_causal(name: str, *, device: str | None = None, dtype: str = "float32") -> CausalModel:
    """A model by its Hub name or folder. `dtype` is one of torch's, or `int8`, or `auto`."""
    check_local_extra()
    import torch
    import transformers

    if not sys.stderr.isatty():
        transformers.logging.disable_progress_bar()
    place, dtype = placement(device, dtype)
    try:
        tokenizer = transformers.AutoTokenizer.from_pretrained(name, trust_remote_code=False)
        network = transformers.AutoModelForCausalLM.from_pretrained(
            name, dtype="auto" if dtype == "int8" else getattr(torch, dtype), trust_remote_code=False
        )
        network.to(place)
    except (OSError, ValueError, RuntimeError) as error:
        raise ModelError(f"Cannot load the model {name}: {str(error).strip().splitlines()[0]}") from None
    except AssertionError as error:  # How torch says that it was built without that device.
        raise ModelError(f"Cannot use the device {place}: {error}.") from None
    if dtype == "int8":
        from humourkit.models.int8 import quantise

        quantise(network)
    return CausalModel(name, network.eval(), tokenizer)
