"""Telling a quoted joke from a set-up that many jokes share."""

from collections.abc import Sequence
from functools import cached_property

from rapidfuzz.distance import LCSseq

_FEWEST_USES, _TEMPLATE_SHARE = 4, 0.0004
# A row with a fifth of its characters edited still scores this.
_LIGHTLY_EDITED = 0.8


class StockPhrases:
    """The templates of the evaluated rows, such as "How many ... does it take to change a light bulb"."""

    def __init__(self, texts: Sequence[str]) -> None:
        self._texts = texts
        self._uses: dict[str, int] = {}

    def explain(self, row: str, passage: str, score: float, phrase_length: int) -> bool:
        """Whether the row is built of phrases that other rows use, and the passage lacks its ending."""
        run = max(1, phrase_length // 4)
        if _quoted_share(row[-phrase_length:], passage, run) == 1:
            return False
        uses = [self._count(row[at : at + phrase_length]) for at in range(len(row) - phrase_length + 1)]
        if score < _LIGHTLY_EDITED and 3 * sum(count >= _FEWEST_USES for count in uses) >= len(uses):
            ending = row[-max(2, len(row) // 5) :]
            if _quoted_share(ending, passage[-len(ending) * 3 // 2 - 1 :], run) <= 0.5:
                return True
        # A closer match may be an edited copy. But edits fall all over a row, and a much-copied joke
        # recurs to its last word, whereas a template is quoted intact and has many endings.
        common = max(_FEWEST_USES * uses[-1], _TEMPLATE_SHARE * len(self._texts))
        starts = [at for at, count in enumerate(uses) if count >= common]
        template = "".join(
            row[at] for at in sorted({at + step for at in starts for step in range(phrase_length)})
        )
        if 2 * len(template) < len(row) or LCSseq.similarity(template, passage) < 0.88 * len(template):
            return False
        punchline = row[starts[-1] + phrase_length :]
        return _quoted_share(punchline, passage[-2 * len(punchline) - 1 :], run) < 0.5

    @cached_property
    def _everything(self) -> str:
        return "\n".join(self._texts)

    def _count(self, phrase: str) -> int:
        if phrase not in self._uses:
            self._uses[phrase] = self._everything.count(phrase)
        return self._uses[phrase]


def _quoted_share(words: str, passage: str, run: int) -> float:
    """Single letters line up by accident, so only runs of them count."""
    run = min(run, len(words))
    starts = (at for at in range(len(words) - run + 1) if words[at : at + run] in passage)
    return len({at + step for at in starts for step in range(run)}) / len(words)
