"""Texts as bags of character grams, rarest first."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from humourkit.text.arrays import (
    Floats,
    Ints,
    Texts,
    batches,
    code_points,
    in_threads,
    lengths_of,
    offsets,
    spans,
)

# A row's place in a block and a gram's rank share one 32-bit sort key.
RANK_BITS = 23
_BLOCK_ROWS = 1 << (32 - RANK_BITS)
_BLOCK_CHARACTERS = 1 << 18
_MIXER = np.uint32(0x9E3779B1)


@dataclass(frozen=True)
class Bags:
    """Row i holds `ranks[starts[i] : starts[i] + sizes[i]]`, in rising order."""

    ranks: NDArray[np.uint32]
    starts: Ints
    sizes: Ints

    def take(self, rows: Ints | slice, sizes: Ints | None = None) -> NDArray[np.uint32]:
        """The grams of some rows end to end, or only the first `sizes` of each."""
        return self.ranks[spans(self.starts[rows], self.sizes[rows] if sizes is None else sizes)]


@dataclass(frozen=True)
class Grams:
    size: int
    probes: Bags
    targets: Bags
    weights: Floats
    """How common each rank is."""


def shareable_grams(probes: Texts, targets: Texts, size: int) -> Grams:
    """Both sides' grams, less those that no pair can share.

    Grams are hashed, and one starts at every character, even where it runs into the next text.
    Both only add to what two texts seem to share, so no bound on that is broken.
    """
    same = probes is targets
    probe_lengths = lengths_of(probes)
    target_lengths = probe_lengths if same else lengths_of(targets)
    bits = int(np.clip(np.log2(probe_lengths.sum() + target_lengths.sum() + 1) - 1, 14, RANK_BITS))
    probe_hashes, probe_counts = _hashed(probes, probe_lengths, size, bits)
    if same:
        target_hashes, meetings = probe_hashes, probe_counts * (probe_counts - 1)
    else:
        target_hashes, target_counts = _hashed(targets, target_lengths, size, bits)
        meetings = probe_counts * target_counts
    shareable = np.flatnonzero(meetings > 0)
    shareable = shareable[np.argsort(meetings[shareable])]
    rank_of = np.full(1 << bits, -1, np.int32)
    rank_of[shareable] = np.arange(len(shareable))
    probe_bags = _ranked(probe_hashes, probe_lengths, rank_of)
    target_bags = probe_bags if same else _ranked(target_hashes, target_lengths, rank_of)
    return Grams(size, probe_bags, target_bags, np.sqrt(meetings[shareable]))


def _hashed(texts: Texts, lengths: Ints, size: int, bits: int) -> tuple[NDArray[np.uint32], Ints]:
    bounds = offsets(lengths)
    hashes = np.empty(bounds[-1], np.uint32)
    counts = np.zeros(1 << bits, np.int64)
    for batch in batches(lengths, _BLOCK_CHARACTERS):
        codes = code_points("".join(texts[batch]) + " " * size)
        mixed = hashes[bounds[batch.start] : bounds[batch.stop]]
        np.multiply(codes[: len(mixed)], _MIXER, out=mixed)
        for shift in range(1, size):
            mixed ^= codes[shift : shift + len(mixed)]
            mixed *= _MIXER
        mixed >>= 32 - bits
        np.add.at(counts, mixed, 1)
    return hashes, counts


def _ranked(hashes: NDArray[np.uint32], lengths: Ints, rank_of: Ints) -> Bags:
    """Overwrites `hashes`, which at a million rows is the largest array of the search."""
    bounds = offsets(lengths)
    starts, sizes = np.empty_like(lengths), np.empty_like(lengths)

    def rank(block: slice) -> None:
        begin = bounds[block.start]
        rows = np.arange(block.stop - block.start, dtype=np.uint32) << RANK_BITS
        ranks = rank_of.take(hashes[begin : bounds[block.stop]])
        keys = (np.repeat(rows, lengths[block]) | ranks.view(np.uint32))[ranks >= 0]
        keys.sort()
        row_starts = np.searchsorted(keys, rows)
        starts[block] = begin + row_starts
        sizes[block] = np.diff(row_starts, append=len(keys))
        hashes[begin : begin + len(keys)] = keys & ((1 << RANK_BITS) - 1)

    for _ in in_threads(rank, batches(lengths, _BLOCK_CHARACTERS, _BLOCK_ROWS)):
        pass
    return Bags(hashes, starts, sizes)
