"""Telling a copy of a joke from its set-up alone, which may be most of a short joke's letters."""

import re
from collections.abc import Sequence
from itertools import compress

import numpy as np
from rapidfuzz import fuzz
from rapidfuzz.distance import LCSseq

from humourkit.arrays import Mask, lengths_of
from humourkit.guards.quotations import CJK_RULES, OTHER_RULES
from humourkit.text import SLACK, Templates, is_cjk, letters_of

_RIDDLE = re.compile(r"[^.!?。！？]+[?？]([^?？]+)")


def long_enough(texts: Sequence[str]) -> Mask:
    """Which normalised texts can be judged inside a passage. The words of a shorter one meet by chance."""
    return lengths_of(texts) >= np.where(is_cjk(texts), CJK_RULES.buried, OTHER_RULES.buried)


class SetUps:
    """The set-ups of some distinct normalised `texts`, each of which was `typed` so.

    A set-up is a template that the texts share, or the question of a text that is a question and its answer.
    """

    def __init__(self, texts: Sequence[str], typed: Sequence[str]) -> None:
        self._texts, self._typed = texts, typed
        # What a longer text shares with others is a whole joke, to which each adds a title or a remark.
        self._short = lengths_of(texts) < 2 * np.where(
            is_cjk(texts), CJK_RULES.ordinary, OTHER_RULES.ordinary
        )
        self._templates = Templates(list(compress(texts, self._short)), indexed=True)

    def passes(self, text: int, passage: str, start: int, stop: int, score: float) -> bool:
        """Whether `passage[start:stop]`, which matches a text with `score`, is more than its set-up."""
        if not self._short[text]:
            return True
        if self._unanswered(text, passage[start:]):
            return False
        return not self._templates.explain(self._texts[text], passage[start:stop], score + SLACK)

    def _unanswered(self, text: int, passage: str) -> bool:
        riddle, row = _RIDDLE.fullmatch(self._typed[text]), self._texts[text]
        answer = letters_of([riddle[1]])[0] if riddle else ""
        if not 0 < 3 * len(answer) <= len(row):
            return False
        question = fuzz.partial_ratio_alignment(row[: -len(answer)], passage[: len(row)])
        after = passage[max(0, question.dest_end - 1) :] if question else ""
        if LCSseq.similarity(answer, after[: len(answer) + 2]) > 0.55 * len(answer):
            return False
        # A teller may put "I don't know" between the two.
        return (
            len(answer) < 4
            or len(after) < len(answer)
            or fuzz.partial_ratio(answer, after + " " * len(answer)) < 80
        )
