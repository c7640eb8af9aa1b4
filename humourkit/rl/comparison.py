"""The arms of the reward experiment side by side, from their runs' folders."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from statistics import fmean

from humourkit.corpora import Corpora, as_selection, fingerprint_of
from humourkit.defaults import DIVERSITY_EMBEDDER
from humourkit.errors import InputError
from humourkit.labelling.runs.raters import copies_among
from humourkit.models.local.encoders import Embedder
from humourkit.models.local.loader import has_local_extra
from humourkit.results import result
from humourkit.rl.diversity import lexical_diversity, semantic_diversity
from humourkit.rl.effects import (
    PATHOLOGIES,
    ArmChange,
    Pathology,
    Transfer,
    changes_of,
    pathology_of,
    transfers_of,
)
from humourkit.rl.formula import is_written_in
from humourkit.rl.runs import CARD, Arm, FinishedRun, HeldOutSample, RunCard, Step, means_of, read_run
from humourkit.signature import digest, sign

_LONGEST_EMBEDDED = 128


@dataclass(frozen=True)
class ComparedRun:
    """One run: its measures on the held-out prompts, its samples, and the rewards at each step."""

    folder: Path
    arm: Arm
    seed: int
    before: dict[str, float]
    after: dict[str, float]
    samples_before: tuple[HeldOutSample, ...]
    samples_after: tuple[HeldOutSample, ...]
    steps: tuple[Step, ...]


@result
class ArmComparison:
    """What each reward did to the model.

    The measures are `formula` in seconds, `proxy` in grades, `length` in characters, `lexical` and
    `semantic` diversity from 0 to 1, and `copies`, a count of the samples of one run.
    """

    setup: RunCard
    """The first run's card. The others' differ only in the reward and the seed."""
    samples: int
    corpora: tuple[str, ...]
    changes: tuple[ArmChange, ...]
    transfers: tuple[Transfer, ...]
    pathologies: tuple[Pathology, ...]
    runs: tuple[ComparedRun, ...]
    notes: tuple[str, ...]
    signature: str
    inputs: tuple[Path, ...] = field(repr=False)


def compare_arms(
    folders: Path | str | Iterable[Path | str], *, embedder: str = "auto", against: Corpora | None = None
) -> ArmComparison:
    """Compare training runs that differ only in their reward and their seed.

    Args:
        folders: Runs from `run_grpo`, or folders that hold such runs.
        embedder: A sentence-embedding model for semantic diversity, or `none`. `auto` takes a multilingual
            one if the `local` extra is installed.
        against: Corpora to seek copies in, besides those that the runs were checked against.
    """
    runs, notes = _open_runs([folders] if isinstance(folders, Path | str) else list(folders))
    card, further = runs[0].card, None if against is None else as_selection(against, whole=True)
    texts = sorted({sample.text for run in runs for sample in (*run.before, *run.after)})
    copies = copies_among(
        list(filter(None, texts)), [t for p in further.parts for t in p.texts] if further else []
    )
    if embedder == "auto":
        embedder = DIVERSITY_EMBEDDER if has_local_extra() else "none"
        notes += ['Semantic diversity needs the local extra: pip install ".[local]"'] * (embedder == "none")
    meanings = None if embedder == "none" else Embedder(embedder, _LONGEST_EMBEDDED)
    if meanings:
        meanings.expect(texts)

    def measured(samples: Sequence[HeldOutSample]) -> dict[str, float]:
        written = [sample.text for sample in samples]
        found = means_of(samples) | {"lexical": lexical_diversity(written, card.language)}
        found |= {"semantic": semantic_diversity(written, meanings)} if meanings else {}
        return found | {"copies": sum(sample.is_copy or sample.text in copies for sample in samples)}

    compared = [
        ComparedRun(
            *(run.folder, run.card.reward, run.card.seed, measured(run.before), measured(run.after)),
            *(tuple(run.before), tuple(run.after), tuple(run.steps)),
        )
        for run in runs
    ]
    by_measure = {measure: _changes(compared, measure) for measure in compared[0].before}
    changes = [change for own in by_measure.values() for change in own]
    return ArmComparison(
        setup=card,
        samples=len(runs[0].after),
        corpora=(*card.corpora, *(part.name for part in (further.parts if further else ()))),
        changes=tuple(changes),
        transfers=tuple(transfers_of(changes)),
        pathologies=tuple(pathology_of(by_measure[name]) for name in PATHOLOGIES if name in by_measure),
        runs=tuple(compared),
        notes=(*notes, *_unread_notes(runs)),
        signature=sign(
            model=card.recipe.model,
            runs=digest(repr([(run.card, run.before, run.after, run.steps) for run in runs]))[:12],
            embedder=embedder,
            against=fingerprint_of(further.parts) if further else None,
        ),
        inputs=tuple(file for run in runs for file in run.folder.glob("*.json")),
    )


def _open_runs(named: Sequence[Path | str]) -> tuple[list[FinishedRun], list[str]]:
    """The runs that have ended, by arm and seed, and a note on each that has not."""
    folders: dict[Path, Path] = {}
    for place in (Path(each).expanduser() for each in named):
        held = (
            [place] if (place / CARD).is_file() else sorted(card.parent for card in place.glob(f"*/{CARD}"))
        )
        if not held:
            raise InputError(f"{place} holds no training run. `humourkit rl run` makes one.")
        folders |= {folder.resolve(): folder for folder in held}
    read = {folder: read_run(folder) for folder in folders.values()}
    runs = sorted(filter(None, read.values()), key=lambda run: (run.card.reward, run.card.seed))
    if not runs:
        raise InputError("None of these runs has ended. Repeat each one's `humourkit rl run` to resume it.")
    seen: dict[tuple[Arm, int], Path] = {}
    for run in runs:
        if differences := [d for d in runs[0].card.differences(run.card) if d not in ("reward", "seed")]:
            raise InputError(
                f"{runs[0].folder} and {run.folder} differ in {', '.join(differences)}, so their rewards "
                "cannot be compared. Report on them apart."
            )
        if (twin := seen.setdefault((run.card.reward, run.card.seed), run.folder)) != run.folder:
            raise InputError(
                f"{twin} and {run.folder} have one reward and seed, and would hide the spread. Name only one."
            )
    return runs, [f"Left out {folder.name}, which has not ended." for folder, run in read.items() if not run]


def _changes(runs: Sequence[ComparedRun], measure: str) -> list[ArmChange]:
    by_arm = defaultdict(list)
    for run in runs:
        by_arm[run.arm].append((run.before[measure], run.after[measure]))
    return changes_of(measure, by_arm)


def _unread_notes(runs: Sequence[FinishedRun]) -> list[str]:
    """Both rewards put such samples last, which moves them together for no reason of humour."""
    sides = ([s for run in runs for s in run.before], [s for run in runs for s in run.after])
    before, after = (fmean(not is_written_in(s.text, runs[0].card.language) for s in side) for side in sides)
    note = (
        f"Of the samples, {before:.1%} before training and {after:.1%} after it are blank or not in the "
        "runs' language, and have the lowest of both scores."
    )
    return [note] * bool(before or after)
