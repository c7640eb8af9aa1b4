"""The one question behind every search: which pairs of texts share a long enough subsequence?

A `Join` asks it, each `Job` is one core's share, and `Candidates` are a job's pairs that are not ruled out.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from humourkit.arrays import Floats, Ints, Mask, Texts, Words, cores, similar_runs
from humourkit.text.pairs import SLACK, TooManyPairsError

_WIDEST = 2048
TILE, TILE_RATIO = _WIDEST, 1.15
_FEWEST_PROBES, _MOST_PROBES = 512, 1 << 16


@dataclass
class Allowance:
    """Counts pairs as they are found, so that a search can stop before they fill the memory."""

    most: float = np.inf
    found: int = 0

    def spend(self, texts: Texts, found: Ints) -> None:
        """Count new pairs, given as one side's places in `texts`, and raise if there are too many."""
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
        """Say for each pair of a probe and a target whether the two are to meet at all."""
        return (targets >= self.first[probes]) & (targets < self.last[probes])


class Job(NamedTuple):
    """Some probes, and the tile of consecutive targets that they meet."""

    probes: Ints
    tile: slice


def jobs_for(join: Join, probes: Ints) -> Iterator[Job]:
    """Yield tiles of targets of about one span, longest first, each with the `probes` that meet it."""
    first, last = join.first[probes], join.last[probes]
    share = (last - first).sum() // (4 * cores())
    tiles = similar_runs(join.target_span, TILE_RATIO, TILE)
    for tile in reversed(list(tiles)):
        meeting = probes[np.searchsorted(last, tile.start, "right") : np.searchsorted(first, tile.stop)]
        # Ctrl-C waits for the jobs that are running, so long texts go in smaller ones.
        brief = _MOST_PROBES // (1 + int(join.target_span[tile.start]) // 100)
        most = max(_FEWEST_PROBES, min(share // (tile.stop - tile.start), brief))
        for part in np.array_split(meeting, -(len(meeting) // -most)) if len(meeting) else ():
            yield Job(part, slice(max(tile.start, join.first[part[0]]), min(tile.stop, join.last[part[-1]])))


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
        """Return how many targets each probe has left."""
        counts: Ints = np.bitwise_count(self.bits).sum(axis=1, dtype=np.int64)
        return counts

    def where(self, chosen: Mask) -> "Candidates":
        """Return the candidates of the chosen probes alone."""
        return Candidates(self.probes[chosen], self.bits[chosen], self.tile)

    def pairs(self) -> tuple[Ints, Ints]:
        """Return the probe and the target of every bit that is set."""
        octets = self.bits.view(np.uint8)
        places = np.flatnonzero(octets != 0)
        lanes = np.flatnonzero(np.unpackbits(octets.ravel()[places], bitorder="little").view(bool))
        row, target = np.divmod(places[lanes >> 3] * 8 + (lanes & 7), 8 * octets.shape[1])
        return self.probes[row], target + self.tile.start


def onwards(tile: slice) -> Words:
    """Return a row of bits for each target of a tile: row k has those of the targets from the kth on."""
    targets = int(tile.stop - tile.start)
    rows = _staircase()[:, : -(targets // -256) * 4]  # Whole vector registers of words.
    return np.bitwise_xor(rows[:targets], rows[targets : targets + 1])


@cache
def _staircase() -> Words:
    bits = sliding_window_view(np.arange(2 * _WIDEST) >= _WIDEST, _WIDEST)[::-1]
    return np.packbits(bits, axis=1, bitorder="little").view(np.uint64)
