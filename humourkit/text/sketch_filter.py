"""Candidates from a matrix product, for alphabets or thresholds that leave no gram rare.

Grams are pooled into buckets. Two texts with x and y grams in a bucket share at most min(x, y) of
them, which is at most sqrt(x) * sqrt(y). So a dot product of square roots bounds what they share.
"""

import numpy as np
from numpy.typing import NDArray

from humourkit.text.arrays import Ints, Mask
from humourkit.text.grams import Bags, Grams
from humourkit.text.join import Join

_BUCKETS = 0.65
_WIDEST = 2048


class Sketches:
    """Compares one block of probes with any stretch of targets."""

    def __init__(self, join: Join, rows: Ints, grams: Grams) -> None:
        self._join, self._targets, self._rate = join, grams.targets, join.gram_rate(grams.size)
        longest = int(grams.probes.sizes[rows].max())
        # Enough buckets that unrelated texts fill well under the share that a wanted pair must.
        self._width = int(np.clip(longest * _BUCKETS * grams.size / self._rate, 32, _WIDEST))
        if len(grams.weights) <= self._width:
            self._width = len(grams.weights)
            self._bucket = np.arange(self._width)
        else:
            # Common grams get a bucket each, and the rest share buckets of about equal weight.
            mass = np.cumsum(np.minimum(grams.weights, grams.weights.sum() / self._width))
            self._bucket = np.minimum(mass * (self._width / mass[-1]), self._width - 1).astype(np.int64)
        # Two more columns subtract the bound, less more than float32 can lose in the sum.
        self._probes = self._sketch(grams.probes, rows)
        self._probes[:, -2] = grams.size - 1 - self._rate * join.probe_span[rows] + 0.01 + 5e-4 * longest
        self._probes[:, -1] = 1

    def candidates(self, rows: slice, targets: slice) -> Mask:
        """Which pairs may be wanted, for a stretch of this block's probes and of the targets."""
        sketch = self._sketch(self._targets, targets)
        sketch[:, -2] = 1
        sketch[:, -1] = -self._rate * self._join.target_span[targets]
        return self._probes[rows] @ sketch.T >= 0

    def _sketch(self, bags: Bags, rows: Ints | slice) -> NDArray[np.float32]:
        sizes, stride = bags.sizes[rows], self._width + 2
        counts = np.zeros(len(sizes) * stride, np.float32)
        cells = self._bucket.take(bags.take(rows))
        cells += np.repeat(np.arange(0, len(counts), stride), sizes)
        np.add.at(counts, cells, np.float32(1))
        return np.sqrt(counts, out=counts).reshape(len(sizes), stride)
