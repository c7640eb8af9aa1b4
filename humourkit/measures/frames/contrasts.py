"""A punchline's cost under each frame, and tests of the joke frame's benefit against controls and foils."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from humourkit.arrays import Ints
from humourkit.audit import families_of
from humourkit.corpora import Corpora, Row
from humourkit.defaults import RESAMPLES
from humourkit.errors import InputError
from humourkit.languages import detect_language
from humourkit.measures.frames.design import INCONGRUOUS, LITERAL, Frame, FrameDesign, Role, chosen_frames
from humourkit.measures.jokes import Joke, Jokes, joined, load_jokes, punchline_piece
from humourkit.measures.rows import Measured, NotApplicableError, Plan, model_fields, model_notes
from humourkit.models import DEFAULT_MODEL, Model, Scorer, UnscorableError, open_scorer
from humourkit.models.tokens import Bits
from humourkit.results import result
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

CONTROLS, CHECKED, _REAL = "controls", "incongruous_checked", "real"


@dataclass(frozen=True)
class Framed:
    """An ending's mean bits a token after each side of a frame, and what the joke side saves."""

    joke_bits: float
    memo_bits: float
    benefit: float


@result
class Ending:
    """A punchline or a foil, with its cost under each frame, and with none if the row has foils."""

    text: str
    frames: Mapping[str, Framed]
    unframed_bits: float | None


@result
class FramedRow:
    """One row's real punchline, and its foils by kind, under every frame."""

    row: Row
    group: str
    is_joke: bool | None
    real: Ending
    foils: Mapping[str, Ending]
    borrowed: str
    """Punctuation of the set-up that the punchline's first token holds."""

    def is_as_surprising(self, foil: str) -> bool:
        """Whether, with no frame, this kind of foil costs at least as much as the real punchline."""
        return (self.foils[foil].unframed_bits or 0) >= (self.real.unframed_bits or 0)

    def record(self) -> dict[str, Any]:
        """This row's columns in the result's table."""
        record: dict[str, Any] = {"text": self.row.text, "group": self.group, "punchline": self.real.text}
        endings = {"": self.real} | {f"{kind}_": foil for kind, foil in self.foils.items()}
        for prefix, ending in endings.items():
            for name, framed in ending.frames.items():
                record |= {f"{prefix}{figure}_{name}": value for figure, value in vars(framed).items()}
            if self.foils:
                record[f"{prefix}unframed_bits"] = ending.unframed_bits
        return record | {f"{kind}_as_surprising": self.is_as_surprising(kind) for kind in self.foils}


@result
class FrameTests:
    """One frame's benefit, as the jokes' median, and its tests against the controls and the foils."""

    frame: Frame
    benefit: Interval | None
    controls: RankContrast | None
    foils: Mapping[str, PairedContrast]
    """The real punchline's benefit less its foil's. `incongruous_checked` keeps the foils that pass."""
    holm_p: Mapping[str, float | None]
    """Each comparison's p, corrected for the number of wordings."""

    @property
    def contrasts(self) -> Mapping[str, RankContrast | PairedContrast]:
        """Every comparison that the rows allowed, by name."""
        return {**({CONTROLS: self.controls} if self.controls else {}), **self.foils}


@dataclass(frozen=True)
class FoilCheck:
    """How many foils of one kind there are, and how many cost at least what their punchline does unframed."""

    foils: int
    as_surprising: int


@result
class FramesResult(Measured):
    """The tests of each frame, and in `texts` the costs of each scored row."""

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
    """What a joke frame saves on each punchline, tested against whatever controls and foils there are.

    Args:
        jokes, model, bos, progress: As for `measure_surprisal`.
        frames: Shipped wordings by name, or your own. The default is `wellknown`.
        sweep: Whether to add every shipped wording.
        design: Which rows are controls and which columns hold foils, if they lack the usual names.
        language: The code of the shipped wordings' language. The default is that of the texts.
        resamples, seed: How many bootstrap samples each interval takes, and their seed.
    """
    if resamples < 1 or seed < 0:
        raise InputError("--resamples must be at least 1, and --seed at least 0.")
    jokes = jokes if isinstance(jokes, Jokes) else load_jokes(jokes)
    found, notes = detect_language(jokes.texts, language)
    wordings, roles = chosen_frames(frames, sweep, found.code), (design or FrameDesign()).roles(jokes.sample)

    def plan(at: int) -> Plan[FramedRow]:
        if jokes.items[at].start is None:
            raise NotApplicableError(jokes.no_punchline)
        return _plan(scorer, jokes.items[at], roles[at], wordings, bos)

    with open_scorer(model) as scorer:
        scores, unscored = jokes.sample.score(plan, scorer, progress)
    rows, families = tuple(scores.values()), families_of([jokes.items[at].text for at in scores])
    notes += model_notes(scorer, jokes.texts, bos, sum(bool(row.borrowed) for row in rows))
    if not any(row.is_joke is False for row in rows):
        notes.append(
            "There are no controls, and any prefix can shift any text, so a benefit alone shows little. "
            "Say which group or corpus is not jokes with --control."
        )
    if ungrouped := sum(row.is_joke is None for row in rows):
        notes.append(f"{ungrouped:,} of the rows have no group, and count as neither jokes nor controls.")
    by_name = sorted(wordings, key=lambda frame: frame.name)
    worded = f"{'+'.join(frame.name for frame in by_name)}@{digest(repr(by_name))[:8]}"
    signed = dict(
        split=jokes.split, frames=worded, **model_fields(scorer, bos), resamples=resamples, seed=seed
    )
    return FramesResult(
        **jokes.sample.measured(scores, unscored, notes, (jokes.boundaries, roles), **signed),
        model=scorer.name,
        language=found.code,
        frames=_corrected([_tests(frame, rows, families, resamples, seed) for frame in wordings]),
        foil_checks={
            kind: FoilCheck(len(passed), sum(passed))
            for kind in (INCONGRUOUS, LITERAL)
            if (passed := [row.is_as_surprising(kind) for row in rows if kind in row.foils])
        },
        texts=rows,
    )


def _plan(scorer: Scorer, joke: Joke, role: Role, frames: Sequence[Frame], bos: bool) -> Plan[FramedRow]:
    """Ask for each ending after each frame and the set-up, and with no frame if there are foils to check."""
    prefixes = [side for frame in frames for side in (frame.joke, frame.memo)] + [""] * bool(role.foils)
    texts, queries, borrowed = {_REAL: joke.punchline or "", **role.foils}, {}, {}
    for kind, text in texts.items():
        for prefix in prefixes:
            opening = joined(prefix, joke.text[: joke.start])
            read = scorer.tokenise(opening + text, bos)
            piece, borrowed[kind] = punchline_piece(read, len(opening))
            queries[kind, prefix] = read.query(piece)
        if len({query.ids[query.first :] for query in (queries[kind, prefix] for prefix in prefixes)}) > 1:
            raise UnscorableError("the frames change how the punchline is cut into tokens")

    def finish(*answers: Bits) -> FramedRow:
        means = {key: float(bits.mean()) for key, bits in zip(queries, answers, strict=True)}
        endings = {}
        for kind, text in texts.items():
            costs = {frame.name: (means[kind, frame.joke], means[kind, frame.memo]) for frame in frames}
            framed = {name: Framed(told, noted, noted - told) for name, (told, noted) in costs.items()}
            endings[kind] = Ending(text, framed, means.get((kind, "")))
        return FramedRow(joke.row, role.group, role.is_joke, endings.pop(_REAL), endings, borrowed[_REAL])

    return list(queries.values()), finish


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
