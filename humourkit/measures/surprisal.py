"""What each token of a joke costs a language model, and the shape of the punchline's spike."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from humourkit.corpora import Row
from humourkit.corpora.loader import Corpora
from humourkit.measures.jokes import Joke, Jokes, as_jokes, punchline_piece
from humourkit.measures.rows import Measured, Unscored, in_blocks
from humourkit.measures.texts import model_fields, model_notes
from humourkit.models.interface import Bits, Query, Scorer
from humourkit.models.scorers import DEFAULT_MODEL, Model, open_scorer
from humourkit.models.tokens import Tokenised, UnscorableError, tokenise

SPIKE_CAUTION = (
    "In the source study, peak, sharpness, recovery and context damage did not separate jokes from prose: "
    "a rare word spikes too."
)
TOKEN_COLUMNS = ("part", "row", "id", "position", "token", "bits", "model_tokens", "in_punchline")


@dataclass(frozen=True)
class TokenBits:
    text: str
    bits: float | None
    """None for a first token with no BOS before it."""
    model_tokens: int
    """Above 1 where the model spells a character in several tokens. Their bits are added."""
    in_punchline: bool


@dataclass(frozen=True)
class Punchline:
    text: str
    tokens: int
    mean_bits: float
    peak_bits: float
    peak_token: str
    sharpness: float | None
    """The peak over the mean of what follows it. None if nothing does."""
    recovery: int | None
    """How many tokens after the peak the cost is first down to the set-up's mean. None if it never is."""
    context_damage: float | None
    """The mean after the set-up, less the mean with no set-up. Below 0, the set-up helps."""
    borrowed: str
    """Punctuation of the set-up that the punchline's first token holds, and that is counted with it."""


@dataclass(frozen=True)
class TextSurprisal:
    row: Row
    mean_bits: float
    """Over the model's tokens: its loss on the text, in bits."""
    scored_tokens: int
    punchline: Punchline | None
    read: Tokenised = field(repr=False, compare=False)
    piece_bits: Bits = field(repr=False, compare=False)
    first_of_punchline: int | None = field(repr=False)

    @property
    def tokens(self) -> tuple[TokenBits, ...]:
        """Their texts join to the whole text."""
        edges, sizes = self.read.character_edges.tolist(), np.diff(self.read.token_edges).tolist()
        first = len(sizes) if self.first_of_punchline is None else self.first_of_punchline
        return tuple(
            TokenBits(self.read.text[edges[at] : edges[at + 1]], _number(bits), sizes[at], at >= first)
            for at, bits in enumerate(self.piece_bits.tolist())
        )


@dataclass(frozen=True)
class SurprisalResult(Measured):
    model: str
    bos: bool
    texts: tuple[TextSurprisal, ...]
    caution: str = SPIKE_CAUTION

    def token_rows(self) -> Iterator[tuple[Any, ...]]:
        """One record of `TOKEN_COLUMNS` for each token."""
        for text in self.texts:
            for position, token in enumerate(text.tokens, 1):
                yield text.row.part, text.row.number, text.row.id, position, *vars(token).values()


def measure_surprisal(
    jokes: Jokes | Corpora, model: Model = DEFAULT_MODEL, *, bos: bool = True, progress: bool = False
) -> SurprisalResult:
    """Bits for every token. A text with no punchline still gets those, and its mean."""
    jokes = as_jokes(jokes)
    scores: dict[int, TextSurprisal] = {}
    unscored: dict[int, Unscored] = {}
    with open_scorer(model) as scorer:
        for block in in_blocks(range(len(jokes.items)), progress):
            plans = {}
            for at in block:
                try:
                    plans[at] = _plan(scorer, jokes.items[at], bos)
                except UnscorableError as error:
                    unscored[at] = Unscored(jokes.items[at].row, str(error), failed=True)
            answers = iter(scorer.bits([query for plan in plans.values() for query in plan.queries]))
            scores |= {at: _score(plan, [next(answers) for _ in plan.queries]) for at, plan in plans.items()}
    texts = tuple(scores.values())
    punchlines = [text.punchline for text in texts if text.punchline]
    notes = model_notes(
        scorer, [joke.text for joke in jokes.items], bos, sum(bool(p.borrowed) for p in punchlines)
    )
    if whole := len(texts) - len(punchlines):
        notes.append(f"{whole:,} of {len(texts):,} got no punchline figures: {jokes.no_punchline}.")
    records = [_record(scores[at]) if at in scores else {} for at in range(len(jokes.items))]
    signed = model_fields(scorer, bos)
    outcome = jokes.sheet.outcome(records, unscored, notes, jokes.boundaries, split=jokes.split, **signed)
    return SurprisalResult(**outcome, model=scorer.name, bos=signed["bos"] == "yes", texts=texts)


@dataclass(frozen=True)
class _Plan:
    joke: Joke
    read: Tokenised
    queries: tuple[Query, ...]
    """The whole text, and then the punchline's same tokens with no set-up."""
    piece: int | None = None
    borrowed: str = ""


def _plan(scorer: Scorer, joke: Joke, bos: bool) -> _Plan:
    read = tokenise(scorer, joke.text, bos)
    if len(read.ids) < 2:
        raise UnscorableError("the text is one token, and with no BOS nothing predicts it")
    if joke.start is None:
        return _Plan(joke, read, (read.query(),))
    piece, borrowed = punchline_piece(read, joke.start)
    alone = Query(read.ids[: read.token_edges[0]] + read.ids[read.token_edges[piece] :])
    return _Plan(joke, read, (read.query(), alone), piece, borrowed)


def _score(plan: _Plan, answers: Sequence[Bits]) -> TextSurprisal:
    bits, pieces = answers[0], plan.read.piece_bits(answers[0])
    punchline = None if plan.piece is None else _punchline(plan, plan.piece, bits, answers[1], pieces)
    return TextSurprisal(
        plan.joke.row, float(bits.mean()), len(bits), punchline, plan.read, pieces, plan.piece
    )


def _punchline(plan: _Plan, first: int, bits: Bits, alone: Bits, pieces: Bits) -> Punchline:
    """The spike is read from whole characters: a byte that finishes one is no recovery."""
    own = bits[plan.read.token_edges[first] - 1 :]
    peak = first + int(pieces[first:].argmax())
    after, setup = pieces[peak + 1 :], pieces[:first][~np.isnan(pieces[:first])]
    recovered = np.flatnonzero(after <= setup.mean()) if len(setup) else np.empty(0)
    return Punchline(
        text=plan.joke.punchline or "",
        tokens=len(own),
        mean_bits=float(own.mean()),
        peak_bits=float(pieces[peak]),
        peak_token=plan.read.text[slice(*plan.read.character_edges[peak : peak + 2])],
        sharpness=float(pieces[peak] / after.mean()) if after.any() else None,
        recovery=int(recovered[0]) + 1 if len(recovered) else None,
        # With no BOS the lone punchline's first token has no score, so it is left out on both sides.
        context_damage=float((own[-len(alone) :] - alone).mean()) if len(alone) else None,
        borrowed=plan.borrowed,
    )


def _record(text: TextSurprisal) -> dict[str, Any]:
    names = {"text": "punchline", "tokens": "punchline_tokens", "mean_bits": "punchline_bits"}
    punchline = {
        names.get(name, name): getattr(text.punchline, name, None) for name in Punchline.__annotations__
    }
    return {
        "text": text.row.text,
        "text_tokens": text.scored_tokens,
        "text_bits": text.mean_bits,
        **punchline,
    }


def _number(bits: float) -> float | None:
    return None if np.isnan(bits) else bits
