"""From a model's name to a scorer, in this process or on a server."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import platformdirs

from humourkit.errors import InputError
from humourkit.models.local_scorer import load_scorer
from humourkit.models.presets import find_preset
from humourkit.models.scoring import Scorer
from humourkit.models.server_scorer import server_scorer
from humourkit.models.serving import locate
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
    def is_local(self) -> bool:
        """Whether the name is a model's own, to be loaded in this process."""
        ours = self.name.startswith("local-") and not Path(self.name).is_dir()
        return self.base_url is None and not ours and self.name not in (self.settings or Settings()).models


Model = Scorer | ModelChoice | str


@contextmanager
def open_scorer(model: Model) -> Iterator[Scorer]:
    """Open a model once, to pass to several measures. A server that this starts, it also stops."""
    if isinstance(model, Scorer):
        yield model
        return
    choice = ModelChoice(model) if isinstance(model, str) else model
    if choice.is_local:
        if choice.tokenizer:
            raise InputError("--tokenizer is for a server. A model in this process brings its own.")
        yield load_scorer(choice.name, device=choice.device, dtype=choice.dtype or "float32")
        return
    if choice.device or choice.dtype:
        raise InputError("--device and --dtype are for a model in this process. A server has its own.")
    endpoint = locate(find_preset(choice.name, choice.base_url, choice.settings))
    endpoint.check()
    with (
        endpoint.running(Path(platformdirs.user_log_dir("humourkit")) / "vllm-measure.log") as url,
        server_scorer(url, endpoint.model, choice.tokenizer, endpoint.preset.concurrency) as scorer,
    ):
        yield scorer
