"""The compiled filter that says where texts may lie in some documents. Importing this loads numba.

Each place in a document meets up to four tests, and each is dearer and far more rarely reached than the last:

1. Is one of the texts' seeds here? That is one bit of a bitmap.
2. Do the 64 letters round that seed share enough pairs of letters with the document, give or take a shift?
3. Have those letters a long common subsequence with the document?
4. Has the whole text?
"""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from humourkit.arrays import Bytes, Ints, Words, batches, lengths_of, offsets
from humourkit.text._search.folding import Folder
from humourkit.text._search.intrinsics import WINDOW, pairs_shared, prefetch, word_at
from humourkit.text._search.kernels import bits_set, compiled
from humourkit.text._search.seeds import FINER, Laid, Seeding, Seeds, hashed, seeds_of
from humourkit.text.normalisation import is_cjk

Suspect = tuple[int, int, int, int]
"""A text, a document, and the first and last of the folded places between which a copy may lie."""

# docs/contamination.md has the recall that these give.
_CJK, _OTHER = Seeding(size=3, most=24, kept=0.7, share=0.25), Seeding(size=6, most=32, kept=0.45, share=0.35)
# So few letters of texts can afford more seeds.
_FEW_LETTERS, _OTHER_IF_FEW = 500_000, Seeding(size=6, most=48, kept=0.7, share=0.3)
_NEARBY = 40
_BLOCK, _AHEAD, _FOLDED_AT_ONCE = 8192, 64, 1 << 18
_ONE, _LAST_BIT, _PLACE = np.uint64(1), np.uint64(63), (1 << 28) - 1


class SeedIndex:
    """Normalised `texts`, of fewer than 2 ** 20 and of 2 ** 28 letters in all, ready to be suspected."""

    def __init__(self, texts: Sequence[str], threshold: float) -> None:
        self._folder, self._threshold = Folder(), float(threshold)
        self._laid = laid = self._laid_out(texts)
        # Korean folds into its letters, and is then seeded as they are.
        wide = is_cjk(texts) & (laid.lengths < 1.5 * lengths_of(texts))
        other = _OTHER_IF_FEW if laid.lengths[~wide].sum() < _FEW_LETTERS else _OTHER
        self._seeds = [
            seeds_of(laid, rows, seeding)
            for script, seeding in ((wide, _CJK), (~wide, other))
            if len(rows := np.flatnonzero(script & (laid.lengths >= seeding.size)))
        ]
        fullest = max((int(np.diff(seeds.buckets).max()) for seeds in self._seeds), default=0)
        self._scratch = (
            np.zeros((2, fullest + _BLOCK), np.int64),
            np.zeros(len(texts), np.int64),
            np.zeros(3 * int(laid.lengths.max(initial=0)) + 2 * WINDOW, np.uint8),
        )

    def _laid_out(self, texts: Sequence[str]) -> Laid:
        folded: list[bytes] = []
        for batch in batches(lengths_of(texts), _FOLDED_AT_ONCE):
            letters, before = self._folder.fold("".join(texts[batch]))
            bounds = before[offsets(lengths_of(texts[batch]))].tolist()
            whole = letters[: bounds[-1]].tobytes()
            folded += (whole[start:stop] for start, stop in pairwise(bounds))
        lengths = np.fromiter(map(len, folded), np.int64, len(folded))
        joined = b"".join([each.ljust(WINDOW, b"\0") for each in [*folded, b""]])
        return Laid(
            np.frombuffer(joined, np.uint8).copy(), offsets(np.maximum(lengths, WINDOW))[:-1], lengths
        )

    def suspects(self, whole: str, edges: Ints) -> tuple[list[Suspect], Ints]:
        """Return the suspects in the documents that lie between `edges`, and each character's place."""
        letters, before = self._folder.fold(whole)
        given = letters, before[edges].astype(np.int64), self._threshold, *self._scratch
        return [each for seeds in self._seeds for each in _suspects(self._laid, seeds, *given)], before


@compiled
def _alike(
    texts: Bytes, seeds: Seeds, letters: Bytes, start: int, stop: int, work: Ints, passed: Ints
) -> tuple[int, int]:
    """Tests 1 and 2, from `start`. Returns how far they got, and how many places and entries `passed`."""
    size, bits, bitmap, buckets, entries = seeds
    places, slots, firsts, lasts, count, total = work[0], work[1], work[2], work[3], 0, 0
    for group in range(start, stop, 64):
        present = np.uint64(0)
        for step in range(64):
            slot = hashed(word_at(letters, group + step), size, bits)
            present = present >> _ONE | bitmap[slot >> np.uint64(6)] >> (slot & _LAST_BIT) << _LAST_BIT
        present &= ~np.uint64(0) >> np.uint64(max(0, group + 64 - stop))
        while present:
            place = group + bits_set(~present & present - _ONE)
            places[np.uint64(count)], slots[np.uint64(count)] = (
                place,
                hashed(word_at(letters, place), size, bits),
            )
            count, present = count + 1, present & present - _ONE
    # A large benchmark's tables are far from the processor, so each loop sends early for what it will read.
    for met in range(count):
        prefetch(buckets, slots[met + 2 * _AHEAD] >> FINER)
        bucket = np.uint64(slots[met] >> FINER)
        firsts[met], lasts[met] = buckets[bucket], buckets[bucket + _ONE]
    for met in range(count):
        prefetch(entries, firsts[met + _AHEAD])
        prefetch(entries, firsts[met + _AHEAD] + 3)
        place, finer, first, last = places[met], slots[met] & (1 << FINER) - 1, firsts[met], lasts[met]
        if total + last - first + _AHEAD > passed.shape[1]:
            stop = place
            break
        for seed in range(first, max(last, first + 3)):  # Three turns at least, which the processor foresees.
            entry = entries[np.uint64(seed)]
            passed[0, np.uint64(total)], passed[1, np.uint64(total)] = place, entry
            total += (seed < last) & (entry >> 40 & (1 << FINER) - 1 == finer)
    alike = 0
    for pair in range(total):
        coming = passed[1, pair + _AHEAD] >> 12 & _PLACE
        prefetch(texts, coming)
        prefetch(texts, coming + WINDOW - 1)
        place, entry = passed[0, pair], passed[1, pair]
        if pairs_shared(texts, entry >> 12 & _PLACE, letters, place - (entry >> 6 & 63)) >= entry & 63:
            passed[0, alike], passed[1, alike] = place, entry
            alike += 1
    return stop, alike


@compiled
def _common(
    a: Bytes, start: int, stop: int, b: Bytes, first: int, last: int, masks: Words, carries: Bytes
) -> int:
    """The length of the longest common subsequence of a[start:stop] and b[first:last]. `masks` stays zero."""
    common = 0
    for block in range(start, stop, 64):
        end = min(stop, block + 64)
        for at in range(block, end):
            masks[a[np.uint64(at)]] |= _ONE << np.uint64(at - block)
        state = ~np.uint64(0)
        if stop - start <= 64:
            for at in range(first, last):
                matched = state & masks[b[np.uint64(at)]]
                state = (state + matched) | (state - matched)
        else:
            for at in range(last - first):
                matched = state & masks[b[np.uint64(first + at)]]
                partial = state + matched
                total = partial + np.uint64(carries[at] if block > start else 0)
                carries[at] = (partial < state) | (total < partial)
                state = total | (state - matched)
        common += bits_set(~state)
        for at in range(block, end):
            masks[a[np.uint64(at)]] = 0
    return common


@compiled
def _suspects(
    laid: Laid,
    seeds: Seeds,
    letters: Bytes,
    bounds: Ints,
    threshold: float,
    passed: Ints,
    latest: Ints,
    carries: Bytes,
) -> list[Suspect]:
    """`latest` has each text's last suspect, and is left all zero."""
    texts, starts, lengths = laid
    work, masks = np.zeros((4, _BLOCK + 2 * _AHEAD), np.int64), np.zeros(256, np.uint64)
    found, at, document = [(0, 0, 0, 0)], bounds[0], 0
    refused, refused_at = -1, 0
    while at < bounds[-1]:
        at, count = _alike(texts, seeds, letters, at, min(at + _BLOCK, bounds[-1]), work, passed)
        for each in range(count):
            place, entry = passed[0, each], passed[1, each]
            while bounds[document + 1] <= place:
                document += 1
            low, high = bounds[document], bounds[document + 1]
            row, window, opposite = entry >> 44, entry >> 12 & _PLACE, place - (entry >> 6 & 63)
            start, length = starts[row], lengths[row]
            origin, drift = opposite - (window - start), int((1 - threshold) * length) + 2
            first, last = max(low, origin - drift), min(high, origin + length + drift)
            _, within, earlier, reached = found[latest[row]]
            # Suspects that overlap are verified as one.
            if latest[row] and within == document and first < reached:
                found[latest[row]] = row, document, min(first, earlier), max(last, reached)
                continue
            if row == refused and origin == refused_at:
                continue
            if length > 2 * WINDOW:
                near = max(low, opposite - 8), min(high, opposite + WINDOW + 8)
                if _common(texts, window, window + WINDOW, letters, *near, masks, carries) < _NEARBY:
                    continue
            # At either end of a document the window may be cut short, and then fewer letters need match.
            shortest = max(0, min(length, high - origin - drift, origin + length - drift - low))
            needed = max(threshold * (length + shortest) / 2, threshold / (2 - threshold) * length)
            # One letter is spared: OpenCC converts some characters by their phrase, and a table cannot.
            if _common(texts, start, start + length, letters, first, last, masks, carries) >= needed - 1:
                latest[row] = len(found)
                found.append((row, document, first, last))
            else:
                refused, refused_at = row, origin
    for row, _, _, _ in found:
        latest[row] = 0
    return found[1:]
