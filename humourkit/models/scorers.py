"""From a model's name to a scorer, in this process or on a server."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import platformdirs

from humourkit.errors import InputError
from humourkit.models.endpoints import locate
from humourkit.models.local.scorer import load_scorer
from humourkit.models.presets import Preset, find_preset
from humourkit.models.tokens import Scorer
from humourkit.settings import Settings

DEFAULT_MODEL = "distilbert/distilgpt2"


@dataclass(frozen=True)
class ModelChoice:
    name: str = DEFAULT_MODEL
    """A Hub name, a folder, a preset or, with `base_url`, the name that the server uses."""
    base_url: str | None = None
    tokenizer: str | None = None
    """A server's tokenizer, where the model's name does not find it."""
    device: str | None = None
    dtype: str | None = None
    settings: Settings | None = None

    @property
    def preset(self) -> Preset | None:
        """None when the name is a model's own, to be loaded in this process."""
        ours = self.name.startswith("local-") and not Path(self.name).is_dir()
        named = ours or self.base_url is not None or self.name in (self.settings or Settings()).models
        return find_preset(self.name, self.base_url, self.settings) if named else None


Model = Scorer | ModelChoice | str


@contextmanager
def open_scorer(model: Model) -> Iterator[Scorer]:
    """Open a model once, to pass to several measures. A server that this starts, it also stops."""
    if isinstance(model, Scorer):
        yield model
        return
    choice = ModelChoice(model) if isinstance(model, str) else model
    preset = choice.preset
    if preset is None or preset.engine != "server":
        if choice.tokenizer:
            raise InputError("--tokenizer is for a server. A model in this process brings its own.")
        # A preset's own dtype may be int8, which is too coarse for differences of a tenth of a bit.
        device = choice.device or (preset.local_device if preset else None)
        yield load_scorer(
            preset.model if preset else choice.name, device=device, dtype=choice.dtype or "float32"
        )
        return
    if choice.device or choice.dtype:
        raise InputError("--device and --dtype are for a model in this process. A server has its own.")
    from humourkit.models.server.scorer import server_scorer  # Its client is slow to import.

    endpoint = locate(preset)
    endpoint.check()
    with (
        endpoint.running(Path(platformdirs.user_log_dir("humourkit")) / "vllm-measure.log") as url,
        server_scorer(url, endpoint.model, choice.tokenizer, endpoint.preset.concurrency) as scorer,
    ):
        yield scorer
