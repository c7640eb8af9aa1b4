"""The result of a search."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from humourkit.text.arrays import Floats, Ints, Mask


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
        return self.where(np.argsort(self.left.astype(np.int64) << 32 | self.right))

    def renumbered(self, left: Ints, right: Ints) -> "Pairs":
        return Pairs(left[self.left].astype(np.int32), right[self.right].astype(np.int32), self.score)

    @staticmethod
    def joined(parts: Iterable["Pairs"]) -> "Pairs":
        none = Pairs(np.empty(0, np.int32), np.empty(0, np.int32), np.empty(0))
        return Pairs(*map(np.concatenate, zip(none, *parts, strict=True)))
