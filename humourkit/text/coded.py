"""Texts as one array of characters, for the filters.

A code is a character's low 16 bits. Two that collide only add to what two texts seem to share, so no
pair is lost.
"""

from dataclasses import dataclass

import numpy as np

from humourkit.text.arrays import Ints, Shorts, Texts, batches, code_points, offsets, spans

BLOCK_CHARACTERS = 1 << 17
# Aligning tells this many codes apart, which is enough for any alphabet.
LETTERS = 128
_FIRST_AFTER_LATIN, _FIRST_IDEOGRAPH = 0x370, 0x2E80
_SAMPLE_TEXTS, _SAMPLE_LENGTH = 2048, 48


@dataclass(frozen=True)
class Coded:
    """Text i is `codes[bounds[i] : bounds[i + 1]]`."""

    codes: Shorts
    bounds: Ints
    lengths: Ints

    @staticmethod
    def of(texts: Texts, lengths: Ints) -> "Coded":
        bounds = offsets(lengths)
        codes = np.empty(bounds[-1], np.uint16)
        for block in batches(lengths, BLOCK_CHARACTERS):
            codes[bounds[block.start] : bounds[block.stop]] = code_points("".join(texts[block].tolist()))
        return Coded(codes, bounds, lengths)

    def scripts(self, rows: Ints) -> Ints:
        """A quick guess at each text's script, as a number: 0 for Latin, and one for all ideographs."""
        some = self.codes[self.bounds[rows] + self.lengths[rows] * np.arange(1, 4)[:, None] // 4]
        highest = some.max(axis=0)
        block = np.where(some.min(axis=0) < _FIRST_AFTER_LATIN, 0, highest >> 7)
        return np.where(highest >= _FIRST_IDEOGRAPH, _FIRST_IDEOGRAPH >> 7, block)

    def sample(self, rows: Ints) -> Shorts:
        """A stretch from the middle of each of some of these texts, end to end."""
        rows = rows[:: 1 + len(rows) // _SAMPLE_TEXTS]
        sizes = np.minimum(self.lengths[rows], _SAMPLE_LENGTH * (_SAMPLE_TEXTS // len(rows)))
        return self.codes[spans(self.bounds[rows] + (self.lengths[rows] - sizes) // 2, sizes)]
