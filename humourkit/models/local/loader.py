"""Loading any kind of model from transformers, which only the `local` extra installs."""

import importlib.util
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

from humourkit.errors import ModelError, is_out_of_memory

_CAUSAL = "AutoModelForCausalLM"


@dataclass(frozen=True)
class LocalModel:
    """A transformers network in this process, with its tokenizer and the name of its number type."""

    name: str
    network: Any = field(repr=False)
    tokenizer: Any = field(repr=False)
    precision: str = "float32"

    @property
    def engine(self) -> str:
        """How a signature names the way that this model runs."""
        return f"transformers-{self.precision}"

    @property
    def context(self) -> int | None:
        """The most tokens that the model can take, if it says."""
        return getattr(self.network.config.get_text_config(), "max_position_embeddings", None)


def load_model(
    name: str, auto_class: str = _CAUSAL, *, device: str | None = None, dtype: str = "float32"
) -> LocalModel:
    """A model by its Hub name or folder, ready for inference. Raises ModelError, which says why not.

    `auto_class` is transformers' name for the kind of model. `device` and `dtype` are as for `placement`.
    """
    place, dtype = placement(device, dtype)
    import transformers

    verbosity = transformers.logging.get_verbosity()
    if auto_class != _CAUSAL:  # An encoder's other heads go unused, and would be printed as a table.
        transformers.logging.set_verbosity_error()
    try:
        with load_errors_explained(name):
            tokenizer = pretrained("AutoTokenizer", name)
            network = pretrained(auto_class, name, dtype="auto" if dtype == "int8" else dtype).to(place)
    except AssertionError as error:  # How torch says that it was built without that device.
        raise ModelError(f"Cannot use the device {place}: {error}.") from None
    finally:
        transformers.logging.set_verbosity(verbosity)
    if dtype == "int8":
        from humourkit.models.local.int8 import quantise

        quantise(network)
    return LocalModel(name, network.eval(), tokenizer, dtype)


def placement(device: str | None, dtype: str) -> tuple[str, str]:
    """`device`, or else a GPU if there is one. And `dtype`: torch's, `int8`, or for `auto` the fastest."""
    check_local_extra()
    import torch

    place = str(device or torch.accelerator.current_accelerator(check_available=True) or "cpu")
    has_int8 = place == "cpu" and torch.backends.cpu.get_cpu_capability().startswith("AVX")
    if dtype == "int8" and not has_int8:
        raise ModelError('dtype = "int8" needs an x86 processor with AVX2, and device = "cpu" beside a GPU.')
    if dtype == "auto":
        return place, "int8" if has_int8 else "float32" if place == "cpu" else "bfloat16"
    return place, dtype


def pretrained(auto_class: str, name: str, **options: Any) -> Any:
    """What one of transformers' Auto classes loads from a Hub name or folder. A model's code is never run."""
    import transformers

    if not sys.stderr.isatty():
        transformers.logging.disable_progress_bar()
    return getattr(transformers, auto_class).from_pretrained(name, trust_remote_code=False, **options)


@contextmanager
def load_errors_explained(name: str) -> Iterator[None]:
    """Turn a failure to load the model `name` into a one-line ModelError, or into MemoryError."""
    try:
        yield
    except (OSError, ValueError, RuntimeError) as error:
        if is_out_of_memory(error):
            raise MemoryError from error
        first_line = str(error).strip().partition("\n")[0]
        raise ModelError(f"Cannot load the model {name}: {first_line}") from None


def check_installed(purpose: str, *packages: str) -> None:
    """Raise ModelError, with the command that installs them, if `purpose` lacks any of its `packages`."""
    if not all(map(importlib.util.find_spec, packages)):
        raise ModelError(f'{purpose} needs {" and ".join(packages)}. In a clone: pip install ".[local]"')


def has_local_extra() -> bool:
    """Whether torch and transformers are installed."""
    return all(map(importlib.util.find_spec, ("torch", "transformers")))


def check_local_extra() -> None:
    """Raise ModelError unless a model can run in this process."""
    check_installed("A model in this process", "torch", "transformers")
