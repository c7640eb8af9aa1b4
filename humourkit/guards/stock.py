"""Telling a quoted joke from a set-up that many jokes share."""

from collections.abc import Sequence
from functools import cached_property

from rapidfuzz.distance import Indel

_FEWEST_USES = 5
_USES_PER_ROW = 0.0005


class StockPhrases:
    """The phrases that recur across the evaluated rows, such as "does it take to change a light bulb"."""

    def __init__(self, texts: Sequence[str]) -> None:
        self._texts = texts
        self._common = max(_FEWEST_USES, _USES_PER_ROW * len(texts))
        self._uses: dict[str, int] = {}

    def explain(self, row: str, passage: str, phrase_length: int) -> bool:
        """Whether the passage has the row's stock phrases but under half of the row's own words."""
        own = set(range(len(row)))
        for start in range(len(row) - phrase_length + 1):
            if self._is_common(row[start : start + phrase_length]):
                own -= set(range(start, start + phrase_length))
        # Single letters line up by accident, so only runs count.
        shortest = phrase_length // 4
        blocks = [
            block for block in Indel.opcodes(row, passage).as_matching_blocks() if block.size >= shortest
        ]
        quoted = sum(place in own for block in blocks for place in range(block.a, block.a + block.size))
        return len(own) < len(row) and 2 * quoted < len(own)

    @cached_property
    def _everything(self) -> str:
        return "\n".join(self._texts)

    def _is_common(self, phrase: str) -> bool:
        if phrase not in self._uses:
            self._uses[phrase] = self._everything.count(phrase)
        return self._uses[phrase] >= self._common
