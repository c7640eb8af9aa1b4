"""From a preset to a working model: in this process, on a server that is up, or on one that we start."""

import logging
import socket
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from urllib.parse import urlsplit

import platformdirs

from humourkit.errors import InputError, ModelError
from humourkit.models.interface import Engine
from humourkit.models.local.loader import check_local_extra, has_local_extra, load_model, placement
from humourkit.models.presets import ModelChoice, Preset
from humourkit.models.server.launcher import check_launchable, launched, log_tail, loopback_url
from humourkit.models.server.providers import (
    DEFAULT_PROVIDER,
    KEY_VARIABLE,
    PROVIDERS,
    Provider,
    find_provider,
    hosted_at,
)
from humourkit.models.token_counts import Cuts
from humourkit.models.tokens import Scorer

_log = logging.getLogger("humourkit")
Model = Scorer | ModelChoice | str


@dataclass(frozen=True)
class Endpoint:
    """Where a preset's model was found. `base_url` is None when no server is up."""

    preset: Preset
    model: str
    """The name that the server uses, which is what a run records."""
    base_url: str | None = None
    provider: Provider = DEFAULT_PROVIDER
    cuts: Cuts = "never"
    identity: Mapping[str, str] = field(default_factory=dict)
    """What a server that is up says that the model is."""

    @property
    def concurrency(self) -> int:
        """How many requests to have open at a time, unless the user says otherwise."""
        return self.preset.concurrency or self.provider.concurrency

    @property
    def precision(self) -> str | None:
        """The number type of a model in this process. A server does not tell its own."""
        if self.preset.engine != "transformers" or not has_local_extra():
            return None
        return placement(self.preset.local_device, self.preset.dtype)[1]

    def check(self) -> None:
        """Raise ModelError unless the model can be loaded, or its server is up or can be started."""
        if self.preset.engine == "transformers":
            check_local_extra()
        elif self.base_url is None and (address := self.preset.base_url) is not None:
            raise ModelError(f"Nothing answers at {address}. Start the server, or correct the address.")
        elif self.base_url is None:
            check_launchable(self.preset)
        elif hosted_at(self.base_url) and not self.provider.key(self.base_url):
            raise ModelError(f"{self.provider.name} needs a key. Put it in {KEY_VARIABLE}.")

    @contextmanager
    def engine(self, log: Path, *, timeout: float) -> Iterator[Engine]:
        """The model as a chat engine. `log` takes the output of a server that has to be started."""
        if self.preset.engine == "transformers":
            from humourkit.models.local.chat import LocalEngine

            _log.info("Loading %s. The first use downloads it.", self.model)
            model = load_model(self.model, device=self.preset.local_device, dtype=self.preset.dtype)
            yield LocalEngine(model, max_length=self.preset.max_length)
            return
        from humourkit.models.server.client import ServerEngine

        with self.running(log) as url:
            yield ServerEngine(
                url, self.model, self.provider, self.preset.request, timeout=timeout, cuts=self.cuts
            )

    @contextmanager
    def running(self, log: Path) -> Iterator[str]:
        """The server's address. A server that this starts, it also stops."""
        if self.base_url is not None:
            yield self.base_url
            return
        port = _free_port(0)
        with launched(self.preset, port, log):
            yield loopback_url(port)
            _log.info("Stopping vLLM.")


def locate(preset: Preset) -> Endpoint:
    """Look for the preset's model on its server, and return where it is. No text is sent."""
    if preset.engine != "server":
        return Endpoint(preset, preset.model)
    url = loopback_url(preset.port) if preset.base_url is None else _api_url(preset.base_url)
    named = find_provider(preset.provider) if preset.provider else hosted_at(url)
    if named and named.hosted:  # Their lists leave out names that work, and a dry run should need no key.
        return Endpoint(preset, preset.model, url, named)
    from humourkit.models.server.client import identity_of, served_models

    served = served_models(url)
    names = (name + tag for name in (preset.model, *preset.also_serves) for tag in ("", ":latest"))
    model = next((name for name in names if name in (served or ())), None)
    if model is None and (preset.base_url is None or served is None):
        return Endpoint(preset, preset.model, None, named or DEFAULT_PROVIDER)
    if model is None and served:
        # Some servers answer to any name, and the run would then record the wrong model.
        raise ModelError(f"The server at {url} serves {', '.join(list(served)[:10])}, not {preset.model}.")
    model = model or preset.model
    owner = (served or {}).get(model, {}).get("owned_by")
    recognised = next((each for each in PROVIDERS.values() if owner and each.owner == owner), None)
    provider = named or recognised or DEFAULT_PROVIDER
    if recognised and recognised.tempered == "yes":  # It sharpens its logprobs in any dialect.
        provider = replace(provider, tempered="yes")
    cuts: Cuts = "yes" if (recognised or provider).cuts_prompts else "never" if recognised else "maybe"
    return Endpoint(preset, model, url, provider, cuts, identity_of(url, provider, model))


@contextmanager
def open_scorer(model: Model) -> Iterator[Scorer]:
    """Open a causal model once, in a `with`, and pass the scorer to several measures.

    `model` is a Hub name, a folder, a preset or a `ModelChoice`. A server that this starts, it also stops.
    """
    if isinstance(model, Scorer):
        yield model
        return
    choice = ModelChoice(model) if isinstance(model, str) else model
    preset = choice.preset or Preset(choice.name, choice.name, engine="transformers")
    if preset.engine == "transformers":
        from humourkit.models.local.scorer import load_scorer

        if choice.tokenizer:
            raise InputError("--tokenizer is for a server. A model in this process brings its own.")
        # A preset's own dtype may be int8, which is too coarse for differences of a tenth of a bit.
        yield load_scorer(
            preset.model, device=choice.device or preset.local_device, dtype=choice.dtype or "float32"
        )
        return
    from humourkit.models.server.scorer import server_scorer

    if choice.device or choice.dtype:
        raise InputError("--device and --dtype are for a model in this process. A server has its own.")
    endpoint = locate(preset)
    endpoint.check()
    with (
        endpoint.running(platformdirs.user_log_path("humourkit") / "vllm-measure.log") as url,
        server_scorer(url, endpoint.model, choice.tokenizer, endpoint.concurrency) as scorer,
    ):
        yield scorer


def serve(preset: Preset, more_args: Sequence[str] = ()) -> None:
    """Start the preset's server on its port, with `more_args` for vLLM, and run it until interrupted."""
    if preset.base_url is not None:
        raise InputError(f"The preset {preset.name!r} names a server that runs elsewhere: {preset.base_url}")
    if preset.engine != "server":
        raise InputError(f"{preset.name} needs no server. Use it directly: label run --model {preset.name}")
    preset = replace(preset, args=[*preset.args, *more_args])
    endpoint = locate(preset)
    if endpoint.base_url is not None:
        already = f"{endpoint.model} is already served at {endpoint.base_url}"
        if more_args:
            raise InputError(f"{already}. Stop it to change its options.")
        _log.info("%s", already)
        return
    endpoint.check()
    log = platformdirs.user_log_path("humourkit") / f"vllm-{_free_port(preset.port)}.log"
    with launched(preset, preset.port, log) as process:
        _log.info("Serving at %s until Ctrl-C. `label run` will use it.", loopback_url(preset.port))
        process.wait()
    raise ModelError(f"vLLM stopped. {log_tail(log)}")


def _api_url(address: str) -> str:
    try:
        parts = urlsplit(address)
        valid = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        valid = False
    if not valid:
        raise InputError(f"{address!r} is not a server's address, such as http://127.0.0.1:8000/v1.")
    if parts.username or parts.password or parts.query:
        raise InputError(
            f"Keep keys out of the address, which is shown in messages. Put the key in {KEY_VARIABLE}."
        )
    return address.rstrip("/") + ("" if parts.path.strip("/") else "/v1")


def _free_port(port: int) -> int:
    with socket.socket() as probe:
        probe.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        try:
            probe.bind(("127.0.0.1", port))
        except OSError:
            raise ModelError(
                f"Port {port} is in use by something else. Give the preset another port."
            ) from None
        return int(probe.getsockname()[1])
