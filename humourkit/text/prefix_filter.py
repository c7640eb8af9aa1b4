"""Candidates from an inverted index of each text's rarest grams.

Two bags that share n grams, both in one order, share k among their first `size - n + k`. So only
that prefix is indexed, and a pair must meet in it k times. This is quick when grams are varied.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from humourkit.text.arrays import Floats, Ints, batches, in_threads, offsets, spans
from humourkit.text.grams import Bags, Grams
from humourkit.text.join import Join

MEETINGS = 5
# Long texts meet a few times by chance, so k grows with n, and faster for grams of letters.
_MEETING_SHARE = {2: 0.15, 3: 0.6, 4: 0.5, 6: 0.3}
# A probe may always read this many postings. Beyond that, it must be cheaper than a sketch.
FREE_POSTINGS = 2000
_BLOCK_ROWS = 256
_BLOCK_POSTINGS = 1 << 19


@dataclass(frozen=True)
class _Lookup:
    """A block of probes, and the stretch of postings that each of their grams reads."""

    rows: Ints
    costs: Ints
    starts: Ints
    sizes: Ints
    meetings: Ints


def prefix_candidates(
    join: Join, rows: Ints, grams: Grams, declined: list[Ints]
) -> Iterator[tuple[Ints, Ints]]:
    """Yield candidate pairs for the probes `rows`. Those it cannot filter well go to `declined`."""
    size, rate = grams.size, join.gram_rate(grams.size)
    least_target = np.append(_least_from(join.target_span), 0)[join.first]
    least_probe = np.append(_least_from(join.probe_span), np.inf)[
        np.searchsorted(join.last, np.arange(len(join.targets)), "right")
    ]
    probe_need = np.ceil(rate * (join.probe_span + least_target) - (size - 1))
    target_need = np.ceil(rate * (join.target_span + least_probe) - (size - 1))
    declined.append(rows[probe_need[rows] < 1])
    rows = rows[(probe_need[rows] >= 1) & (probe_need[rows] <= grams.probes.sizes[rows])]
    probe_prefix = _prefix_sizes(grams.probes, probe_need, size)
    index = _Index(grams.targets, _prefix_sizes(grams.targets, target_need, size), len(grams.weights))

    def lookups() -> Iterator[_Lookup]:
        for at in range(0, len(rows), _BLOCK_ROWS):
            block = rows[at : at + _BLOCK_ROWS]
            prefix = probe_prefix[block]
            starts, sizes = index.find(
                grams.probes.take(block, prefix), join.first[block[0]], join.last[block[-1]]
            )
            bounds = offsets(prefix)
            costs = np.add.reduceat(sizes, bounds[:-1], dtype=np.int64)
            per_target = (size - 1) ** 2 + (grams.probes.sizes[block] / 64) ** 2
            costly = costs > FREE_POSTINGS + per_target * (join.last[block] - join.first[block])
            if costly.any():
                declined.append(block[costly])
                sizes[np.repeat(costly, prefix)] = costs[costly] = 0
            meetings = _meetings(probe_need[block], size).astype(np.int64)
            for part in batches(costs, _BLOCK_POSTINGS):
                held = slice(bounds[part.start], bounds[part.stop])
                yield _Lookup(block[part], costs[part], starts[held], sizes[held], meetings[part])

    def meet(lookup: _Lookup) -> tuple[Ints, Ints]:
        # One sort key holds a probe's place in its block and a target, so repeats end up side by side.
        shift = np.iinfo(index.rows.dtype).bits - 8
        keys = index.rows.take(spans(lookup.starts, lookup.sizes))
        keys |= np.repeat(np.arange(len(lookup.rows), dtype=keys.dtype) << shift, lookup.costs)
        keys.sort()
        fewest = lookup.meetings.min()
        later = keys[fewest - 1 :]
        keys, repeats = np.unique(later[later == keys[: len(later)]], return_counts=True)
        keys = keys[repeats + (fewest - 1) >= lookup.meetings[keys >> shift]]
        return lookup.rows[keys >> shift], (keys & ((1 << shift) - 1)).astype(np.int64)

    yield from in_threads(meet, lookups())


def _least_from(values: Floats) -> Floats:
    return np.minimum.accumulate(values[::-1])[::-1]


def _meetings(need: Floats, size: int) -> Floats:
    """k for each n. Neither k nor n - k falls as n grows, so any lower bound on n is safe to use."""
    meetings: Floats = np.minimum(need, np.maximum(MEETINGS, np.floor(_MEETING_SHARE[size] * need)))
    return meetings


def _prefix_sizes(bags: Bags, need: Floats, size: int) -> Ints:
    need = np.clip(need, 0, bags.sizes + 1)
    return np.where(need > bags.sizes, 0, bags.sizes - need + _meetings(need, size)).astype(np.int64)


class _Index:
    """Each gram's targets in order, with cursors that follow the window of targets in reach."""

    def __init__(self, bags: Bags, prefix: Ints, vocabulary: int) -> None:
        self._bags, self._prefix = bags, prefix
        bounds = offsets(prefix)
        postings = np.empty(bounds[-1], np.uint64)
        for batch in batches(prefix, _BLOCK_POSTINGS):
            held = postings[bounds[batch.start] : bounds[batch.stop]]
            np.left_shift(bags.take(batch, prefix[batch]), 32, out=held, dtype=np.uint64)
            held |= np.repeat(np.arange(batch.start, batch.stop, dtype=np.uint64), prefix[batch])
        postings.sort()
        low = np.searchsorted(postings, np.arange(vocabulary, dtype=np.uint64) << np.uint64(32))
        self._cursors, self._reached = (low, low.copy()), [0, 0]
        postings &= 0xFFFFFFFF
        self.rows: NDArray[np.uint32 | np.uint64] = postings.astype(
            np.uint32 if len(prefix) <= 1 << 24 else np.uint64
        )

    def find(self, ranks: Ints, first: int, last: int) -> tuple[Ints, Ints]:
        for side, row in enumerate((first, last)):
            passed = slice(self._reached[side], row)
            np.add.at(self._cursors[side], self._bags.take(passed, self._prefix[passed]), 1)
            self._reached[side] = row
        low, high = (cursor.take(ranks) for cursor in self._cursors)
        return low, high - low
