"""The gram filter's count for large jobs, a probe at a time. Importing this loads numba."""

import numpy as np
from numba import njit

from humourkit.arrays import Ints, Shorts, Words
from humourkit.text._search import adders
from humourkit.text._search.compiler import compiled

_DIGITS = 40
_add_eight = njit(inline="always")(adders.add_eight)


@compiled
def count_by_probes(
    lacking: Words,
    row_of: Shorts,
    from_lane: Words,
    tokens: Shorts,
    starts: Ints,
    stops: Ints,
    spare: Ints,
    skipped: Ints,
    found: Ints,
    bits: Words,
) -> int:
    """See `gram_filter._count_by_blocks`. Loops over words have no branch, so they become vector code."""
    words, total = lacking.shape[1], 0
    digits, rows = np.empty((_DIGITS, words), np.uint64), np.empty(8, np.uint64)
    ones, twos, fours, carries, alive = digits[0], digits[1], digits[2], digits[-2], digits[-1]
    for probe in range(len(starts)):
        depth, lane, stop, left = 0, skipped[probe], stops[probe], np.uint64(1)
        while depth < 3 or spare[probe] >> depth:
            digit = np.uint64((spare[probe] >> depth & 1) - 1)
            for w in range(words):
                digits[depth, w] = digit
            depth += 1
        for w in range(words):
            alive[w] = from_lane[lane, w]
        for at in range(starts[probe], stop, 8):
            for k in range(8):
                rows[k] = row_of[tokens[at + k]] if at + k < stop else 0
            a, b, c, d, e, f, g, h = rows[0], rows[1], rows[2], rows[3], rows[4], rows[5], rows[6], rows[7]
            for w in range(words):
                lacks = (
                    lacking[a, w], lacking[b, w], lacking[c, w], lacking[d, w],
                    lacking[e, w], lacking[f, w], lacking[g, w], lacking[h, w],
                )  # fmt: skip
                ones[w], twos[w], fours[w], carries[w] = _add_eight(ones[w], twos[w], fours[w], lacks)
            for place in range(3, depth):
                for w in range(words):
                    digit = digits[place, w]
                    digits[place, w] = digit ^ carries[w]
                    carries[w] &= digit
            left = np.uint64(0)
            for w in range(words):
                alive[w] &= ~carries[w]
                left |= alive[w]
            if not left:
                break
        if left:
            found[total] = probe
            for w in range(words):
                bits[total, w] = alive[w]
            total += 1
    return total
