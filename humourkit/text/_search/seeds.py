"""Choosing and filing seeds: the runs of a few letters by which a text is noticed in a document."""

from typing import Any, NamedTuple

import numpy as np
from numba import njit

from humourkit.arrays import Bytes, Ints, Words
from humourkit.text._search.intrinsics import WINDOW, word_at
from humourkit.text._search.kernels import bits_set, compiled

FINER = 4
"""The bitmap has 2 ** this many bits for each bucket of seeds."""
_MIX = np.uint64(0x9E3779B97F4A7C15)


class Laid(NamedTuple):
    """Folded texts, end to end. Zeros follow a short one, to fill its window."""

    letters: Bytes
    starts: Ints
    lengths: Ints


class Seeding(NamedTuple):
    """A text is cut into at `most` so many stretches, each with a seed of `size` letters."""

    size: int
    most: int
    kept: float
    """The least share of those seeds that stays. The commonest go, since they cost the most time."""
    share: float
    """How much of the window round a seed must match, in pairs of letters."""


class Seeds(NamedTuple):
    """The seeds of one `size`, hashed to so many `bits`. `buckets` has where each one's `entries` start."""

    size: int
    bits: int
    bitmap: Words
    buckets: Ints
    entries: Ints
    """From the top: the text, the hash's last bits, the window, the seed's place in it, pairs needed."""


def seeds_of(texts: Laid, rows: Ints, seeding: Seeding) -> Seeds:
    """Return the seeds of those of the texts whose indices are in `rows`."""
    uses = np.zeros(1 << min(24, len(texts.letters).bit_length() + 2), np.uint8)
    places, owners = _choose(texts, rows, seeding, uses)
    bits = max(20, len(places).bit_length() + FINER)
    # numpy asks for huge pages and numba does not. They take a fifth off the time for a large benchmark.
    bitmap, buckets = np.zeros(1 << bits - 6, np.uint64), np.zeros((1 << bits - FINER) + 2, np.int32)
    seeds = Seeds(seeding.size, bits, bitmap, buckets, np.zeros(len(places) + 3, np.int64))
    _file(texts, places, owners, seeding.share, seeds)
    return seeds


@njit(inline="always")
def hashed(word: Any, size: int, bits: int) -> Any:
    """Return so many `bits` of a hash of a word's first `size` letters."""
    return word * (_MIX << np.uint64(64 - 8 * size)) >> np.uint64(64 - bits)


@compiled
def _choose(texts: Laid, rows: Ints, seeding: Seeding, uses: Bytes) -> tuple[Ints, Ints]:
    """The place and the text of each seed. What the texts themselves seldom use is rare in a dump too."""
    (letters, starts, lengths), (size, most, kept, _) = texts, seeding
    bits = bits_set(np.uint64(len(uses) - 1))
    for row in rows:
        for at in range(starts[row], starts[row] + lengths[row] - size + 1):
            slot = hashed(word_at(letters, at), size, bits)
            uses[slot] += uses[slot] < 255
    places, owners = np.empty(len(rows) * most, np.int64), np.empty(len(rows) * most, np.int64)
    rarest, its_uses, total = np.empty(most, np.int64), np.empty(most, np.int64), 0
    for row in rows:
        choices = lengths[row] - size + 1
        count = min(choices, most)
        for stretch in range(count):
            its_uses[stretch] = 256
            for step in range(stretch * choices // count, (stretch + 1) * choices // count):
                used = uses[hashed(word_at(letters, starts[row] + step), size, bits)]
                if used < its_uses[stretch]:
                    rarest[stretch], its_uses[stretch] = starts[row] + step, used
        limit, enough = 1, 0
        while enough < kept * count:
            limit, enough = limit + 1 + limit // 4, 0
            for stretch in range(count):
                enough += its_uses[stretch] <= limit
        for stretch in range(count):
            places[total], owners[total] = rarest[stretch], row
            total += its_uses[stretch] <= limit
    return places[:total], owners[:total]


@compiled
def _file(texts: Laid, places: Ints, owners: Ints, share: float, seeds: Seeds) -> None:
    (letters, starts, lengths), (size, bits, bitmap, buckets, entries) = texts, seeds
    slots = np.empty(len(places), np.int64)
    for seed in range(len(places)):
        slot = slots[seed] = np.int64(hashed(word_at(letters, places[seed]), size, bits))
        # A text that repeats itself, as laughter does, would meet a like document once for each repeat.
        last = seed - 1
        while last >= 0 and owners[last] == owners[seed] and slots[last] != slot:
            last -= 1
        if last >= 0 and owners[last] == owners[seed]:
            slots[seed] = -1
        else:
            bitmap[slot >> 6] |= np.uint64(1 << (slot & 63))
            buckets[(slot >> FINER) + 2] += 1
    for bucket in range(1, len(buckets)):
        buckets[bucket] += buckets[bucket - 1]
    for seed in range(len(places)):
        if slots[seed] >= 0:
            row, place, bucket = owners[seed], places[seed], (slots[seed] >> FINER) + 1
            width = min(WINDOW, lengths[row])
            window = max(starts[row], min(place - (WINDOW - size) // 2, starts[row] + lengths[row] - width))
            pairs = int((size + share * (width - size)) / 2)
            finer = slots[seed] & (1 << FINER) - 1
            entries[buckets[bucket]] = row << 44 | finer << 40 | window << 12 | (place - window) << 6 | pairs
            buckets[bucket] += 1
