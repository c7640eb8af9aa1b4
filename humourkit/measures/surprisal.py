"""What each token of a joke costs a language model, and the shape of the punchline's spike."""

from collections.abc import Iterator
from dataclasses import dataclass, field, fields
from typing import Any

import numpy as np

from humourkit.corpora import Corpora, Row
from humourkit.measures.jokes import Joke, Jokes, load_jokes, punchline_piece
from humourkit.measures.rows import Measured, Plan, model_fields, model_notes
from humourkit.models import DEFAULT_MODEL, Model, Query, Scorer, UnscorableError, open_scorer
from humourkit.models.tokens import Bits, Tokenised
from humourkit.results import result

SPIKE_CAUTION = (
    "In the source study, peak, sharpness, recovery and context damage did not separate jokes from prose: "
    "a rare word spikes too."
)
TOKEN_COLUMNS = ("part", "row", "id", "position", "token", "bits", "model_tokens", "in_punchline")


@dataclass(frozen=True)
class TokenBits:
    """One token of a text, and its surprisal."""

    text: str
    bits: float | None
    """None for a first token with no BOS before it."""
    model_tokens: int
    """Above 1 where the model spells a character in several tokens. Their bits are added."""
    in_punchline: bool


@result
class Punchline:
    """What a punchline costs, and the shape of the spike at its dearest token."""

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


@result
class TextSurprisal:
    """One text's surprisal: as a whole, in its punchline if it has one, and token by token."""

    row: Row
    mean_bits: float
    """The mean over the model's tokens, which is its loss on the text, in bits."""
    scored_tokens: int
    punchline: Punchline | None
    read: Tokenised = field(repr=False, compare=False)
    piece_bits: Bits = field(repr=False, compare=False)
    first_of_punchline: int = field(repr=False)

    @property
    def tokens(self) -> tuple[TokenBits, ...]:
        """Each token with its bits. Their texts join to the whole text."""
        sizes, first = np.diff(self.read.token_edges).tolist(), self.first_of_punchline
        return tuple(
            TokenBits(self.read.piece_text(at), None if np.isnan(bits) else bits, sizes[at], at >= first)
            for at, bits in enumerate(self.piece_bits.tolist())
        )

    def record(self) -> dict[str, Any]:
        """This text's columns in the result's table."""
        names = {"text": "punchline", "tokens": "punchline_tokens", "mean_bits": "punchline_bits"}
        spike = {names.get(f.name, f.name): getattr(self.punchline, f.name, None) for f in fields(Punchline)}
        return {"text": self.row.text, "text_tokens": self.scored_tokens, "text_bits": self.mean_bits} | spike


@result
class SurprisalResult(Measured):
    """The surprisal of each scored text. `bos` says whether the model read a BOS token first."""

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
    """The bits of every token, and figures for the punchline of each text that has one.

    Args:
        jokes: What `load_jokes` returns, or anything that it takes.
        model: A causal model's Hub name or folder, a preset, a `ModelChoice` or an open scorer.
        bos: Whether the model reads its BOS token first. Without one, the first token has no score.
        progress: Whether to show progress on standard error.
    """
    jokes = jokes if isinstance(jokes, Jokes) else load_jokes(jokes)
    with open_scorer(model) as scorer:
        scores, unscored = jokes.sample.score(
            lambda at: _plan(scorer, jokes.items[at], bos), scorer, progress
        )
    texts = tuple(scores.values())
    punchlines = [text.punchline for text in texts if text.punchline]
    notes = model_notes(scorer, jokes.texts, bos, sum(bool(each.borrowed) for each in punchlines))
    if whole := len(texts) - len(punchlines):
        notes.append(f"{whole:,} of {len(texts):,} got no punchline figures: {jokes.no_punchline}.")
    signed = model_fields(scorer, bos)
    shared = jokes.sample.measured(scores, unscored, notes, jokes.boundaries, split=jokes.split, **signed)
    return SurprisalResult(**shared, model=scorer.name, bos=bos and scorer.has_bos, texts=texts)


def _plan(scorer: Scorer, joke: Joke, bos: bool) -> Plan[TextSurprisal]:
    """Ask for the whole text, and then for the punchline's same tokens with no set-up."""
    read = scorer.tokenise(joke.text, bos)
    if len(read.ids) < 2:
        raise UnscorableError("the text is one token, and with no BOS nothing predicts it")
    queries, first, borrowed = [read.query()], len(read.ids), ""
    if joke.start is not None:
        first, borrowed = punchline_piece(read, joke.start)
        queries.append(Query(read.ids[: read.token_edges[0]] + read.ids[read.token_edges[first] :]))

    def finish(bits: Bits, alone: Bits | None = None) -> TextSurprisal:
        spike = None if alone is None else _spike(joke, read, first, borrowed, bits, alone)
        return TextSurprisal(
            joke.row, float(bits.mean()), len(bits), spike, read, read.piece_bits(bits), first
        )

    return queries, finish


def _spike(joke: Joke, read: Tokenised, first: int, borrowed: str, bits: Bits, alone: Bits) -> Punchline:
    """The spike is read from whole characters: a byte that finishes one is no recovery."""
    own, pieces = bits[read.token_edges[first] - 1 :], read.piece_bits(bits)
    peak = first + int(pieces[first:].argmax())
    after, setup = pieces[peak + 1 :], pieces[:first][~np.isnan(pieces[:first])]
    recovered = np.flatnonzero(after <= setup.mean()) if len(setup) else np.empty(0)
    return Punchline(
        text=joke.punchline or "",
        tokens=len(own),
        mean_bits=float(own.mean()),
        peak_bits=float(pieces[peak]),
        peak_token=read.piece_text(peak),
        sharpness=float(pieces[peak] / after.mean()) if after.any() else None,
        recovery=int(recovered[0]) + 1 if len(recovered) else None,
        # With no BOS the lone punchline's first token has no score, so it is left out on both sides.
        context_damage=float((own[-len(alone) :] - alone).mean()) if len(alone) else None,
        borrowed=borrowed,
    )
