"""The pairs of one tile that no filter has yet ruled out."""

from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from humourkit.text.arrays import Ints, Mask, Words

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
