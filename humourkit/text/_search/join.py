"""The one question behind every search: which pairs of texts share a long enough subsequence?"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cache
from typing import Any, NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from humourkit.arrays import Floats, Ints, Mask, Texts, Words
from humourkit.errors import InputError

# Keeps a pair that lies exactly on a threshold from being lost to rounding.
SLACK = 1e-9


class TooManyPairsError(InputError):
    """A search found more pairs than it was allowed to hold. `text` is one that has very many."""

    def __init__(self, most: float, text: str) -> None:
        super().__init__(
            f"There are over {most:,.0f} pairs of similar texts, such as those like {text[:80]!r}."
        )
        self.most, self.text = most, text


@dataclass
class Allowance:
    """Counts pairs as they are found, so that a search can stop before they fill the memory."""

    most: float = np.inf
    found: int = 0

    def spend(self, texts: Texts, found: Ints) -> None:
        """`found` has, for each new pair, one side's place in `texts`."""
        self.found += len(found)
        if len(found) and self.found > self.most:
            raise TooManyPairsError(self.most, texts[np.bincount(found).argmax()])


@dataclass(frozen=True)
class Join:
    """Probe i meets `targets[first[i]:last[i]]`, and neither bound ever falls as i grows.

    A pair is wanted if it aligns to a similarity of `threshold` over a combined length of at least
    `probe_span[i] + target_span[j]`. Its common subsequence is then at least half of that times the
    threshold, and the rest of the two aligned stretches is insertions and deletions.
    """

    probes: Texts
    targets: Texts
    first: Ints
    last: Ints
    probe_span: Floats
    target_span: Floats
    threshold: float
    allowance: Allowance = field(default_factory=Allowance)

    @property
    def rate(self) -> float:
        """The share of its combined span that a wanted pair's common subsequence must reach."""
        return self.threshold / 2 - SLACK

    def grams_needed(self, size: int, span: Floats) -> Floats:
        """How many grams of this size a wanted pair shares at least, counted with repeats.

        Every character of the common subsequence starts a shared gram, except the `size - 1` before
        each insertion or deletion and before the end.
        """
        breaks = (1 - self.threshold + SLACK) * span + 1
        needed: Floats = np.ceil(self.rate * span - (size - 1) * breaks)
        return needed

    def needed(self, probes: Ints, targets: Ints) -> Floats:
        """The shortest common subsequence that makes each pair wanted."""
        return self.rate * (self.probe_span[probes] + self.target_span[targets])

    def in_reach(self, probes: Ints, targets: Ints) -> Mask:
        return (targets >= self.first[probes]) & (targets < self.last[probes])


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


WIDEST = 2048


class Candidates(NamedTuple):
    """For each of some probes, a row of bits with one for each target of the tile."""

    probes: Ints
    bits: Words
    tile: slice

    @staticmethod
    def everything(probes: Ints, first: Ints, tile: slice) -> "Candidates":
        """Each probe with every target from its `first` on."""
        return Candidates(probes, onwards(tile)[np.maximum(first - tile.start, 0)], tile)

    def counts(self) -> Ints:
        counts: Ints = np.bitwise_count(self.bits).sum(axis=1, dtype=np.int64)
        return counts

    def where(self, chosen: Mask) -> "Candidates":
        return Candidates(self.probes[chosen], self.bits[chosen], self.tile)

    def pairs(self) -> tuple[Ints, Ints]:
        octets = self.bits.view(np.uint8)
        places = np.flatnonzero(octets != 0)
        lanes = np.flatnonzero(np.unpackbits(octets.ravel()[places], bitorder="little").view(bool))
        row, target = np.divmod(places[lanes >> 3] * 8 + (lanes & 7), 8 * octets.shape[1])
        return self.probes[row], target + self.tile.start


def width(tile: slice) -> int:
    """The words in a row of bits: whole vector registers of them."""
    return int(-((tile.start - tile.stop) // 256) * 4)


def onwards(tile: slice) -> Words:
    """Row k has the bits of the tile's targets from the kth on."""
    targets, rows = int(tile.stop - tile.start), _staircase()[:, : width(tile)]
    return np.bitwise_xor(rows[:targets], rows[targets : targets + 1])


@cache
def _staircase() -> Words:
    bits = sliding_window_view(np.arange(2 * WIDEST) >= WIDEST, WIDEST)[::-1]
    return np.packbits(bits, axis=1, bitorder="little").view(np.uint64)
