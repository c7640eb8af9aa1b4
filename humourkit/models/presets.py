"""Naming a model: the presets, ours and those in the user's settings, and the choice that a measure takes."""

import sys
import tomllib
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Annotated, Any, Literal

import msgspec

from humourkit.errors import InputError
from humourkit.models.server.providers import DEFAULT_PROVIDER, find_provider
from humourkit.settings import Settings

DEFAULT_MODEL = "distilbert/distilgpt2"
_Count = Annotated[int, msgspec.Meta(ge=1)]
_Price = Annotated[float, msgspec.Meta(ge=0)]


@dataclass(frozen=True)
class Preset:
    """A model, and how to reach or start it. Each field but `name` is a key of its table in the settings."""

    name: str
    model: str
    also_serves: Sequence[str] = ()
    """Other builds that a server which is already up may offer."""
    base_url: str | None = None
    """A server that someone else runs. Nothing is launched."""
    provider: str | None = None
    """The kind of server. With none, it is vLLM, unless the server is recognised as another."""
    request: Mapping[str, Any] = field(default_factory=dict)
    """Fields to add to every request, or to replace ours with."""
    spell_out_answer: bool | None = None
    """Whether the prompt shows the answer's form. With None, it does wherever that helps the provider."""
    input_price: _Price | None = None
    """The price of a million tokens that the model reads. `output_price` is for those that it writes."""
    output_price: _Price | None = None
    port: Annotated[int, msgspec.Meta(ge=0, le=65535)] = 8000
    python: str = sys.executable
    """The interpreter that has vLLM, which also gets `args` and `env`."""
    device: Literal["gpu", "cpu"] = "gpu"
    gpu_memory_gb: float = 0
    args: Sequence[Any] = ()
    env: Mapping[str, Any] = field(default_factory=dict)
    concurrency: _Count | None = None
    """How many requests to have open at a time. The default is the provider's."""
    startup_seconds: float = 3600
    engine: Literal["server", "transformers"] = "server"
    """With `transformers` the model runs in this process, and `dtype` and `max_length` apply."""
    dtype: Literal["auto", "int8", "bfloat16", "float16", "float32"] = "auto"
    max_length: _Count = 8192

    @property
    def local_device(self) -> str | None:
        """The device for a model in this process, or None to leave the choice to torch."""
        return "cpu" if self.device == "cpu" else None


def find_preset(
    name: str,
    base_url: str | None = None,
    settings: Settings | None = None,
    besides: Iterable[str] = (),
    provider: str | None = None,
) -> Preset:
    """The preset `name`, ours or from `settings`.

    With `base_url` or a `provider`, any other name is the one that the server uses for a model. `besides` are
    the other names that the caller takes, which the error for an unknown one lists too.

    >>> find_preset("local-small").engine
    'transformers'
    """
    tables = tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))
    for own, table in (settings or Settings()).models.items():
        ours = tables.get(own, {})
        # Our other builds, their size and their cache say nothing about a model that the user swaps in.
        tables[own] = {
            **ours,
            **({"also_serves": [], "gpu_memory_gb": 0, "spell_out_answer": None} if "model" in table else {}),
            **({"engine": "server"} if table.keys() & {"args", "env", "port", "python"} else {}),
            **table,
        }
    if name not in tables and base_url is None and provider is None:
        raise InputError(
            f"There is no model preset {name!r}. The presets are {', '.join([*tables, *besides])}. "
            "A folder must be one from `label train`. For a model on a server, add --provider or --base-url."
        )
    given = {
        key: value for key, value in (("base_url", base_url), ("provider", provider)) if value is not None
    }
    table = tables.get(name, {"model": name}) | given
    for key, value in table.items():
        _check_setting(name, key, value)
    if "model" not in table:
        raise InputError(f'The model preset {name!r} needs a line such as model = "organisation/name".')
    if kept := table.get("request", {}).keys() & {"model", "messages", "stream", "n", "temperature", "seed"}:
        raise InputError(f"The model preset {name!r} cannot set {min(kept)!r} in `request`: a run sets it.")
    if "provider" in table:
        kind = find_provider(table["provider"])
        if kind != DEFAULT_PROVIDER or name not in tables:  # Only a preset for vLLM can be launched.
            table.setdefault("base_url", kind.address)
    return Preset(name, **(table | {"engine": "server"} if "base_url" in table else table))


def _check_setting(preset: str, key: str, value: Any) -> None:
    types = {each.name: each.type for each in fields(Preset) if each.name != "name"}
    if key not in types:
        raise InputError(f"The model preset {preset!r} has an unknown key {key!r}. Use {', '.join(types)}.")
    try:
        msgspec.convert(value, types[key])
    except msgspec.ValidationError as error:
        wanted = msgspec.inspect.type_info(types[key])
        match wanted.types[0] if isinstance(wanted, msgspec.inspect.UnionType) else wanted:
            case msgspec.inspect.LiteralType(values=choices):
                remedy = f"Use {', '.join(map(str, choices))}"
            case msgspec.inspect.IntType(ge=least, le=most):
                remedy = f"Use a whole number from {least}{f' to {most}' if most else ''}"
            case _:
                remedy = str(error)
        raise InputError(f"The model preset {preset!r} cannot have {key} = {value!r}. {remedy}.") from None


@dataclass(frozen=True)
class ModelChoice:
    """A model for a measure, and where it runs."""

    name: str = DEFAULT_MODEL
    """A Hub name, a folder, a preset in `settings` or, with `base_url`, the name that the server uses."""
    base_url: str | None = None
    tokenizer: str | None = None
    """A server's tokenizer, where the model's name does not find it."""
    device: str | None = None
    dtype: str | None = None
    """In this process the defaults are a GPU, if there is one, and float32."""
    settings: Settings | None = None

    @property
    def preset(self) -> Preset | None:
        """The preset that is meant, or None when the name is a model's own, to be loaded in this process."""
        ours = self.name.startswith("local-") and not Path(self.name).is_dir()
        named = ours or self.base_url is not None or self.name in (self.settings or Settings()).models
        return find_preset(self.name, self.base_url, self.settings) if named else None
