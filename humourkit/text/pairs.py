"""What a search returns: pairs of texts as arrays, or an error if there are too many to hold."""

from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

import numpy as np

from humourkit.arrays import Floats, Ints, Mask
from humourkit.errors import InputError

SLACK = 1e-9
"""Keeps a pair that lies exactly on a threshold from being lost to rounding."""
_BLOCK = 1 << 18


class Pairs(NamedTuple):
    """Three parallel arrays: each pair's place in the left list of texts, in the right one, and its score."""

    left: Ints
    right: Ints
    score: Floats

    def __repr__(self) -> str:
        return f"Pairs(<{len(self.left):,} of left, right and score>)"

    def where(self, chosen: Mask | Ints) -> "Pairs":
        """Return the pairs that a mask or an array of places picks."""
        return Pairs(self.left[chosen], self.right[chosen], self.score[chosen])

    def swapped(self) -> "Pairs":
        """Return the same pairs with the two sides exchanged."""
        return Pairs(self.right, self.left, self.score)

    def renumbered(self, left: Ints, right: Ints) -> "Pairs":
        """Return the pairs with each side's places looked up in that side's array of new places."""
        return Pairs(left.astype(np.int32)[self.left], right.astype(np.int32)[self.right], self.score)

    def blocks(self) -> Iterator[tuple[slice, "Pairs"]]:
        """Yield some pairs at a time, each after its slice, for work that needs much memory a pair."""
        for start in range(0, len(self.left), _BLOCK):
            block = slice(start, start + _BLOCK)
            yield block, Pairs(self.left[block], self.right[block], self.score[block])

    def per_text(self, texts: int, chosen: Mask | None = None) -> Ints:
        """Count, for each of so many texts, the pairs that it is in: all, or only the `chosen` ones."""
        counts = np.zeros(texts, np.int64)
        for at, block in self.blocks():
            for side in block[:2]:
                counts += np.bincount(side if chosen is None else side[chosen[at]], minlength=texts)
        return counts

    @staticmethod
    def in_order(parts: Iterable["Pairs"]) -> "Pairs":
        """Join several sets of pairs into one, sorted by the left place and then by the right."""
        arrays: list[Any] = list(Pairs.joined(parts))
        order = np.argsort(arrays[0].astype(np.int64) << 32 | arrays[1])
        # Each array is let go once it is used, which halves the peak of memory.
        return Pairs(*(arrays.pop(0)[order] for _ in range(3)))

    @staticmethod
    def joined(parts: Iterable["Pairs"]) -> "Pairs":
        """Join several sets of pairs into one, end to end."""
        none = Pairs(np.empty(0, np.int32), np.empty(0, np.int32), np.empty(0))
        return Pairs(*map(np.concatenate, zip(none, *parts, strict=True)))


class TooManyPairsError(InputError):
    """A search found more pairs than it was allowed to hold. `text` is one that has very many."""

    def __init__(self, most: float, text: str) -> None:
        super().__init__(
            f"There are over {most:,.0f} pairs of similar texts, such as those like {text[:80]!r}."
        )
        self.most, self.text = most, text
