"""A punchline's cost under each frame, beside its foils'."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from humourkit.corpora import Row
from humourkit.measures.frames.design import Frame, Role
from humourkit.measures.jokes import Joke, Jokes, joined, punchline_piece
from humourkit.measures.rows import Unscored, in_blocks
from humourkit.models.interface import Query, Scorer
from humourkit.models.tokens import UnscorableError, tokenise

REAL = "real"


@dataclass(frozen=True)
class Framed:
    """Mean bits a punchline token."""

    joke_bits: float
    memo_bits: float
    benefit: float
    """What the joke frame saves."""


@dataclass(frozen=True)
class Ending:
    text: str
    frames: Mapping[str, Framed]
    unframed_bits: float | None
    """Measured only where there are foils to check."""


@dataclass(frozen=True)
class FramedRow:
    row: Row
    group: str
    is_joke: bool | None
    real: Ending
    foils: Mapping[str, Ending]
    borrowed: str
    """Punctuation of the set-up that the punchline's first token holds."""

    def is_as_surprising(self, foil: str) -> bool:
        """Whether, with no frame, the foil costs at least as much as the real punchline."""
        return (self.foils[foil].unframed_bits or 0) >= (self.real.unframed_bits or 0)

    def record(self) -> dict[str, Any]:
        record: dict[str, Any] = {"text": self.row.text, "group": self.group, "punchline": self.real.text}
        endings = {"": self.real} | {f"{kind}_": foil for kind, foil in self.foils.items()}
        for prefix, ending in endings.items():
            for name, framed in ending.frames.items():
                record |= {f"{prefix}{figure}_{name}": value for figure, value in vars(framed).items()}
            if self.foils:
                record[f"{prefix}unframed_bits"] = ending.unframed_bits
        return record | {f"{kind}_as_surprising": self.is_as_surprising(kind) for kind in self.foils}


def score_frames(
    scorer: Scorer, jokes: Jokes, roles: Sequence[Role], frames: Sequence[Frame], bos: bool, progress: bool
) -> tuple[dict[int, FramedRow], dict[int, Unscored]]:
    scores, unscored = {}, {}
    prefixes = [prefix for frame in frames for prefix in (frame.joke, frame.memo)]
    for block in in_blocks(range(len(roles)), progress):
        plans = {}
        for at in block:
            joke, role = jokes.items[at], roles[at]
            if joke.start is None:
                unscored[at] = Unscored(joke.row, jokes.no_punchline, failed=False)
                continue
            try:
                plans[at] = _plan(scorer, joke, role, [*prefixes, ""] if role.foils else prefixes, bos)
            except UnscorableError as error:
                unscored[at] = Unscored(joke.row, str(error), failed=True)
        queries = [query for plan, _ in plans.values() for query in plan.values()]
        answers = iter(scorer.bits(queries))
        for at, (plan, borrowed) in plans.items():
            means = {key: float(next(answers).mean()) for key in plan}
            joke, role = jokes.items[at], roles[at]
            endings = {
                kind: _ending(kind, text, frames, means) for kind, text in _endings(joke, role).items()
            }
            scores[at] = FramedRow(joke.row, role.group, role.is_joke, endings.pop(REAL), endings, borrowed)
    return scores, unscored


def _endings(joke: Joke, role: Role) -> dict[str, str]:
    return {REAL: joke.punchline or "", **role.foils}


def _plan(
    scorer: Scorer, joke: Joke, role: Role, prefixes: Sequence[str], bos: bool
) -> tuple[dict[tuple[str, str], Query], str]:
    queries, borrowed = {}, {}
    for kind, ending in _endings(joke, role).items():
        for prefix in prefixes:
            opening = joined(prefix, joke.text[: joke.start])
            read = tokenise(scorer, opening + ending, bos)
            piece, borrowed[kind] = punchline_piece(read, len(opening))
            queries[kind, prefix] = read.query(piece)
        if len({query.ids[query.first :] for query in (queries[kind, prefix] for prefix in prefixes)}) > 1:
            raise UnscorableError("the frames change how the punchline is cut into tokens")
    return queries, borrowed[REAL]


def _ending(kind: str, text: str, frames: Sequence[Frame], means: Mapping[tuple[str, str], float]) -> Ending:
    costs = {frame.name: (means[kind, frame.joke], means[kind, frame.memo]) for frame in frames}
    framed = {name: Framed(joke, memo, memo - joke) for name, (joke, memo) in costs.items()}
    return Ending(text, framed, means.get((kind, "")))
