"""Does telling a model that a text is a joke make its punchline cheaper, and only where it is one?"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from humourkit.arrays import Ints
from humourkit.audit import families_of
from humourkit.corpora.loader import Corpora
from humourkit.defaults import RESAMPLES
from humourkit.errors import InputError
from humourkit.languages import detect_language
from humourkit.measures.frames.costs import FramedRow, score_frames
from humourkit.measures.frames.design import INCONGRUOUS, LITERAL, Frame, FrameDesign, chosen_frames, roles_of
from humourkit.measures.jokes import Jokes, as_jokes
from humourkit.measures.rows import Measured
from humourkit.measures.texts import model_fields, model_notes
from humourkit.models.scorers import DEFAULT_MODEL, Model, open_scorer
from humourkit.signature import digest
from humourkit.stats import Interval
from humourkit.stats.contrasts import (
    PairedContrast,
    RankContrast,
    holm,
    median_interval,
    paired_contrast,
    rank_contrast,
)

CONTROLS, CHECKED = "controls", "incongruous_checked"


@dataclass(frozen=True)
class FrameTests:
    frame: Frame
    benefit: Interval | None
    """The jokes' median."""
    controls: RankContrast | None
    """Jokes against controls."""
    foils: Mapping[str, PairedContrast]
    """The real punchline's benefit less its foil's. `incongruous_checked` keeps the foils that pass."""
    holm_p: Mapping[str, float | None]
    """Each comparison's p, corrected for the number of wordings."""

    @property
    def contrasts(self) -> Mapping[str, RankContrast | PairedContrast]:
        return {**({CONTROLS: self.controls} if self.controls else {}), **self.foils}


@dataclass(frozen=True)
class FoilCheck:
    foils: int
    as_surprising: int
    """How many cost at least as much as their real punchline with no frame."""


@dataclass(frozen=True)
class FramesResult(Measured):
    model: str
    language: str
    frames: tuple[FrameTests, ...]
    foil_checks: Mapping[str, FoilCheck]
    texts: tuple[FramedRow, ...]


def measure_frames(
    jokes: Jokes | Corpora,
    model: Model = DEFAULT_MODEL,
    *,
    frames: Sequence[Frame | str] = (),
    sweep: bool = False,
    design: FrameDesign | None = None,
    language: str | None = None,
    bos: bool = True,
    resamples: int = RESAMPLES,
    seed: int = 0,
    progress: bool = False,
) -> FramesResult:
    """The joke-frame benefit of each row, tested against whatever controls and foils there are.

    `frames` are shipped wordings by name, or your own. `sweep` adds every shipped one.
    """
    if resamples < 1 or seed < 0:
        raise InputError("--resamples must be at least 1, and --seed at least 0.")
    jokes = as_jokes(jokes)
    texts = [joke.text for joke in jokes.items]
    found, notes = detect_language(texts, language)
    language = found.code
    wordings, roles = chosen_frames(frames, sweep, language), roles_of(jokes, design or FrameDesign())
    with open_scorer(model) as scorer:
        scores, unscored = score_frames(scorer, jokes, roles, wordings, bos, progress)
    rows = tuple(scores.values())
    families = families_of([texts[at] for at in scores]) if rows else np.empty(0, int)
    notes += model_notes(scorer, texts, bos, sum(bool(row.borrowed) for row in rows))
    by_name = sorted(wordings, key=lambda frame: frame.name)
    outcome = jokes.sheet.outcome(
        [scores[at].record() if at in scores else {} for at in range(len(texts))],
        unscored,
        [*notes, *_design_notes(rows)],
        (jokes.boundaries, roles),
        split=jokes.split,
        frames=f"{'+'.join(frame.name for frame in by_name)}@{digest(repr(by_name))[:8]}",
        **model_fields(scorer, bos),
        resamples=resamples,
        seed=seed,
    )
    tests = _corrected([_tests(frame, rows, families, resamples, seed) for frame in wordings])
    checks = {
        kind: FoilCheck(len(passed), sum(passed))
        for kind in (INCONGRUOUS, LITERAL)
        if (passed := [row.is_as_surprising(kind) for row in rows if kind in row.foils])
    }
    return FramesResult(
        **outcome, model=scorer.name, language=language, frames=tests, foil_checks=checks, texts=rows
    )


def _tests(frame: Frame, rows: Sequence[FramedRow], families: Ints, resamples: int, seed: int) -> FrameTests:
    benefits = np.array([row.real.frames[frame.name].benefit for row in rows])
    jokes, controls = (np.array([row.is_joke is side for row in rows]) for side in (True, False))
    both, draws = jokes | controls, (resamples, seed)
    foils = {}
    for name, kind in ((INCONGRUOUS, INCONGRUOUS), (CHECKED, INCONGRUOUS), (LITERAL, LITERAL)):
        paired = [at for at, row in enumerate(rows) if kind in row.foils]
        if paired := [at for at in paired if name != CHECKED or rows[at].is_as_surprising(kind)]:
            theirs = [rows[at].foils[kind].frames[frame.name].benefit for at in paired]
            foils[name] = paired_contrast(benefits[paired] - theirs, families[paired], *draws)
    comparable = jokes.any() and controls.any()
    return FrameTests(
        frame,
        median_interval(benefits[jokes], families[jokes], *draws) if jokes.any() else None,
        rank_contrast(benefits[both], jokes[both], families[both], *draws) if comparable else None,
        foils,
        {},
    )


def _corrected(tests: Sequence[FrameTests]) -> tuple[FrameTests, ...]:
    adjusted = {name: holm([test.contrasts[name].p for test in tests]) for name in tests[0].contrasts}
    return tuple(
        replace(test, holm_p={name: values[at] for name, values in adjusted.items()})
        for at, test in enumerate(tests)
    )


def _design_notes(rows: Sequence[FramedRow]) -> list[str]:
    notes = []
    if not any(row.is_joke is False for row in rows):
        notes.append(
            "There are no controls, and any prefix can shift any text, so a benefit alone shows little. "
            "Say which group or corpus is not jokes with --control."
        )
    if ungrouped := sum(row.is_joke is None for row in rows):
        notes.append(f"{ungrouped:,} of the rows have no group, and count as neither jokes nor controls.")
    return notes
