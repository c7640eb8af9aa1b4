"""Texts as bags of character grams, rarest first. Grams are hashed, which loses no pair."""

import numpy as np

from humourkit.text.arrays import Floats, Mask, Shorts, batches, in_threads
from humourkit.text.coded import BLOCK_CHARACTERS, Coded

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
