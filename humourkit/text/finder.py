"""Finding many texts inside a stream of documents: quickly, at the price of a heavily edited copy or two.

What the filter in `_search/suspects` points to is normalised and verified just as the leak gate does it, so a
wrong guess costs only time.
"""

import unicodedata
from collections.abc import Callable, Iterator, Sequence

import numpy as np

from humourkit.arrays import Ints, batches, lengths_of, offsets
from humourkit.text.normalisation import bare, letters_of
from humourkit.text.searches import Found, best_window

_AT_ONCE = 1 << 18
# The letters on each side of a suspect that are verified with it, and shown to the judge.
_CONTEXT = 24

Judge = Callable[[int, str, int, int, float], bool]


class Finder:
    """Normalised `texts`, indexed once to be sought in any number of documents at a least similarity.

    `judge` may refuse an inexact match. It gets the text's index, some normalised letters of the document,
    the start and stop of the match in those, and its similarity. One thread at a time may use a finder.

    >>> finder = Finder(["thelampresignedbecauseitwasburntout"], 0.8)
    >>> finder.find(["So: the lamp resigned, cause it was burnt out."])
    [Found(text=0, document=0, start=4, stop=45, score=0.97...)]
    """

    def __init__(self, texts: Sequence[str], threshold: float, judge: Judge | None = None) -> None:
        from humourkit.text._search.suspects import SeedIndex  # It loads numba.

        self._texts, self._threshold, self._judge = texts, threshold, judge
        self._index = SeedIndex(texts, threshold)

    def find(self, documents: Sequence[str], cut: tuple[bool, bool] = (False, False)) -> list[Found]:
        """Return the closest copy of each text in each document, with its place in the document as given.

        `cut` says whether the documents are stretches of longer ones, which go on before them and after.
        """
        whole, edges = "".join(documents), offsets(lengths_of(documents))
        suspects, before = self._index.suspects(whole, edges)
        best: dict[tuple[int, int], Found] = {}
        for found in self._verified(np.array(suspects), whole, before, edges, cut) if suspects else ():
            if found.score > best.setdefault((found.document, found.text), found).score:
                best[found.document, found.text] = found
        return [best[key] for key in sorted(best)]

    def _verified(
        self, suspects: Ints, whole: str, before: Ints, edges: Ints, cut: tuple[bool, bool]
    ) -> Iterator[Found]:
        texts, documents, firsts, lasts = suspects.T
        lows, highs = edges[documents], edges[documents + 1]
        starts = np.maximum(lows, before.searchsorted((firsts - _CONTEXT).astype(np.int32)))
        stops = np.minimum(highs, before.searchsorted((lasts + _CONTEXT).astype(np.int32)))
        opened, unfinished = (starts > lows) | cut[0], (stops < highs) | cut[1]
        columns = (each.tolist() for each in (texts, documents, lows, starts, stops, opened, unfinished))
        places = list(zip(*columns, strict=True))
        for batch in batches(stops - starts, _AT_ONCE):
            passages = letters_of([whole[start:stop] for _, _, _, start, stop, _, _ in places[batch]])
            for (text, document, low, start, stop, *ends), passage in zip(
                places[batch], passages, strict=True
            ):
                match = best_window(self._texts[text], passage, self._threshold, *ends)
                if match and (match[2] == 1 or not self._judge or self._judge(text, passage, *match)):
                    first, last = _in_original(whole[start:stop], before[start : stop + 1], passage, match)
                    yield Found(text, document, start - low + first, start - low + last, match[2])


def _in_original(original: str, before: Ints, passage: str, match: tuple[int, int, float]) -> tuple[int, int]:
    """Where a stretch of a normalised passage lies in the original, given each character's folded place."""
    start, stop = (len(bare(passage[:at])) for at in match[:2])
    after_first, last = before.searchsorted(before[0] + np.array([start + 1, stop], np.int32)).tolist()
    while last < len(original) and unicodedata.combining(original[last]):
        last += 1
    return after_first - 1, min(last, len(original))
