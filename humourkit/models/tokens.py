"""Cutting a text into a model's tokens, and knowing which characters each one spells."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import regex
from numpy.typing import NDArray

from humourkit.errors import InputError, ModelError
from humourkit.models.interface import Bits, Query, Scorer


class UnscorableError(InputError):
    """This one text cannot be scored. Others may be."""


@dataclass(frozen=True)
class Tokenised:
    """A text in pieces. A piece is one token, or the several that it takes to spell whole characters."""

    text: str
    ids: tuple[int, ...]
    character_edges: NDArray[np.int32]
    token_edges: NDArray[np.int32]
    """Piece i runs from edge i to edge i + 1. The first token edge is 1 after BOS, and otherwise 0."""

    def piece_at(self, character: int) -> int:
        return int(np.searchsorted(self.character_edges, character, side="right")) - 1

    def query(self, piece: int = 0) -> Query:
        """Asks for the tokens from this piece on."""
        return Query(self.ids, max(1, int(self.token_edges[piece])))

    def piece_bits(self, bits: Bits) -> Bits:
        """Each piece's share of the answer to `query()`. With no BOS, the first piece has NaN."""
        return np.add.reduceat(np.concatenate([[np.nan], bits]), self.token_edges[:-1])


def check_unicode(text: str) -> None:
    """A command line in another encoding arrives with lone surrogates, which crash a tokenizer."""
    if text.encode(errors="replace").decode() != text:
        raise UnscorableError("the text is not valid Unicode")


def tokenise(scorer: Scorer, text: str, bos: bool = True) -> Tokenised:
    """The model's own reading of the whole text. A special token's name in it is only text."""
    tokenizer = scorer.tokenizer
    if not tokenizer.is_fast:
        raise ModelError(f"The tokenizer of {scorer.name} cannot say which characters a token spells.")
    if not text.strip():
        raise UnscorableError("the text is empty")
    check_unicode(text)
    read = tokenizer(
        text, add_special_tokens=False, split_special_tokens=True, return_offsets_mapping=True, verbose=False
    )
    opening = [tokenizer.bos_token_id] if bos and tokenizer.bos_token_id is not None else []
    ids, spans = (*opening, *read["input_ids"]), read["offset_mapping"]
    if tokenizer.unk_token_id in read["input_ids"] or _drops_characters(text, spans):
        raise UnscorableError("the model has no token for one of its characters")
    if scorer.context is not None and len(ids) > scorer.context:
        raise UnscorableError(f"the text is longer than the model's context of {scorer.context:,} tokens")
    characters, tokens, reached = [0], [0], 0
    for at, (start, end) in enumerate(spans):
        if start >= reached > characters[-1]:
            characters.append(reached)
            tokens.append(at)
        reached = max(reached, end)
    token_edges = np.array([*tokens, len(spans)], np.int32) + len(opening)
    return Tokenised(text, ids, np.array([*characters, len(text)], np.int32), token_edges)


def _drops_characters(text: str, spans: Sequence[tuple[int, int]]) -> bool:
    """A normaliser may trim a space, or fold a mark into its letter. Anything else must be spelt."""
    ends, starts = [0, *(end for _, end in spans)], [*(start for start, _ in spans), len(text)]
    lost = "".join(text[end:start] for end, start in zip(ends, starts, strict=True))
    return not spans or regex.search(r"[^\s\p{M}]", lost) is not None
