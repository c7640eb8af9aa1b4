"""Rule out pairs by starting to align them, 32 targets at a time. Importing this loads numba.

A wanted pair can leave only so many characters of each text unmatched. So the alignment looks no
further ahead than that allows, and stops once every target has fallen too far behind. Unrelated
English texts do so within their first third. It is the bit-parallel LCS of Allison and Dix.
"""

import math

import numpy as np
from numpy.typing import NDArray

from humourkit.arrays import Floats, Ints, Shorts, Words
from humourkit.text._search.compiler import compiled
from humourkit.text._search.grams import LETTERS, Coded
from humourkit.text._search.join import Candidates, Join
from humourkit.text._search.lanes import LANES, bits_set, each, highest, load, store

# Rule out scattered pairs of short texts by their openings alone. Importing this loads numba.
# If x and y may leave m and n characters unmatched, x[:m + r] and y[:n + r] share r in order, for any r.
# One pair at a time is quicker than the alignment filter when most of its lanes would be idle.
_ONE = np.uint64(1)


@compiled
def thin_by_openings(
    probe_codes: Shorts,
    starts: Ints,
    lengths: Ints,
    probe_needs: Floats,
    target_codes: Shorts,
    bounds: Ints,
    target_needs: Floats,
    bits: Words,
) -> None:
    masks = np.empty(LETTERS, np.uint64)
    for probe in range(len(starts)):
        for letter in range(LETTERS):
            masks[letter] = 0
        for place in range(min(63, lengths[probe])):
            masks[probe_codes[starts[probe] + place] % LETTERS] |= _ONE << np.uint64(place)
        for word in range(bits.shape[1]):
            left = bits[probe, word]
            while left:
                bit = left & (~left + _ONE)
                left ^= bit
                target = 64 * word + bits_set(bit - _ONE)
                needed = math.ceil(probe_needs[probe] + target_needs[target])
                m, n = lengths[probe] - needed, bounds[target + 1] - bounds[target] - needed
                # Unrelated English falls short of this r.
                r = min(needed, 63 - m, 8 + (m + n) // 2)
                if min(m, n) < 0:
                    bits[probe, word] ^= bit
                elif r > 0:
                    row = ~np.uint64(0)
                    for place in range(bounds[target], bounds[target] + n + r):
                        matched = row & masks[target_codes[np.uint64(place)] % LETTERS]
                        row = (row + matched) | (row ^ matched)
                    if bits_set(~row << np.uint64(64 - m - r)) < r:
                        bits[probe, word] ^= bit


# A word holds 31 places of a target, which leaves the top bit for the carry.
_PLACES = 31
_FULL = (1 << _PLACES) - 1
_STEP = 8
# Below this share of candidates, most lanes would be idle.
SCATTERED = 0.12
_LANE_BITS = np.array([[1 << lane for lane in range(LANES)]], np.uint32)


def thin_by_alignment(join: Join, probes: Coded, targets: Coded, candidates: Candidates) -> None:
    """Clear the bits of candidates that cannot be wanted."""
    rows, bits, tile = candidates
    texts = (
        probes.codes,
        probes.bounds[rows],
        probes.lengths[rows],
        join.rate * join.probe_span[rows],
        targets.codes,
        targets.bounds[tile.start : tile.stop + 1],
        join.rate * join.target_span[tile],
    )
    if candidates.counts().sum() < SCATTERED * len(rows) * (tile.stop - tile.start):
        thin_by_openings(*texts, bits)
    groups = bits.view(np.uint32)
    _align(*texts, groups, np.bitwise_or.reduce(groups), _LANE_BITS)


@compiled
def _align(
    probe_codes: Shorts,
    starts: Ints,
    lengths: Ints,
    probe_needs: Floats,
    target_codes: Shorts,
    bounds: Ints,
    target_needs: Floats,
    bits: NDArray[np.uint32],
    used: NDArray[np.uint32],
    lane_bits: NDArray[np.uint32],
) -> None:
    for group, first in enumerate(range(0, len(target_needs), LANES)):
        if not used[group]:
            continue
        last, longest, least_need = min(len(target_needs), first + LANES), 0, np.inf
        for target in range(first, last):
            longest = max(longest, bounds[target + 1] - bounds[target])
            least_need = min(least_need, target_needs[target])
        words = longest // _PLACES + 1 | 1  # An odd stride spreads the letters over the cache.
        masks = np.zeros((LETTERS * words, LANES), np.uint32)
        for target in range(first, last):
            for place in range(bounds[target + 1] - bounds[target]):
                letter = target_codes[bounds[target] + place] % LETTERS
                masks[letter * words + place // _PLACES, target - first] |= 1 << place % _PLACES
        # A zero bit of `rows` is a place of the target at which the common subsequence grows.
        rows = np.empty((words, LANES), np.uint32)
        for probe in range(len(starts)):
            wanted = bits[probe, group]
            if not wanted:
                continue
            start, length = starts[probe], lengths[probe]
            needed = math.ceil(probe_needs[probe] + least_need)
            # Targets that are already ruled out start hopelessly behind.
            shared = behind = bits_set(each(~wanted) & load(lane_bits, 0)) << each(31)
            # Only the words from `low` to `high` can hold a match of a wanted alignment.
            low = high = best = at = 0
            due = needed - min(length, longest)
            while at < length and best >= due:
                step = min(length - at, max(_STEP, min(2 * _STEP, best - due)))
                reach = longest - needed + best + step
                while high < words and high * _PLACES < reach:
                    store(rows, high, each(_FULL))
                    high += 1
                for place in range(start + at, start + at + step):
                    letter, carry = probe_codes[np.uint64(place)] % LETTERS * words, each(0)
                    for word in range(low, high):
                        row = load(rows, word)
                        matched = row & load(masks, letter + word)
                        total = row + matched + carry
                        carry = total >> each(_PLACES)
                        store(rows, word, total & each(_FULL) | row ^ matched)
                at += step
                due, shared = needed - (length - at), behind
                for word in range(low, high):
                    seen = each(_FULL >> min(_PLACES, max(0, (word + 1) * _PLACES - reach)))
                    shared = shared + bits_set(load(rows, word) & seen ^ seen)
                    if word == low and due > 0 and highest(shared) < due:
                        low, behind = low + 1, shared
                best = highest(shared)
            bits[probe, group] = 0
            if best >= due:
                store(rows, 0, shared)
                for lane in range(LANES):
                    bits[probe, group] |= wanted & (np.int32(rows[0, lane]) >= due) << lane
