"""Texts as bags of character grams, rarest first. Grams are hashed, which loses no pair."""

from dataclasses import dataclass

import numpy as np

from humourkit.arrays import (
    Floats,
    Ints,
    Mask,
    Shorts,
    Texts,
    batches,
    code_points,
    in_threads,
    offsets,
    spans,
)

# Texts as one array of characters, for the filters.
# A code is a character's low 16 bits. Two that collide only add to what two texts seem to share, so no
# pair is lost.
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


# A token is a gram's rank, and above it, how often the gram has come before in its text.
_RANKS = 1 << 12
# Tokens from here up are a gram's sixteenth occurrence or later, and count as shared with anything.
UNCOUNTED = 15 * _RANKS
_MIXER = np.uint16(40503)


def meeting_rates(probes: Shorts, targets: Shorts, size: int) -> Floats:
    """For some grams of a sample of probes, how often each occurs in a sample of targets."""
    counts = np.bincount(_hashed(targets, size) % _RANKS, minlength=_RANKS)
    rates: Floats = counts[_hashed(probes, size)[:: 1 + len(probes) // 2000] % _RANKS] / len(targets)
    return rates


def by_chance(rates: Floats, length: float) -> float:
    """About what share of a probe's grams an unrelated target of this length has too."""
    return float(np.mean(1 - 1 / (1 + length * rates)))


def rarity(sample: Shorts, size: int) -> Shorts:
    """A rank for each hashed gram. The commonest have one each, and the rest share the lower half."""
    counts, half = np.bincount(_hashed(sample, size)), _RANKS // 2
    seen = np.flatnonzero(counts)
    seen = seen[np.argsort(counts[seen])]
    ranks = np.resize(np.arange(half // 2, dtype=np.uint16), 1 << 16)
    rare, common = seen[:-half], seen[-half:]
    ranks[rare] = np.linspace(0, half - 1, len(rare))
    ranks[common] = np.arange(_RANKS - len(common), _RANKS)
    return ranks


def tokens_of(side: Coded, wanted: Mask, size: int, ranks: Shorts) -> Shorts:
    """A token for each character, within the same bounds. Two texts share as many tokens as grams.

    Only the stretches of texts that hold some `wanted` ones are filled in.
    """
    tokens = np.empty_like(side.codes)

    def fill(block: slice) -> None:
        held = slice(side.bounds[block.start], side.bounds[block.stop])
        keys = np.repeat(np.arange(block.stop - block.start, dtype=np.uint32) * _RANKS, side.lengths[block])
        keys |= ranks.take(_hashed(side.codes[held], size))
        keys.sort()
        before = np.zeros(len(keys), np.uint16)
        before[1:] = keys[1:] == keys[:-1]
        for reach in (1, 2, 4, 8):
            before[reach:] += (before[reach:] == reach) * before[:-reach]
        tokens[held] = np.minimum(before, 15) * _RANKS | keys.astype(np.uint16) & (_RANKS - 1)

    blocks = batches(side.lengths, BLOCK_CHARACTERS, BLOCK_CHARACTERS)
    for _ in in_threads(fill, (block for block in blocks if wanted[block].any())):
        pass
    return tokens


def _hashed(codes: Shorts, size: int) -> Shorts:
    """A gram starts at every character, even where it runs into the next text."""
    hashes = codes.copy()
    for shift in range(1, size):
        hashes *= _MIXER
        hashes[:-shift] += codes[shift:]
    return hashes
