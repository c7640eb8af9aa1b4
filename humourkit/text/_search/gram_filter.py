"""Rule out pairs by the grams that the probe has and the target lacks.

Each token has a row of bits, one for each target of a tile, so one machine operation serves
hundreds of pairs. A probe's rarest tokens come first, and most targets drop out after a few.
"""

from dataclasses import dataclass

import numpy as np

from humourkit.arrays import Ints, Shorts, Words
from humourkit.text._search.adders import add_eight
from humourkit.text._search.grams import UNCOUNTED, Coded, rarity, tokens_of
from humourkit.text._search.join import Candidates, Join, onwards, width
from humourkit.text._search.tiles import Job

# Smaller arrays would spend their time waiting for the interpreter, and larger ones for memory.
BLOCK_WORDS = 1 << 16
# Once so few pairs of a block are left, verifying them costs less than counting on.
FEW_PAIRS = 500
_NONE_LACKS, _ALL_LACK = 0, 1


@dataclass(frozen=True)
class GramFilter:
    join: Join
    size: int
    probes: Coded
    probe_tokens: Shorts
    targets: Coded
    target_tokens: Shorts

    @staticmethod
    def covering(join: Join, probes: Coded, targets: Coded, size: int, jobs: list[Job]) -> "GramFilter":
        """Make tokens of the texts that these jobs use."""
        probes_used = np.zeros(len(probes.lengths), bool)
        targets_used = probes_used if targets is probes else np.zeros(len(targets.lengths), bool)
        for job in jobs:
            probes_used[job.probes] = targets_used[job.tile] = True
        ranks = rarity(targets.sample(np.flatnonzero(targets_used)), size)
        probe_tokens = tokens_of(probes, probes_used, size, ranks)
        target_tokens = probe_tokens if targets is probes else tokens_of(targets, targets_used, size, ranks)
        return GramFilter(join, size, probes, probe_tokens, targets, target_tokens)

    def candidates(self, probes: Ints, tile: slice, compiled: bool) -> Candidates:
        span = self.join.probe_span[probes] + self.join.target_span[tile].min()
        spare = self.probes.lengths[probes] - self.join.grams_needed(self.size, span).astype(np.int64)
        probes, spare = probes[spare >= 0], spare[spare >= 0]
        starts, stops = self.probes.bounds[probes], self.probes.bounds[probes + 1]
        skipped = np.maximum(self.join.first[probes] - tile.start, 0)
        found, bits = np.empty_like(starts), np.empty((len(probes), width(tile)), np.uint64)
        count = _count_by_blocks
        if compiled:
            from humourkit.text._search.gram_kernel import count_by_probes as count
        total = count(
            *self._table(tile), onwards(tile), self.probe_tokens, starts, stops, spare, skipped, found, bits
        )
        return Candidates(probes[found[:total]], bits[:total], tile)

    def _table(self, tile: slice) -> tuple[Words, Shorts]:
        """Rows of bits that say which targets lack a token, and each token's row."""
        tokens = self.target_tokens[self.targets.bounds[tile.start] : self.targets.bounds[tile.stop]]
        tokens, present = tokens.astype(np.intp), np.zeros(1 << 16, bool)
        present[tokens] = True
        counted = np.flatnonzero(present[:UNCOUNTED])
        row_of = np.full(1 << 16, _ALL_LACK, np.uint16)
        row_of[UNCOUNTED:] = _NONE_LACKS
        row_of[counted] = np.arange(2, len(counted) + 2)
        lacking = np.full((len(counted) + 2, 8 * width(tile)), 0xFF, np.uint8)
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
