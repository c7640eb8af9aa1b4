"""Texts inside longer texts: the best similarity between the shorter and a window of the longer."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from rapidfuzz import fuzz, process

from humourkit.text.arrays import (
    Floats,
    Ints,
    Texts,
    batches,
    cores,
    lengths_of,
    similar_runs,
    spans,
    text_array,
)
from humourkit.text.join import SLACK, Join
from humourkit.text.pairs import Pairs
from humourkit.text.similar import by_length, check_threshold
from humourkit.text.subsequence import common_subsequences

_BATCH_CHARACTERS = 1 << 21


class Found(NamedTuple):
    """`documents[document][start:stop]` holds `texts[text]`, or an excerpt of it."""

    text: int
    document: int
    start: int
    stop: int
    score: float


def containment(shorter: str, longer: str) -> float:
    """rapidfuzz's `partial_ratio`, from 0 to 1. A window may be cut short by either end of `longer`."""
    return fuzz.partial_ratio(shorter, longer) / 100


def contained_pairs(needles: Sequence[str], haystacks: Sequence[str], threshold: float) -> Pairs:
    """Every needle that is contained in a longer haystack. Suits haystacks of a row's size."""
    check_threshold(threshold)
    probes, lengths, probe_places = by_length(needles)
    targets, target_lengths, target_places = by_length(haystacks)
    suspects = []
    for run in similar_runs(lengths.astype(float), 2.5):
        # A long haystack shares many grams with any needle, but few of them within one piece.
        longest, shortest = (
            int(lengths[run][-1]),
            int(np.searchsorted(target_lengths, lengths[run][0], "right")),
        )
        pieces = _Pieces.cut(targets[shortest:].tolist(), longest, longest)
        owner = pieces.owner + shortest
        first = np.searchsorted(target_lengths[owner], lengths[run], "right")
        span = (2 - _cut_short(threshold)) * lengths[run]
        reach = first, np.full_like(first, len(owner))
        join = Join(probes[run], pieces.texts, *reach, span, np.zeros(len(owner)), threshold)
        suspects += [
            (found.left + run.start) * len(targets) + owner[found.right] for found in _contained(join)
        ]
    left, right = np.divmod(np.unique(np.concatenate([lengths[:0], *suspects])), max(1, len(targets)))
    return _scored(probes, targets, left, right, threshold).renumbered(probe_places, target_places).ordered()


def quoted_in(texts: Sequence[str], documents: Sequence[str], threshold: float) -> list[Found]:
    """The best place for each text in each document that contains it. Suits a few long documents."""
    check_threshold(threshold)
    ordered, lengths, places = by_length(texts)
    suspects: set[tuple[int, int]] = set()
    for run in similar_runs(lengths.astype(float), 1.25):
        longest = int(lengths[run][-1])
        pieces = _Pieces.cut(documents, longest, longest // 3 + 1)
        for found in _contained(pieces.join(ordered[run], lengths[run], threshold)):
            text, owner, _ = found.renumbered(places[run], pieces.owner)
            suspects.update(zip(text.tolist(), owner.tolist(), strict=True))
    placed = (
        _place(text, texts[text], owner, documents[owner], threshold) for text, owner in sorted(suspects)
    )
    return [found for found in placed if found]


def excerpts_in(texts: Sequence[str], documents: Sequence[str], length: int, threshold: float) -> list[Found]:
    """The best window of `length` characters of each text, in each document that contains one."""
    check_threshold(threshold)
    step, lengths = length // 3 + 1, lengths_of(texts)
    pieces, long_enough = _Pieces.cut(documents, length, step), np.flatnonzero(lengths >= length)
    suspects: dict[tuple[int, int], set[str]] = {}
    # Cutting texts into pieces multiplies them, so a large corpus goes a batch at a time.
    for batch in batches(lengths[long_enough], _BATCH_CHARACTERS):
        rows = long_enough[batch].tolist()
        parts = _Pieces.cut([texts[row] for row in rows], length, step)
        for found in common_subsequences(
            pieces.join(parts.texts, np.full(len(parts.texts), length), threshold)
        ):
            for part, piece in zip(found.left.tolist(), found.right.tolist(), strict=True):
                if windows := _windows_in(parts.texts[part], pieces.texts[piece], length, threshold):
                    suspects.setdefault((rows[parts.owner[part]], int(pieces.owner[piece])), set()).update(
                        windows
                    )
    best = []
    for (text, owner), suspected in sorted(suspects.items()):
        window, _, _ = process.extractOne(documents[owner], sorted(suspected), scorer=fuzz.partial_ratio)
        best.append(_place(text, window, owner, documents[owner], threshold))
    return [found for found in best if found]


def _windows_in(text: str, document: str, length: int, threshold: float) -> list[str]:
    windows = [text[at : at + length] for at in range(len(text) - length + 1)]
    near = process.extract(
        document, windows, scorer=fuzz.partial_ratio, score_cutoff=_cutoff(threshold), limit=None
    )
    return [window for window, _, _ in near]


@dataclass(frozen=True)
class _Pieces:
    """Overlapping pieces of some documents, such that every window lies whole in one of them."""

    texts: Texts
    owner: Ints
    at_end: Ints

    @staticmethod
    def cut(documents: Sequence[str], window: int, step: int) -> "_Pieces":
        counts = np.maximum(lengths_of(documents) - window, 0) // step + 1
        owner = np.repeat(np.arange(len(documents)), counts)
        number = spans(np.zeros_like(counts), counts)
        starts = zip(owner.tolist(), (number * step).tolist(), strict=True)
        texts = text_array([documents[which][at : at + window + step - 1] for which, at in starts])
        return _Pieces(texts, owner, (number == 0) | (number == counts[owner] - 1))

    def join(self, needles: Texts, lengths: Ints, threshold: float) -> Join:
        first, last = np.zeros_like(lengths), np.full_like(lengths, len(self.texts))
        shortfall: Floats = self.at_end * (_cut_short(threshold) * lengths.max(initial=0))
        return Join(needles, self.texts, first, last, 2.0 * lengths, -shortfall, threshold)


def _cut_short(threshold: float) -> float:
    """The largest share by which a window at the end of a text can fall short and still match."""
    return 1 - threshold / (2 - threshold)


def _cutoff(threshold: float) -> float:
    return 100 * (threshold - SLACK)


def _contained(join: Join) -> Iterator[Pairs]:
    for left, right, _ in common_subsequences(join):
        yield _scored(join.probes, join.targets, left, right, join.threshold)


def _scored(needles: Texts, haystacks: Texts, left: Ints, right: Ints, threshold: float) -> Pairs:
    score = process.cpdist(
        needles[left],
        haystacks[right],
        scorer=fuzz.partial_ratio,
        score_cutoff=_cutoff(threshold),
        dtype=np.float64,
        workers=cores() if len(left) > 256 else 1,
    )
    return Pairs(left, right, score.reshape(-1) / 100).where(score.reshape(-1) > 0)


def _place(text: int, needle: str, owner: int, document: str, threshold: float) -> Found | None:
    """Judge against the whole document, since a piece's cut ends are not real ends."""
    if len(needle) > len(document):
        return None
    place = fuzz.partial_ratio_alignment(needle, document, score_cutoff=_cutoff(threshold))
    return Found(text, owner, place.dest_start, place.dest_end, place.score / 100) if place else None
