"""The result of a search."""

from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

import numpy as np

from humourkit.text.arrays import Floats, Ints, Mask

_BLOCK = 1 << 18


class Pairs(NamedTuple):
    """Parallel arrays: an index on each side, and the pair's score."""

    left: Ints
    right: Ints
    score: Floats

    def where(self, chosen: Mask | Ints) -> "Pairs":
        return Pairs(self.left[chosen], self.right[chosen], self.score[chosen])

    def swapped(self) -> "Pairs":
        return Pairs(self.right, self.left, self.score)

    def ordered(self) -> "Pairs":
        return Pairs.in_order([self])

    def renumbered(self, left: Ints, right: Ints) -> "Pairs":
        return Pairs(left.astype(np.int32)[self.left], right.astype(np.int32)[self.right], self.score)

    def blocks(self) -> Iterator[tuple[slice, "Pairs"]]:
        """Some of the pairs at a time, with their places, for work that needs much memory for each."""
        for start in range(0, len(self.left), _BLOCK):
            block = slice(start, start + _BLOCK)
            yield block, Pairs(self.left[block], self.right[block], self.score[block])

    @staticmethod
    def in_order(parts: Iterable["Pairs"]) -> "Pairs":
        """Joined and sorted. Each array is let go once it is used, which halves the peak of memory."""
        arrays: list[Any] = list(Pairs.joined(parts))
        order = np.argsort(arrays[0].astype(np.int64) << 32 | arrays[1])
        return Pairs(*(arrays.pop(0)[order] for _ in range(3)))

    @staticmethod
    def joined(parts: Iterable["Pairs"]) -> "Pairs":
        none = Pairs(np.empty(0, np.int32), np.empty(0, np.int32), np.empty(0))
        return Pairs(*map(np.concatenate, zip(none, *parts, strict=True)))
