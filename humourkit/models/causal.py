"""Loading a causal language model into this process."""

from dataclasses import dataclass
from typing import Any

from humourkit.errors import ModelError
from humourkit.models.loading import check_local_extra, load_errors_explained, pretrained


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
        from humourkit.models.int8 import quantise

        quantise(network)
    return CausalModel(name, network.eval(), tokenizer, quantised=dtype == "int8")
