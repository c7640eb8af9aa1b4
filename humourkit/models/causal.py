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


def check_local_extra() -> None:
    if not all(map(importlib.util.find_spec, ("torch", "transformers"))):
        raise ModelError(
            'A model in this process needs torch and transformers. In a clone: pip install ".[local]"'
        )


def load_causal(name: str, *, device: str | None = None, dtype: str = "float32") -> CausalModel:
    """A model by its Hub name or folder, on `device`, or else on a GPU if there is one."""
    check_local_extra()
    import torch
    import transformers

    if not sys.stderr.isatty():
        transformers.logging.disable_progress_bar()
    try:
        tokenizer = transformers.AutoTokenizer.from_pretrained(name, trust_remote_code=False)
        network = transformers.AutoModelForCausalLM.from_pretrained(
            name, dtype=getattr(torch, dtype), trust_remote_code=False
        )
        network.to(device or torch.accelerator.current_accelerator(check_available=True) or "cpu")
    except (OSError, ValueError, RuntimeError) as error:
        raise ModelError(f"Cannot load the model {name}: {str(error).strip().splitlines()[0]}") from None
    return CausalModel(name, network.eval(), tokenizer)
