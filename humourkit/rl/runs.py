"""A training run's folder: what was asked, the samples from before and after, and each step's rewards."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from enum import StrEnum
from pathlib import Path
from statistics import fmean

from humourkit.defaults import POLICY
from humourkit.errors import InputError
from humourkit.rl.files import read_record

CARD, BEFORE, AFTER, STEPS = "grpo.json", "before.json", "after.json", "steps.json"
ADAPTER, CHECKPOINTS = "adapter", "checkpoints"


class Arm(StrEnum):
    """The reward that a run optimises."""

    FORMULA = "formula"
    PROXY = "proxy"
    RANDOM = "random"
    """The control."""


@dataclass(frozen=True)
class Recipe:
    """How a model is trained. Runs are compared only if theirs are equal."""

    model: str = POLICY
    """An instruction model's Hub name or folder."""
    steps: int = 200
    learning_rate: float = 5e-5
    group: int = 8
    """How many completions of one prompt are set against each other."""
    prompts_per_step: int = 2
    max_tokens: int = 128
    temperature: float = 1.0
    rank: int = 16
    """The rank of the LoRA adapter."""
    layers: int | None = None
    """Adapt only this many of the last layers, which makes a step cheaper. None adapts them all."""
    kl: float = 0.0
    """The weight of the penalty for leaving the starting model. Any but 0 costs one more pass a step."""
    samples: int = 4
    """How many completions of each held-out prompt are drawn, before training and after."""

    def __post_init__(self) -> None:
        for name, value in asdict(self).items():
            least = {"group": 2, "kl": 0, "learning_rate": 1e-12, "temperature": 0.01}.get(name, 1)
            if isinstance(value, int | float) and not least <= value < float("inf"):
                raise InputError(f"--{name.replace('_', '-')} must be at least {least:g}. Got {value:g}.")


@dataclass(frozen=True)
class RunCard:
    """All that a run was asked to do. It is resumed only under an equal one."""

    reward: Arm
    seed: int
    recipe: Recipe
    language: str
    precision: str
    prompts: str
    """A digest of the prompts."""
    labeller: str
    taxonomy: str
    formula: str
    """A digest of the labeller and the values of G and y."""
    assessed: tuple[str, ...]
    """The categories that the labeller assesses in the language."""
    g_is_held: bool
    proxy: str
    """The proxy's identity."""
    corpora: tuple[str, ...]
    """What the prompts were checked against, and the samples searched for in. The proxy's comes first."""

    def differences(self, other: "RunCard") -> list[str]:
        """Return the names of the settings in which `other` differs."""
        ours, theirs = ({**asdict(side), **asdict(side.recipe)} for side in (self, other))
        return [name.replace("_", " ") for name in ours if name != "recipe" and ours[name] != theirs[name]]


@dataclass(frozen=True)
class HeldOutSample:
    """What the model wrote for a held-out prompt, with both scores."""

    prompt: str
    text: str
    formula: float
    proxy: float
    is_copy: bool
    """Whether it is a copy of a row of the run's corpora."""


@dataclass(frozen=True)
class Step:
    """The mean rewards of one training step's completions, whichever was optimised."""

    step: int
    formula: float
    proxy: float
    length: float


@dataclass(frozen=True)
class FinishedRun:
    """The folder of a run that has ended, in memory."""

    folder: Path
    card: RunCard
    before: list[HeldOutSample]
    after: list[HeldOutSample]
    steps: list[Step]


def read_run(folder: Path) -> FinishedRun | None:
    """Return the run in a folder, or None if it has yet to end. Raises InputError if a file is damaged."""
    card = read_record(folder / CARD, RunCard)
    if not (folder / AFTER).exists():
        return None
    before, after = (read_record(folder / name, list[HeldOutSample]) for name in (BEFORE, AFTER))
    return FinishedRun(folder, card, before, after, read_record(folder / STEPS, list[Step]))


def means_of(samples: Sequence[HeldOutSample]) -> dict[str, float]:
    """Return the samples' mean `formula`, `proxy` and `length`, which is in characters."""
    rows = [(sample.formula, sample.proxy, len(sample.text)) for sample in samples]
    return dict(zip(("formula", "proxy", "length"), map(fmean, zip(*rows, strict=True)), strict=True))
