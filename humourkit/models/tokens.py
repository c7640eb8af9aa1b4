"""What the measures need from a model: a text's tokens, the characters that each spells, and its cost."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import regex
from numpy.typing import NDArray

from humourkit.errors import InputError, ModelError

Bits = NDArray[np.float64]
PLAIN_TEXT = {"add_special_tokens": False, "split_special_tokens": True, "verbose": False}
"""A tokenizer's options for a user's text, in which the name of a control token must stay text."""


class UnscorableError(InputError):
    """This one text cannot be scored. Others may be."""


@dataclass(frozen=True, order=True, slots=True)
class Query:
    """A text's token ids, and the first to score. Token 0 follows nothing, so it never has a score."""

    ids: tuple[int, ...]
    first: int = 1


@dataclass(frozen=True)
class Tokenised:
    """A text in pieces. A piece is one token, or the several that it takes to spell whole characters."""

    text: str
    ids: tuple[int, ...]
    character_edges: NDArray[np.int32]
    token_edges: NDArray[np.int32]
    """Piece i runs from edge i to edge i + 1. The first token edge is 1 after BOS, and otherwise 0."""

    def piece_at(self, character: int) -> int:
        """The number of the piece that holds the character at this index."""
        return int(np.searchsorted(self.character_edges, character, side="right")) - 1

    def piece_text(self, piece: int) -> str:
        """The characters that a piece spells."""
        return self.text[self.character_edges[piece] : self.character_edges[piece + 1]]

    def query(self, piece: int = 0) -> Query:
        """The query for the tokens from this piece on."""
        return Query(self.ids, max(1, int(self.token_edges[piece])))

    def piece_bits(self, bits: Bits) -> Bits:
        """Each piece's share of the answer to `query()`. With no BOS, the first piece has NaN."""
        return np.add.reduceat(np.concatenate([[np.nan], bits]), self.token_edges[:-1])


@dataclass(frozen=True)
class Scorer(ABC):
    """A causal model that prices tokens, in this process or on a server. `open_scorer` gives one."""

    name: str
    engine: str
    tokenizer: Any = field(repr=False)
    context: int | None
    """The most tokens that a query may hold, if the model says."""

    @property
    def has_bos(self) -> bool:
        """Whether the model has a token that marks the beginning of a text."""
        return self.tokenizer.bos_token_id is not None

    def tokenise(self, text: str, bos: bool = True) -> Tokenised:
        """The model's reading of `text`, in which a special token's name is only text.

        Raises UnscorableError for a text that is empty or too long, or that the model cannot spell.
        """
        if not self.tokenizer.is_fast:
            raise ModelError(f"The tokenizer of {self.name} cannot say which characters a token spells.")
        if not text.strip():
            raise UnscorableError("the text is empty")
        check_unicode(text)
        read = self.tokenizer(text, **PLAIN_TEXT, return_offsets_mapping=True)
        opening = [self.tokenizer.bos_token_id] if bos and self.has_bos else []
        ids, spans = (*opening, *read["input_ids"]), read["offset_mapping"]
        if self.tokenizer.unk_token_id in read["input_ids"] or _drops_characters(text, spans):
            raise UnscorableError("the model has no token for one of its characters")
        if self.context is not None and len(ids) > self.context:
            raise UnscorableError(f"the text is longer than the model's context of {self.context:,} tokens")
        characters, tokens, reached = [0], [0], 0
        for at, (start, end) in enumerate(spans):
            if start >= reached > characters[-1]:
                characters.append(reached)
                tokens.append(at)
            reached = max(reached, end)
        token_edges = np.array([*tokens, len(spans)], np.int32) + len(opening)
        return Tokenised(text, ids, np.array([*characters, len(text)], np.int32), token_edges)

    def bits(self, queries: Sequence[Query]) -> list[Bits]:
        """For each query, the surprisal of its tokens from `first` on. Equal queries are scored once."""
        distinct = sorted({query for query in queries if query.first < len(query.ids)})
        found: dict[Query, Bits] = {}
        for query, logs in self._log_probabilities(distinct):
            if not np.isfinite(logs).all():
                raise ModelError(f"{self.name} gave a probability that is no number. Try float32.")
            found[query] = np.abs(logs) / np.log(2)
        return [found.get(query, np.empty(0)) for query in queries]

    @abstractmethod
    def _log_probabilities(self, queries: Sequence[Query]) -> Iterator[tuple[Query, Bits]]:
        """Natural logarithms, in any order. The queries come sorted."""


def shared_length(a: Sequence[int], b: Sequence[int]) -> int:
    """How many tokens two texts open with in common."""
    return next((at for at, (x, y) in enumerate(zip(a, b, strict=False)) if x != y), min(len(a), len(b)))


def check_unicode(text: str) -> None:
    """Refuse lone surrogates, which crash a tokenizer. A command line in another encoding brings them."""
    if text.encode(errors="replace").decode() != text:
        raise UnscorableError("the text is not valid Unicode")


def _drops_characters(text: str, spans: Sequence[tuple[int, int]]) -> bool:
    """A normaliser may trim a space, or fold a mark into its letter. Anything else must be spelt."""
    ends, starts = [0, *(end for _, end in spans)], [*(start for start, _ in spans), len(text)]
    lost = "".join(text[end:start] for end, start in zip(ends, starts, strict=True))
    return not spans or regex.search(r"[^\s\p{M}]", lost) is not None
