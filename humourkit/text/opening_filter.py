"""Rule out scattered pairs of short texts by their openings alone. Importing this loads numba.

If x and y may leave m and n characters unmatched, x[:m + r] and y[:n + r] share r in order, for any r.
One pair at a time is quicker than the alignment filter when most of its lanes would be idle.
"""

import math

import numpy as np

from humourkit.text.arrays import Floats, Ints, Shorts, Words
from humourkit.text.coded import LETTERS
from humourkit.text.compiling import compiled
from humourkit.text.lanes import bits_set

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
