"""The exact searches over normalised texts: for similar texts, and for one text inside another.

Containment is rapidfuzz's `partial_ratio`: the best similarity between the shorter text and a window of
the longer. Either end of the longer text may cut a window short.
"""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
from rapidfuzz import fuzz, process
from rapidfuzz.distance import Indel

from humourkit.arrays import Floats, Ints, Texts, batches, cores, lengths_of, similar_runs, spans, text_array
from humourkit.errors import InputError
from humourkit.text._search.join import Allowance, Join
from humourkit.text._search.subsequences import common_subsequences
from humourkit.text.normalisation import wide_shares
from humourkit.text.pairs import SLACK, Pairs

_BATCH_CHARACTERS = 1 << 21


def similarity(a: str, b: str) -> float:
    """Return twice the longest common subsequence of two normalised texts, over their combined length."""
    return Indel.normalized_similarity(a, b)


def check_threshold(threshold: float) -> None:
    """Raise InputError unless a threshold is above 0 and at most 1."""
    if not 0 < threshold <= 1:
        raise InputError(f"A threshold must be above 0 and at most 1, such as 0.8. Got {threshold:g}.")


def similar_pairs(
    texts: Sequence[str], threshold: float, below: float = np.inf, most: float = np.inf
) -> Pairs:
    """Find every pair of similar texts in one list. The result is sorted, with `left < right`.

    Args:
        texts: Texts from `normalise_all`. Empty ones match nothing.
        threshold: The least `similarity` of a pair, above 0 and at most 1.
        below: Pairs that reach this are left out, for a caller who has them already.
        most: With more pairs than this, those left out included, it raises TooManyPairsError.

    >>> left, right, score = similar_pairs(["knockknock", "whoisthere", "knockknack"], 0.8)
    >>> left.tolist(), right.tolist(), score.tolist()
    ([0], [2], [0.9])
    """
    check_threshold(threshold)
    ordered, lengths, places = _by_length(texts)
    # Each text meets the longer ones, because the shorter of a pair has the fewer characters to spare.
    last = np.searchsorted(lengths, lengths / _length_ratio(threshold), "right")
    first, span = np.arange(1, len(ordered) + 1), lengths.astype(float)
    join = Join(ordered, ordered, first, last, span, span, threshold, Allowance(most))
    found = _scored(join, places, places, below)
    return Pairs.in_order(Pairs(np.minimum(a, b), np.maximum(a, b), score) for a, b, score in found)


def similar_between(
    left: Sequence[str], right: Sequence[str], threshold: float, below: float = np.inf, most: float = np.inf
) -> Pairs:
    """Find every similar pair with one text from `left` and one from `right`, as `similar_pairs` does."""
    check_threshold(threshold)
    if len(left) > 8 * len(right):  # The filters work on hundreds of targets at once.
        return Pairs.in_order([similar_between(right, left, threshold, below, most).swapped()])
    probes, probe_lengths, probe_places = _by_length(left)
    targets, target_lengths, target_places = _by_length(right)
    first = np.searchsorted(target_lengths, probe_lengths * _length_ratio(threshold))
    last = np.searchsorted(target_lengths, probe_lengths / _length_ratio(threshold), "right")
    spans = probe_lengths.astype(float), target_lengths.astype(float)
    join = Join(probes, targets, first, last, *spans, threshold, Allowance(most))
    return Pairs.in_order(_scored(join, probe_places, target_places, below))


def contained_pairs(
    needles: Sequence[str],
    haystacks: Sequence[str],
    threshold: float,
    below: float = np.inf,
    most: float = np.inf,
) -> Pairs:
    """Find every needle that lies inside a longer haystack. Each pair has its needle on the left.

    Args:
        needles: The normalised texts to seek.
        haystacks: The normalised texts to seek them in.
        threshold: The least similarity between a needle and some window of a haystack.
        below: Pairs whose plain similarity reaches this are left out, which spares their costly containment.
        most: With more pairs than this it raises TooManyPairsError.

    >>> contained_pairs(["knock"], ["whoisthere", "aknockatthedoor"], 0.9).right.tolist()
    [1]
    """
    check_threshold(threshold)
    probes, lengths, probe_places = _by_length(needles)
    targets, target_lengths, target_places = _by_length(haystacks)
    suspects, allowance = [np.empty(0, np.int64)], Allowance(most)
    for run in similar_runs(lengths.astype(float), 2.5):
        longest = int(lengths[run][-1])
        shortest = int(np.searchsorted(target_lengths, lengths[run][0], "right"))
        pieces = _Pieces(targets[shortest:].tolist(), longest, longest)
        owner = pieces.owner + shortest
        first = np.searchsorted(target_lengths[owner], lengths[run], "right")
        last, span = np.full_like(first, len(owner)), (2 - _cut_short(threshold)) * lengths[run]
        join = Join(probes[run], pieces.texts, first, last, span, np.zeros(len(owner)), threshold)
        for _, found in (block for pairs in common_subsequences(join) for block in pairs.blocks()):
            if below <= 1:
                wholes = join.probes[found.left], targets[owner[found.right]]
                plain = _scores(*wholes, Indel.normalized_similarity, max(0, below - 0.001))
                found = found.where(plain < below - SLACK)
            left, right, _ = _contained(join.probes, join.targets, found.left, found.right, threshold)
            allowance.spend(join.probes, left)
            suspects.append((left.astype(np.int64) + run.start) * len(targets) + owner[right])
    # A piece's cut ends are not real ends, so the whole haystack has the last word.
    left, right = np.divmod(np.unique(np.concatenate(suspects)), max(1, len(targets)))
    found = _contained(probes, targets, left, right, threshold)
    return Pairs.in_order([found.renumbered(probe_places, target_places)])


class Found(NamedTuple):
    """`documents[document][start:stop]` holds `texts[text]`, or an excerpt of it."""

    text: int
    document: int
    start: int
    stop: int
    score: float


def quoted_in(texts: Sequence[str], documents: Sequence[str], threshold: float) -> list[Found]:
    """Return the best place for each text in each of a few documents that contain it to `threshold`."""
    check_threshold(threshold)
    ordered, lengths, places = _by_length(texts)
    suspects: set[tuple[int, int]] = set()
    for run in similar_runs(lengths.astype(float), 1.25):
        longest = int(lengths[run][-1])
        pieces = _Pieces(documents, longest, longest // 3 + 1)
        for left, right, _ in _candidates(ordered[run], lengths[run], pieces, threshold):
            found = _contained(ordered[run], pieces.texts, left, right, threshold)
            text, owner, _ = found.renumbered(places[run], pieces.owner)
            suspects.update(zip(text.tolist(), owner.tolist(), strict=True))
    placed = (
        _place(text, texts[text], owner, documents[owner], threshold) for text, owner in sorted(suspects)
    )
    return [found for found in placed if found]


def excerpts_in(texts: Sequence[str], documents: Sequence[str], length: int, threshold: float) -> list[Found]:
    """Return what `quoted_in` does, but for each text's best window of `length` characters."""
    check_threshold(threshold)
    step, lengths = length // 3 + 1, lengths_of(texts)
    pieces, long_enough = _Pieces(documents, length, step), np.flatnonzero(lengths >= length)
    suspects: dict[tuple[int, int], set[str]] = {}
    # Cutting texts into pieces multiplies them, so a large corpus goes a batch at a time.
    for batch in batches(lengths[long_enough], _BATCH_CHARACTERS):
        rows = long_enough[batch].tolist()
        # Letters line up by chance, so only among ideographs does a window stand out in a long part.
        chosen = [texts[row] for row in rows]
        parts = _Pieces(chosen, length, np.where(wide_shares(chosen) > 0.8, 3 * length, step))
        for left, right, _ in _candidates(parts.texts, np.full(len(parts.texts), length), pieces, threshold):
            for part, piece in zip(left.tolist(), right.tolist(), strict=True):
                if windows := _windows_in(parts.texts[part], pieces.texts[piece], length, threshold):
                    key = rows[parts.owner[part]], int(pieces.owner[piece])
                    suspects.setdefault(key, set()).update(windows)
    best = []
    for (text, owner), suspected in sorted(suspects.items()):
        window, _, _ = process.extractOne(documents[owner], sorted(suspected), scorer=fuzz.partial_ratio)
        best.append(_place(text, window, owner, documents[owner], threshold))
    return [found for found in best if found]


def _by_length(texts: Sequence[str]) -> tuple[Texts, Ints, Ints]:
    """The texts that are not empty, shortest first, with their lengths and their former places."""
    lengths = lengths_of(texts)
    order = np.argsort(lengths, kind="stable").astype(np.int32)
    order = order[lengths[order] > 0]
    return text_array(texts)[order], lengths[order], order


def _length_ratio(threshold: float) -> float:
    """The shortest that a text can be, relative to another, and still be similar to it."""
    return threshold / (2 - threshold) * (1 - 10 * SLACK)


def _scored(join: Join, probe_places: Ints, target_places: Ints, below: float) -> Iterator[Pairs]:
    for i, j, shared in common_subsequences(join):
        score = 2 * shared / (join.probe_span[i] + join.target_span[j])
        yield Pairs(probe_places[i], target_places[j], score).where(score < below - SLACK)


def _cut_short(threshold: float) -> float:
    """The largest share by which a window at the end of a text can fall short and still match."""
    return 1 - threshold / (2 - threshold)


def _cutoff(threshold: float) -> float:
    return 100 * (threshold - SLACK)


class _Pieces:
    """Overlapping pieces of some texts, such that every window lies whole in one of them.

    A long text shares many grams with anything, but few of them within one piece.
    """

    def __init__(self, texts: Sequence[str], window: int, step: Ints | int) -> None:
        counts = (np.maximum(lengths_of(texts) - window, 0) // step + 1).astype(np.int64)
        self.owner = np.repeat(np.arange(len(texts)), counts)
        number = spans(np.zeros_like(counts), counts)
        self.at_end = (number == 0) | (number == counts[self.owner] - 1)
        steps = np.broadcast_to(step, len(texts))[self.owner]
        starts, stops = number * steps, (number + 1) * steps + window - 1
        cuts = zip(self.owner.tolist(), starts.tolist(), stops.tolist(), strict=True)
        self.texts = text_array([texts[which][start:stop] for which, start, stop in cuts])


def _scores(left: Texts, right: Texts, scorer: Callable[..., float], least: float) -> Floats:
    """Each pair's score, or 0 where it is under `least`."""
    workers = cores() if len(left) > 256 else 1
    found = process.cpdist(left, right, scorer=scorer, score_cutoff=least, dtype=np.float64, workers=workers)
    return found.reshape(-1)


def _contained(needles: Texts, haystacks: Texts, left: Ints, right: Ints, threshold: float) -> Pairs:
    """Those of some pairs whose containment reaches the threshold."""
    score = _scores(needles[left], haystacks[right], fuzz.partial_ratio, _cutoff(threshold))
    return Pairs(left, right, score / 100).where(score > 0)


def _candidates(needles: Texts, lengths: Ints, pieces: _Pieces, threshold: float) -> Iterator[Pairs]:
    """The pieces are few, so they are the probes, and the needles fill the lanes."""
    first = np.zeros(len(pieces.texts), np.int64)
    shortfall = np.where(pieces.at_end, _cut_short(threshold) * lengths.max(), 0.0)
    join = Join(pieces.texts, needles, first, first + len(needles), -shortfall, 2.0 * lengths, threshold)
    return (pairs.swapped() for pairs in common_subsequences(join))


def _windows_in(text: str, document: str, length: int, threshold: float) -> list[str]:
    windows = [text[at : at + length] for at in range(len(text) - length + 1)]
    near = process.extract(
        document, windows, scorer=fuzz.partial_ratio, score_cutoff=_cutoff(threshold), limit=None
    )
    return [window for window, _, _ in near]


def _place(text: int, needle: str, owner: int, document: str, threshold: float) -> Found | None:
    """Judge against the whole document, since a piece's cut ends are not real ends."""
    match = best_window(needle, document, threshold) if len(needle) <= len(document) else None
    return Found(text, owner, *match) if match else None


def best_window(
    needle: str, passage: str, threshold: float, opened: bool = False, unfinished: bool = False
) -> tuple[int, int, float] | None:
    """Return the start, stop and similarity of the window most like a needle, if that reaches the threshold.

    A passage shorter than the needle is one window. No window is cut short at an end where the passage was
    itself cut from a longer text: its start if it is `opened`, and its end if it is `unfinished`.
    """
    if (start := passage.find(needle)) >= 0:
        return start, start + len(needle), 1.0
    lead = len(needle) * opened
    padded = " " * lead + passage + " " * (len(needle) * unfinished)
    if len(padded) < len(needle):
        score = similarity(needle, passage)
        return (0, len(passage), score) if score >= threshold - SLACK else None
    place = fuzz.partial_ratio_alignment(needle, padded, score_cutoff=_cutoff(threshold))
    if not place:
        return None
    return max(0, place.dest_start - lead), min(len(passage), place.dest_end - lead), place.score / 100
