"""One arm of the reward experiment: train with GRPO on one reward, and keep both scores before and after."""

import importlib.util
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import filelock

from humourkit.corpora import Corpora, Selection, as_selection
from humourkit.defaults import DEFAULT_LABELLER, POLICY, PROXY_FOLDER
from humourkit.errors import InputError, ModelError
from humourkit.guards import evaluated_corpora
from humourkit.labelling.labellers import LabellerChoice
from humourkit.labelling.labellers.learned.units import ANY
from humourkit.labelling.labellers.scope import Check
from humourkit.labelling.runs.raters import copies_among
from humourkit.measures.formula.values import TaxonomySource
from humourkit.models.local.loader import placement
from humourkit.results import result
from humourkit.rl.files import read_record, write_record
from humourkit.rl.formula import ExpectedLaughter
from humourkit.rl.prompts import refuse_leaks, split_prompts
from humourkit.rl.proxy import Proxy, open_proxy
from humourkit.rl.rewards import as_reward, length_reward, proxy_reward, random_reward
from humourkit.rl.runs import (
    ADAPTER,
    AFTER,
    BEFORE,
    CARD,
    CHECKPOINTS,
    STEPS,
    Arm,
    FinishedRun,
    HeldOutSample,
    Recipe,
    RunCard,
    means_of,
    read_run,
)
from humourkit.rl.trainer import PolicyTrainer, load_policy, switch_off_telemetry
from humourkit.settings import load_settings
from humourkit.signature import digest, sign

_LOCK = ".lock"


@dataclass(frozen=True)
class BeforeAndAfter:
    """The mean of `formula`, `proxy` or `length` over the held-out prompts, before training and after."""

    measure: str
    before: float
    after: float


@result
class GrpoRun:
    """A run that has ended. `resumed_from` is the step that this call began at."""

    folder: Path
    adapter: Path
    card: RunCard
    resumed_from: int
    samples: int
    shifts: tuple[BeforeAndAfter, ...]
    signature: str


def run_grpo(
    reward: Arm | str,
    out: Path | str | None = None,
    recipe: Recipe | None = None,
    *,
    proxy: Proxy | Path | str = PROXY_FOLDER,
    labeller: str | Path | LabellerChoice = DEFAULT_LABELLER,
    taxonomy: TaxonomySource = None,
    assume_largest: bool = False,
    prompts: Corpora | None = None,
    against: Corpora | None = None,
    seed: int = 0,
    device: str | None = None,
    save_every: int = 10,
) -> GrpoRun:
    """Train a LoRA adapter on one reward while logging them all, or resume doing so. It needs the `rl` extra.

    Args:
        reward: `formula`, `proxy`, or `random` for the control.
        out: The run's folder. The default is `rl-runs/REWARD-SEED`.
        recipe: The model, and how it is trained.
        proxy: A folder from `fit_proxy`. Its language is the run's.
        labeller, taxonomy, assume_largest: The formula's, as for `formula_reward`.
        prompts: Texts that ask for a joke, as a file or a corpus. The default is our own.
        against: Corpora that no prompt may leak, besides the proxy's and those of the settings.
        seed: Seeds the adapter, the order of the prompts and every sample.
        device: `cpu`, or a kind of GPU such as `cuda`. The default is a GPU if there is one.
        save_every: How many steps lie between checkpoints.

    Returns:
        Both scores and the length, before and after. LeakError is raised instead if a prompt leaks.
    """
    if reward not in tuple(Arm):
        raise InputError(f"--reward must be {', '.join(Arm)}, not {reward!r}.")
    if not 0 <= seed < 2**32 or save_every < 1:
        raise InputError("--seed must be from 0 to 4,294,967,295, and --save-every at least 1.")
    recipe, folder = recipe or Recipe(), Path(out or f"rl-runs/{reward}-{seed}")
    place, precision = _placement(recipe.model, device)
    proxy = open_proxy(proxy)
    language = proxy.card.language
    formula = ExpectedLaughter(labeller, language=language, taxonomy=taxonomy, assume_largest=assume_largest)
    split, evaluated = split_prompts(prompts, language), _evaluated(proxy, against)
    if len(split.training) < recipe.prompts_per_step:
        raise InputError(f"--prompts-per-step is more than the {len(split.training)} training prompts.")
    refuse_leaks(split, formula.labeller.prompts(), evaluated)
    assessed = _assessed(formula, language)
    card = RunCard(
        *(Arm(reward), seed, recipe, language, precision, digest(repr(split))[:12]),
        *(formula.labeller.configuration.model, formula.scorer.title, formula.identity, assessed),
        g_is_held=not any(mechanism.id in assessed for mechanism in formula.scorer.taxonomy.mechanisms),
        proxy=proxy.identity,
        corpora=tuple(part.name for part in evaluated.parts),
    )
    if finished := _earlier(folder, card):
        return _summary(finished, recipe.steps)
    policy = load_policy(recipe.model, place, precision)
    rewards = [
        as_reward("formula", formula.scores),
        proxy_reward(proxy),
        length_reward(),
        random_reward(seed),
    ]
    with _claimed(folder, card):
        trainer = PolicyTrainer(
            policy, card, split.training, {r.__name__: r for r in rewards}, folder, save_every
        )

        def sample(name: str) -> None:
            asked = [prompt for prompt in split.held_out for _ in range(recipe.samples)]
            texts = trainer.write(asked)
            copies = copies_among(list(filter(None, texts)), [t for p in evaluated.parts for t in p.texts])
            columns = asked, texts, formula.scores(texts), proxy.scores(texts), [t in copies for t in texts]
            write_record(folder / name, list(map(HeldOutSample, *columns)))

        if not (folder / BEFORE).exists():
            sample(BEFORE)
        began = trainer.train(folder / ADAPTER, lambda steps: write_record(folder / STEPS, steps))
        sample(AFTER)
        shutil.rmtree(folder / CHECKPOINTS, ignore_errors=True)
    finished = read_run(folder)
    assert finished is not None
    return _summary(finished, began)


def _placement(model: str, device: str | None) -> tuple[str, str]:
    if not all(map(importlib.util.find_spec, ("torch", "transformers", "trl", "peft"))):
        raise ModelError('Training needs TRL and peft. In a clone: pip install ".[rl]"')
    switch_off_telemetry()
    place, _ = placement(device, "auto")
    if place == "cpu" and device is None and model == POLICY:
        raise ModelError(
            f"There is no GPU, and {POLICY} would take days without one. Choose a small --model, such as "
            "HuggingFaceTB/SmolLM2-135M-Instruct for English, or pass --device cpu."
        )
    return place, "float32" if place == "cpu" else "bfloat16"


def _evaluated(proxy: Proxy, against: Corpora | None) -> Selection:
    named = [
        evaluated_corpora(load_settings()),
        None if against is None else as_selection(against, whole=True),
    ]
    others = {part.name: part for selection in filter(None, named) for part in selection.parts}
    return Selection((proxy.corpus(), *others.values()))


def _assessed(formula: ExpectedLaughter, language: str) -> tuple[str, ...]:
    stated = [each for each in formula.labeller.statements() if each.check != Check.NOT_ASSESSED]
    for code in (language, ANY):
        if found := tuple(each.category for each in stated if each.language == code):
            return found
    raise InputError(
        f"{formula.labeller.choice.name} reads only {formula.labeller.language}, and the proxy's language "
        f"is {language}. Choose another --labeller."
    )


def _earlier(folder: Path, card: RunCard) -> FinishedRun | None:
    """The run that a folder holds, if it has ended. Raises InputError if the folder is another's."""
    if not (folder / CARD).exists():
        # A run that was killed as it began leaves only hidden files.
        if folder.is_file() or any(not path.name.startswith(".") for path in folder.glob("*")):
            raise InputError(f"{folder} holds something other than a training run. Choose another --out.")
        return None
    if differences := read_record(folder / CARD, RunCard).differences(card):
        raise InputError(
            f"{folder} holds a run that differs in {', '.join(differences)}. "
            "Give the same options to resume it, or choose another --out."
        )
    return read_run(folder)


@contextmanager
def _claimed(folder: Path, card: RunCard) -> Iterator[None]:
    folder.mkdir(parents=True, exist_ok=True)
    try:
        with filelock.FileLock(folder / _LOCK, blocking=False):
            if _earlier(folder, card):  # It ended while this process loaded the model.
                raise filelock.Timeout(_LOCK)
            write_record(folder / CARD, card)
            yield
    except filelock.Timeout:
        raise InputError(f"Another process is training in {folder}. Wait, or choose another --out.") from None


def _summary(run: FinishedRun, began: int) -> GrpoRun:
    before, after = (means_of(samples) for samples in (run.before, run.after))
    card = run.card
    return GrpoRun(
        *(run.folder, run.folder / ADAPTER, card, began, len(run.after)),
        shifts=tuple(BeforeAndAfter(name, before[name], after[name]) for name in before),
        signature=sign(
            model=card.recipe.model,
            reward=card.reward,
            seed=card.seed,
            run=digest(repr((card, run.after)))[:12],
        ),
    )
