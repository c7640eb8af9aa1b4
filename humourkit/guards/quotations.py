"""Finding where prompts quote normalised texts: whole, buried in a passage, or in part."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np
from rapidfuzz.distance import Indel

from humourkit.guards.fields import Passage, examples_in
from humourkit.guards.stock import StockPhrases
from humourkit.text import Found, excerpts_in, is_cjk, normalise_all, quoted_in, similar_between
from humourkit.text.arrays import lengths_of, offsets
from humourkit.text.join import SLACK
from humourkit.text.normalising import letters_of


@dataclass(frozen=True)
class Rules:
    """Lengths are in normalised characters. docs/leakage.md gives the error rates of these numbers."""

    buried: int
    """A shorter row matches only a whole line or example, and only very closely."""
    edited: int
    """A shorter row inside a passage must match very closely too."""
    ordinary: int
    """A shorter row must pass the threshold by `margin`, and by more than stock phrases."""
    margin: float
    excerpt: int
    phrase: int


CJK_RULES = Rules(buried=10, edited=10, ordinary=25, margin=0.02, excerpt=30, phrase=4)
OTHER_RULES = Rules(buried=30, edited=40, ordinary=100, margin=0.05, excerpt=90, phrase=12)
EXCERPT_MARGIN, VERY_CLOSE_MARGIN = 0.05, 0.15


@dataclass(frozen=True)
class Quotation:
    text: int
    reading: int
    line: int
    similarity: float
    kind: Literal["whole", "buried", "excerpt"]
    passage: str


def find_quotations(
    texts: Sequence[str], readings: Sequence[Sequence[Passage]], threshold: float
) -> Iterator[Quotation]:
    lengths, cjk, stock = lengths_of(texts), is_cjk(texts), StockPhrases(texts)
    documents = [_Document(reading) for reading in readings]
    letters = [document.letters for document in documents]

    def counts(text: int, score: float, passage: str, whole: bool) -> bool:
        rules, length = CJK_RULES if cjk[text] else OTHER_RULES, lengths[text]
        if length >= rules.ordinary or score == 1:
            return True
        if length < rules.phrase:  # One word that is nearly another is another word.
            return False
        tiny = length < (rules.buried if whole else rules.edited)
        if score + SLACK < threshold + (VERY_CLOSE_MARGIN if tiny else rules.margin):
            return False
        return length < rules.buried or not stock.explain(texts[text], passage, score + SLACK, rules.phrase)

    wholes = [(at, line, unit) for at, reading in enumerate(readings) for line, unit in examples_in(reading)]
    units = normalise_all([unit for _, _, unit in wholes])
    matched = similar_between(texts, units, threshold)
    for text, unit, score in zip(*(side.tolist() for side in matched), strict=True):
        if counts(text, score, units[unit], whole=True):
            at, line, passage = wholes[unit]
            yield Quotation(text, at, line, score, "whole", passage)
    for script, rules in ((cjk, CJK_RULES), (~cjk, OTHER_RULES)):
        rows = np.flatnonzero(script & (lengths >= rules.buried)).tolist()
        chosen = [texts[row] for row in rows]
        for found in quoted_in(chosen, letters, threshold):
            text, document = rows[found.text], documents[found.document]
            if counts(text, found.score, document.letters[found.start : found.stop], whole=False):
                yield document.quotation(text, texts[text], found, "buried")
        for found in excerpts_in(chosen, letters, rules.excerpt, min(1.0, threshold + EXCERPT_MARGIN)):
            yield documents[found.document].quotation(rows[found.text], chosen[found.text], found, "excerpt")


class _Document:
    """One reading of a prompt, normalised and run together."""

    def __init__(self, reading: Sequence[Passage]) -> None:
        self._reading = reading
        pieces = letters_of([passage for _, passage in reading])
        self._starts = offsets(lengths_of(pieces))
        self.letters = "".join(pieces)

    def quotation(self, text: int, row: str, found: Found, kind: Literal["buried", "excerpt"]) -> Quotation:
        # The best window may take in a little of the neighbouring lines.
        window = self.letters[found.start : found.stop]
        blocks = [block for block in Indel.opcodes(row, window).as_matching_blocks() if block.size >= 3]
        start, stop = (blocks[0].b, blocks[-1].b + blocks[-1].size) if blocks else (0, len(window))
        first, last = (
            np.searchsorted(self._starts, [found.start + start, found.start + stop - 1], "right") - 1
        )
        passage = "\n".join(passage for _, passage in self._reading[first : last + 1])
        return Quotation(text, found.document, self._reading[first][0], found.score, kind, passage)
