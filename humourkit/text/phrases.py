"""How often a corpus uses each phrase of some texts."""

from collections.abc import Iterator, Sequence

import numpy as np

from humourkit.text.arrays import Ints, Mask, Words, batches, code_points, in_threads, lengths_of, offsets

_READ_AT_ONCE, _SOUGHT_AT_ONCE = 1 << 17, 1 << 22
_MIX = np.uint64(0x9E3779B97F4A7C15)
_SIEVE_BITS = 23
_TO_SIEVE = np.uint64(64 - _SIEVE_BITS)


def phrase_uses(corpus: Sequence[str], texts: Sequence[str], size: int) -> Iterator[tuple[Ints, Ints]]:
    """For each text, how often `corpus` has the `size` characters that start at each place in it.

    With that comes its cover: for each character, the uses of the commonest phrase that it is part of.
    """
    for group in batches(lengths_of(texts), _SOUGHT_AT_ONCE):
        hashes, is_phrase = _hashed(texts[group], size)
        wanted, place = np.unique(hashes, return_inverse=True)
        uses = _counted(corpus, wanted, size)
        lengths, uses = lengths_of(texts[group]), (uses[place] * is_phrase).astype(np.int32)
        cover = uses.copy()
        for step in range(1, size):
            np.maximum(cover[step:], uses[:-step], out=cover[step:])
        for start, length in zip(offsets(lengths).tolist(), lengths.tolist(), strict=False):
            yield uses[start : start + max(0, length - size + 1)], cover[start : start + length]


def _counted(corpus: Sequence[str], wanted: Words, size: int) -> Ints:
    sieve, uses = np.zeros(1 << _SIEVE_BITS, bool), np.zeros(len(wanted), np.int64)
    sieve[wanted >> _TO_SIEVE] = True

    def met_in(batch: slice) -> Ints:
        met, whole = _hashed(corpus[batch], size)
        met = np.sort(met[sieve[met >> _TO_SIEVE] & whole])
        number: Ints = np.searchsorted(wanted, met).clip(max=len(wanted) - 1)
        return number[np.flatnonzero(wanted[number] == met)]

    for numbers in in_threads(met_in, batches(lengths_of(corpus), _READ_AT_ONCE)):
        np.add.at(uses, numbers, 1)
    return uses


def _hashed(texts: Sequence[str], size: int) -> tuple[Words, Mask]:
    """For each character of the texts, the hash of the phrase that it starts, and whether that is whole."""
    codes = code_points("".join(texts) + " " * size)
    hashes = np.zeros(len(codes) - size + 1, np.uint64)
    for step in range(size):
        hashes += codes[step : step + len(hashes)]
        hashes *= _MIX
    whole = np.ones(len(hashes), bool)
    whole[(offsets(lengths_of(texts))[1:, None] - np.arange(1, size)).clip(min=-1)] = False
    whole[-1] = False
    return hashes, whole
