"""Measuring common subsequences with rapidfuzz, for chosen pairs or for all pairs of a tile."""

from collections.abc import Iterator

import numpy as np
from rapidfuzz import process
from rapidfuzz.distance import LCSseq

from humourkit.text.arrays import Floats, Ints
from humourkit.text.candidates import Candidates
from humourkit.text.join import Join
from humourkit.text.pairs import Pairs

# Checking a chosen pair costs many times what checking a whole tile does for each pair.
USEFUL_SHARE = 0.15
_BLOCK_PROBES = 512


def seconds_to_verify(
    join: Join,
    probes: Ints,
    lengths: Ints,
    pairs: Ints | int,
    among: Ints | int,
    target_lengths: Floats | float,
) -> float:
    """Roughly how long one core takes if each probe has so many `pairs`, `among` so many targets."""
    nanoseconds = 30 * np.minimum(pairs / USEFUL_SHARE, among) + pairs * lengths * target_lengths / 64
    # rapidfuzz looks up other characters in a hash table.
    slower = 1 if len(probes) and join.probes[probes[len(probes) // 2]].isascii() else 3
    return slower * float(np.sum(nanoseconds)) * 1e-9


def verified(join: Join, candidates: Candidates) -> Iterator[Pairs]:
    """The wanted pairs among the candidates."""
    tile = candidates.tile
    crowded = candidates.counts() > USEFUL_SHARE * (tile.stop - tile.start)
    yield from all_pairs(join, candidates.probes[crowded], tile)
    probes, targets = candidates.where(~crowded).pairs()
    in_reach = join.in_reach(probes, targets)
    probes, targets = probes[in_reach], targets[in_reach]
    if len(probes):
        needed = join.needed(probes, targets)
        shared = process.cpdist(
            join.probes[probes], join.targets[targets], scorer=LCSseq.similarity, score_cutoff=_least(needed)
        )
        yield _counted(join, Pairs(probes, targets, shared).where(shared >= needed))


def all_pairs(join: Join, probes: Ints, tile: slice) -> Iterator[Pairs]:
    """The wanted pairs between some probes and a tile of targets."""
    for at in range(0, len(probes), _BLOCK_PROBES):
        block = probes[at : at + _BLOCK_PROBES]
        start, stop = max(tile.start, join.first[block[0]]), min(tile.stop, join.last[block[-1]])
        least = _least(join.needed(block, start + join.target_span[start:stop].argmin()))
        shared = process.cdist(
            join.probes[block], join.targets[start:stop], scorer=LCSseq.similarity, score_cutoff=least
        )
        row, column = np.divmod(np.flatnonzero(shared > 0), shared.shape[1])
        found = Pairs(block[row], start + column, shared[row, column])
        yield _counted(
            join, found.where((found.score >= join.needed(*found[:2])) & join.in_reach(*found[:2]))
        )


def _counted(join: Join, pairs: Pairs) -> Pairs:
    join.allowance.spend(join.probes, pairs.left)
    return Pairs(pairs.left.astype(np.int32), pairs.right.astype(np.int32), pairs.score.astype(float))


def _least(needed: Floats) -> int:
    return max(1, int(np.ceil(needed.min())))
