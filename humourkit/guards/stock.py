"""Telling a quoted joke from a set-up that many jokes share."""

from collections import Counter
from collections.abc import Sequence
from functools import cached_property

from rapidfuzz.distance import Indel

_FEWEST_SIBLINGS, _SAMPLED_SIBLINGS = 5, 30


class StockPhrases:
    """The templates of the evaluated rows, such as "How many ... does it take to change a light bulb"."""

    def __init__(self, texts: Sequence[str]) -> None:
        self._texts = texts
        self._uses: dict[str, int] = {}

    def explain(self, row: str, passage: str, phrase_length: int) -> bool:
        """Whether the passage has the row's template, but under half of what the row adds to it."""
        phrases = [row[start : start + phrase_length] for start in range(len(row) - phrase_length + 1)]
        commonest = max((phrase for phrase in phrases if phrase in passage), key=self._count, default=None)
        if commonest is None or self._count(commonest) <= _FEWEST_SIBLINGS:
            return False
        siblings = [text for text in self._texts if commonest in text and text != row]
        siblings = siblings[:: len(siblings) // _SAMPLED_SIBLINGS + 1]
        # Letters line up by accident, so only runs of them count.
        run = phrase_length // 4
        shared = Counter(place for sibling in siblings for place in _matched(row, sibling, run))
        own = {place for place in range(len(row)) if 3 * shared[place] < len(siblings)}
        return 2 * len(own & _matched(row, passage, run)) < len(own) < len(row) / 2

    @cached_property
    def _everything(self) -> str:
        return "\n".join(self._texts)

    def _count(self, phrase: str) -> int:
        if phrase not in self._uses:
            self._uses[phrase] = self._everything.count(phrase)
        return self._uses[phrase]


def _matched(row: str, other: str, run: int) -> set[int]:
    blocks = Indel.opcodes(row, other).as_matching_blocks()
    return {place for block in blocks if block.size >= run for place in range(block.a, block.a + block.size)}
