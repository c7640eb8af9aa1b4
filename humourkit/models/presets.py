"""Named models, ours and those in the user's settings."""

import math
import os
import sys
import tomllib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from humourkit.errors import InputError
from humourkit.settings import Settings

_TYPES: dict[str, Any] = {
    "model": str,
    "engine": str,
    "dtype": str,
    "max_length": int,
    "also_serves": list,
    "base_url": str,
    "port": int,
    "python": str,
    "device": str,
    "gpu_memory_gb": int | float,
    "args": list,
    "env": dict,
    "concurrency": int,
    "startup_seconds": int | float,
}
_CHOICES = {
    "engine": ("server", "transformers"),
    "device": ("gpu", "cpu"),
    "dtype": ("auto", "int8", "bfloat16", "float16", "float32"),
}
_RANGES = {"port": (0, 65535), "concurrency": (1, math.inf), "max_length": (1, math.inf)}


@dataclass(frozen=True)
class Preset:
    name: str
    model: str
    also_serves: Sequence[str] = ()
    """Other builds that a server which is already up may offer."""
    base_url: str | None = None
    """A server that someone else runs. Nothing is launched."""
    port: int = 8000
    python: str = sys.executable
    device: str = "gpu"
    gpu_memory_gb: float = 0
    args: Sequence[str] = ()
    env: Mapping[str, str] = field(default_factory=dict)
    concurrency: int = 64
    startup_seconds: float = 3600
    engine: str = "server"
    dtype: str = "auto"
    """For a model in this process, like `max_length`."""
    max_length: int = 8192

    @property
    def local_device(self) -> str | None:
        """None leaves the choice to torch."""
        return "cpu" if self.device == "cpu" else None


def find_preset(name: str, base_url: str | None = None, settings: Settings | None = None) -> Preset:
    """A preset by name. With `base_url`, any other name is taken as the one that the server uses."""
    tables = tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))
    for own, table in (settings or Settings()).models.items():
        ours = tables.get(own, {})
        # Our other builds and their size say nothing about a model that the user swaps in.
        tables[own] = {
            **ours,
            **({"also_serves": [], "gpu_memory_gb": 0} if "model" in table else {}),
            **({"engine": "server"} if table.keys() & {"args", "env", "port", "python"} else {}),
            **table,
        }
    if name not in tables and base_url is None:
        raise InputError(
            f"There is no model preset {name!r}. The presets are {', '.join(tables)}. "
            "For a server of your own, add --base-url."
        )
    table = {**tables.get(name, {"model": name}), **({"base_url": base_url} if base_url is not None else {})}
    for key, value in table.items():
        _check_setting(name, key, value)
    if "model" not in table:
        raise InputError(f'The model preset {name!r} needs a line such as model = "organisation/name".')
    return Preset(name, **(table | {"engine": "server"} if "base_url" in table else table))


def _check_setting(preset: str, key: str, value: Any) -> None:
    if key not in _TYPES:
        raise InputError(f"The model preset {preset!r} has an unknown key {key!r}. Use {', '.join(_TYPES)}.")
    fits, remedy = isinstance(value, _TYPES[key]) and not isinstance(value, bool), ""
    if key in _CHOICES:
        fits, remedy = value in _CHOICES[key], f" Use {', '.join(_CHOICES[key])}."
    elif key in _RANGES:
        least, most = _RANGES[key]
        fits = fits and least <= value <= most
        remedy = f" Use a whole number from {least}{f' to {most}' if most < math.inf else ''}."
    if not fits:
        raise InputError(f"The model preset {preset!r} cannot have {key} = {value!r}.{remedy}")


KEY_VARIABLE = "HUMOURKIT_API_KEY"


def without_key(text: str) -> str:
    """A server may echo the key in an error, and errors are shown and stored."""
    return text.replace(os.environ.get(KEY_VARIABLE) or "[key]", "[key]")
