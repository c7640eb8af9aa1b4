"""Ruling out pairs by the grams that the probe has and the target lacks. Hashing grams loses no pair.

Each gram has a row of bits, one for each target of a tile, so one machine operation serves hundreds of
pairs. A probe's rarest grams come first, and most targets drop out after a few.
"""

from collections.abc import Callable
from typing import Any

import numpy as np

from humourkit import arrays
from humourkit.arrays import Floats, Ints, Mask, Shorts, Texts, Words
from humourkit.text._search.join import Candidates, Job, Join, onwards

_BLOCK_CHARACTERS = 1 << 17
_FIRST_AFTER_LATIN, _FIRST_IDEOGRAPH = 0x370, 0x2E80
_SAMPLE_TEXTS, _SAMPLE_LENGTH = 2048, 48


class Coded:
    """Texts as one array of characters: text i is `codes[bounds[i] : bounds[i + 1]]`.

    A code is a character's low 16 bits. Two that collide only add to what texts seem to share.
    """

    def __init__(self, texts: Texts, lengths: Ints) -> None:
        self.lengths, self.bounds = lengths, (bounds := arrays.offsets(lengths))
        self.codes = np.empty(bounds[-1], np.uint16)
        for block in arrays.batches(lengths, _BLOCK_CHARACTERS):
            characters = arrays.code_points("".join(texts[block].tolist()))
            self.codes[bounds[block.start] : bounds[block.stop]] = characters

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
        return self.codes[arrays.spans(self.bounds[rows] + (self.lengths[rows] - sizes) // 2, sizes)]


# A token is a gram's rank, and above it, how often the gram has come before in its text.
_RANKS = 1 << 12
# Tokens from here up are a gram's sixteenth occurrence or later, and count as shared with anything.
_UNCOUNTED = 15 * _RANKS
_MIXER = np.uint16(40503)
_GRAM_SIZES = (1, 2, 3, 4)
# By what share of a text's grams it is ample for a wanted pair to lead an unrelated one.
_AMPLE_LEAD = 0.25


def meeting_rates(probes: Shorts, targets: Shorts, size: int) -> Floats:
    """For some grams of a sample of probes, how often each occurs in a sample of targets."""
    counts = np.bincount(_hashed(targets, size) % _RANKS, minlength=_RANKS)
    rates: Floats = counts[_hashed(probes, size)[:: 1 + len(probes) // 2000] % _RANKS] / len(targets)
    return rates


def gram_size(join: Join, job: Job, probes: Coded, targets: Coded, rates: Callable[[int], Floats]) -> int:
    """The least size at which a wanted pair stands out from an unrelated one, or 0 if it does at none."""
    probe, target_length = job.probes[3 * len(job.probes) // 4], float(targets.lengths[job.tile].mean())
    span = join.probe_span[probe] + join.target_span[job.tile.start]
    best, best_lead = 0, 0.0
    for size in _GRAM_SIZES:
        needed = join.grams_needed(size, span) / probes.lengths[probe]
        if needed <= best_lead or best_lead > _AMPLE_LEAD:
            break
        shared_by_chance = np.mean(1 - 1 / (1 + target_length * rates(size)))
        if (lead := needed - shared_by_chance) > best_lead:
            best, best_lead = size, lead
    return best


def _rarity(sample: Shorts, size: int) -> Shorts:
    """A rank for each hashed gram. The commonest have one each, and the rest share the lower half."""
    counts, half = np.bincount(_hashed(sample, size)), _RANKS // 2
    seen = np.flatnonzero(counts)
    seen = seen[np.argsort(counts[seen])]
    ranks = np.resize(np.arange(half // 2, dtype=np.uint16), 1 << 16)
    rare, common = seen[:-half], seen[-half:]
    ranks[rare] = np.linspace(0, half - 1, len(rare))
    ranks[common] = np.arange(_RANKS - len(common), _RANKS)
    return ranks


def _tokens_of(side: Coded, wanted: Mask, size: int, ranks: Shorts) -> Shorts:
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

    blocks = arrays.batches(side.lengths, _BLOCK_CHARACTERS, _BLOCK_CHARACTERS)
    for _ in arrays.in_threads(fill, (block for block in blocks if wanted[block].any())):
        pass
    return tokens


def _hashed(codes: Shorts, size: int) -> Shorts:
    """A gram starts at every character, even where it runs into the next text."""
    hashes = codes.copy()
    for shift in range(1, size):
        hashes *= _MIXER
        hashes[:-shift] += codes[shift:]
    return hashes


def add_eight(ones: Any, twos: Any, fours: Any, bits: Any) -> tuple[Any, Any, Any, Any]:
    """Add eight words of bits to the three lowest digits, and return those with what carries past them.

    Bit k of each word is one binary digit of lane k's count. The operands are single words in compiled code.
    They may be arrays too, and then `bits` is used up.
    """

    def add(digit: Any, a: Any, b: Any) -> tuple[Any, Any]:
        a ^= b
        b ^= digit
        b |= a
        a ^= digit
        b ^= a
        return a, b

    ones, two_a = add(ones, bits[0], bits[1])
    ones, two_b = add(ones, bits[2], bits[3])
    twos, four_a = add(twos, two_a, two_b)
    ones, two_a = add(ones, bits[4], bits[5])
    ones, two_b = add(ones, bits[6], bits[7])
    twos, four_b = add(twos, two_a, two_b)
    fours, eight = add(fours, four_a, four_b)
    return ones, twos, fours, eight


# Smaller arrays would spend their time waiting for the interpreter, and larger ones for memory.
BLOCK_WORDS = 1 << 16
# Once so few pairs of a block are left, verifying them costs less than counting on.
FEW_PAIRS = 500
_NONE_LACKS, _ALL_LACK = 0, 1


class GramFilter:
    """Counts the shared grams of one size, for the texts that some jobs of a join use."""

    def __init__(self, join: Join, probes: Coded, targets: Coded, size: int, jobs: list[Job]) -> None:
        self.join, self.probes, self.targets, self.size = join, probes, targets, size
        same, probes_used = targets is probes, np.zeros(len(probes.lengths), bool)
        targets_used = probes_used if same else np.zeros(len(targets.lengths), bool)
        for job in jobs:
            probes_used[job.probes] = targets_used[job.tile] = True
        ranks = _rarity(targets.sample(np.flatnonzero(targets_used)), size)
        self.probe_tokens = _tokens_of(probes, probes_used, size, ranks)
        self.target_tokens = self.probe_tokens if same else _tokens_of(targets, targets_used, size, ranks)

    def candidates(self, probes: Ints, tile: slice, compiled: bool) -> Candidates:
        """Return the pairs of some probes and a tile that share enough grams, by numba if `compiled`."""
        span = self.join.probe_span[probes] + self.join.target_span[tile].min()
        spare = self.probes.lengths[probes] - self.join.grams_needed(self.size, span).astype(np.int64)
        probes, spare = probes[spare >= 0], spare[spare >= 0]
        starts, stops = self.probes.bounds[probes], self.probes.bounds[probes + 1]
        skipped = np.maximum(self.join.first[probes] - tile.start, 0)
        from_lane, tokens = onwards(tile), self.probe_tokens
        lacking, row_of = self._table(tile, words := from_lane.shape[1])
        found, bits = np.empty_like(starts), np.empty((len(probes), words), np.uint64)
        count = _count_by_blocks
        if compiled:
            from humourkit.text._search.kernels import count_by_probes as count
        total = count(lacking, row_of, from_lane, tokens, starts, stops, spare, skipped, found, bits)
        return Candidates(probes[found[:total]], bits[:total], tile)

    def _table(self, tile: slice, words: int) -> tuple[Words, Shorts]:
        """Rows of bits that say which targets lack a token, and each token's row."""
        tokens = self.target_tokens[self.targets.bounds[tile.start] : self.targets.bounds[tile.stop]]
        tokens, present = tokens.astype(np.intp), np.zeros(1 << 16, bool)
        present[tokens] = True
        counted = np.flatnonzero(present[:_UNCOUNTED])
        row_of = np.full(1 << 16, _ALL_LACK, np.uint16)
        row_of[_UNCOUNTED:] = _NONE_LACKS
        row_of[counted] = np.arange(2, len(counted) + 2)
        lacking = np.full((len(counted) + 2, 8 * words), 0xFF, np.uint8)
        lanes, lengths = np.arange(tile.stop - tile.start), self.targets.lengths[tile]
        places = np.repeat(lanes >> 3, lengths)
        places += row_of.take(tokens) * np.intp(lacking.shape[1])
        # A text has each counted token once, so this clears bits.
        np.subtract.at(lacking.ravel(), places, np.repeat((1 << (lanes & 7)).astype(np.uint8), lengths))
        lacking[_NONE_LACKS] = 0
        return lacking.view(np.uint64), row_of


def _count_by_blocks(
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
    """Which targets, past the first `skipped`, lack at most `spare` of `tokens[start:stop]`.

    It lists the probes that have any in `found`, with their targets in `bits`, and says how many.
    """
    total, step = 0, max(1, BLOCK_WORDS // lacking.shape[1])
    for at in range(0, len(starts), step):
        block = np.arange(at, min(at + step, len(starts)))
        # Each count starts where one lack too many will overflow it.
        depth, soonest = max(3, int(spare[block].max()).bit_length()), spare[block].min()
        digits = list((((spare[block] >> np.arange(depth)[:, None]) & 1) - 1).astype(np.uint64)[:, :, None])
        alive = from_lane[skipped[block]]
        for done in range(8, (stops[block] - starts[block]).max() + 8, 8):
            places = starts[block] + np.arange(done - 8, done)[:, None]
            rows = np.where(places < stops[block], row_of.take(tokens.take(places, mode="clip")), _NONE_LACKS)
            *digits[:3], carry = add_eight(digits[0], digits[1], digits[2], lacking.take(rows, axis=0))
            for place in range(3, depth):
                digits[place], carry = digits[place] ^ carry, np.bitwise_and(digits[place], carry, out=carry)
            if done > soonest:
                alive &= np.invert(carry, out=carry)
                going = np.flatnonzero(np.bitwise_or.reduce(alive, axis=1))
                if 4 * len(going) < 3 * len(block):
                    block, alive, digits = block[going], alive[going], [digit[going] for digit in digits]
                    if not len(block) or np.bitwise_count(alive).sum() <= FEW_PAIRS:
                        break
        found[total : total + len(block)], bits[total : total + len(block)] = block, alive
        total += len(block)
    return total
