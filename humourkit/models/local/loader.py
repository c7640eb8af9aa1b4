"""Loading from transformers, which only the `local` extra installs."""

import importlib.util
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from humourkit.errors import ModelError, is_out_of_memory


def is_installed(*packages: str) -> bool:
    return all(map(importlib.util.find_spec, packages))


def check_installed(purpose: str, *packages: str) -> None:
    if not is_installed(*packages):
        raise ModelError(f'{purpose} needs {" and ".join(packages)}. In a clone: pip install ".[local]"')


def has_local_extra() -> bool:
    return is_installed("torch", "transformers")


def check_local_extra() -> None:
    check_installed("A model in this process", "torch", "transformers")


def pretrained(auto_class: str, name: str, **options: Any) -> Any:
    """By Hub name or folder. Code that comes with a model is never run."""
    import transformers

    if not sys.stderr.isatty():
        transformers.logging.disable_progress_bar()
    return getattr(transformers, auto_class).from_pretrained(name, trust_remote_code=False, **options)


@contextmanager
def load_errors_explained(name: str) -> Iterator[None]:
    try:
        yield
    except (OSError, ValueError, RuntimeError) as error:
        if is_out_of_memory(error):
            raise MemoryError from error
        first_line = str(error).strip().partition("\n")[0]
        raise ModelError(f"Cannot load the model {name}: {first_line}") from None


@dataclass(frozen=True)
class CausalModel:
    name: str
    network: Any
    tokenizer: Any
    quantised: bool = False

    @property
    def context(self) -> int | None:
        """The most tokens that the model can take, if it says."""
        return getattr(self.network.config.get_text_config(), "max_position_embeddings", None)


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
    place, dtype = placement(device, dtype)
    try:
        with load_errors_explained(name):
            tokenizer = pretrained("AutoTokenizer", name)
            network = pretrained("AutoModelForCausalLM", name, dtype="auto" if dtype == "int8" else dtype)
            network.to(place)
    except AssertionError as error:  # How torch says that it was built without that device.
        raise ModelError(f"Cannot use the device {place}: {error}.") from None
    if dtype == "int8":
        from humourkit.models.local.int8 import quantise

        quantise(network)
    return CausalModel(name, network.eval(), tokenizer, quantised=dtype == "int8")
