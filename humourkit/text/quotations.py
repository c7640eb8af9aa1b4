"""Rows, and excerpts of rows, that lie inside a few long documents."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from rapidfuzz import fuzz, process

from humourkit.arrays import Ints, Texts, batches, lengths_of, similar_runs
from humourkit.text._search.join import Join, Pairs
from humourkit.text._search.subsequences import common_subsequences
from humourkit.text.containment import Pieces, contained, cut_short, cutoff
from humourkit.text.normalisation import wide_shares
from humourkit.text.similarity import by_length, check_threshold

_BATCH_CHARACTERS = 1 << 21


class Found(NamedTuple):
    """`documents[document][start:stop]` holds `texts[text]`, or an excerpt of it."""

    text: int
    document: int
    start: int
    stop: int
    score: float


def quoted_in(texts: Sequence[str], documents: Sequence[str], threshold: float) -> list[Found]:
    """The best place for each normalised text in each document that contains it."""
    check_threshold(threshold)
    ordered, lengths, places = by_length(texts)
    suspects: set[tuple[int, int]] = set()
    for run in similar_runs(lengths.astype(float), 1.25):
        longest = int(lengths[run][-1])
        pieces = Pieces.cut(documents, longest, longest // 3 + 1)
        for left, right, _ in _candidates(ordered[run], lengths[run], pieces, threshold):
            found = contained(ordered[run], pieces.texts, left, right, threshold)
            text, owner, _ = found.renumbered(places[run], pieces.owner)
            suspects.update(zip(text.tolist(), owner.tolist(), strict=True))
    placed = (
        _place(text, texts[text], owner, documents[owner], threshold) for text, owner in sorted(suspects)
    )
    return [found for found in placed if found]


def excerpts_in(texts: Sequence[str], documents: Sequence[str], length: int, threshold: float) -> list[Found]:
    """The best window of `length` characters of each normalised text, in each document that contains one."""
    check_threshold(threshold)
    step, lengths = length // 3 + 1, lengths_of(texts)
    pieces, long_enough = Pieces.cut(documents, length, step), np.flatnonzero(lengths >= length)
    suspects: dict[tuple[int, int], set[str]] = {}
    # Cutting texts into pieces multiplies them, so a large corpus goes a batch at a time.
    for batch in batches(lengths[long_enough], _BATCH_CHARACTERS):
        rows = long_enough[batch].tolist()
        # Letters line up by chance, so only among ideographs does a window stand out in a long part.
        chosen = [texts[row] for row in rows]
        parts = Pieces.cut(chosen, length, np.where(wide_shares(chosen) > 0.8, 3 * length, step))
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


def _candidates(needles: Texts, lengths: Ints, pieces: Pieces, threshold: float) -> Iterator[Pairs]:
    """The pieces are few, so they are the probes, and the needles fill the lanes."""
    first = np.zeros(len(pieces.texts), np.int64)
    shortfall = np.where(pieces.at_end, cut_short(threshold) * lengths.max(), 0.0)
    join = Join(pieces.texts, needles, first, first + len(needles), -shortfall, 2.0 * lengths, threshold)
    return (pairs.swapped() for pairs in common_subsequences(join))


def _windows_in(text: str, document: str, length: int, threshold: float) -> list[str]:
    windows = [text[at : at + length] for at in range(len(text) - length + 1)]
    near = process.extract(
        document, windows, scorer=fuzz.partial_ratio, score_cutoff=cutoff(threshold), limit=None
    )
    return [window for window, _, _ in near]


def _place(text: int, needle: str, owner: int, document: str, threshold: float) -> Found | None:
    """Judge against the whole document, since a piece's cut ends are not real ends."""
    if len(needle) > len(document):
        return None
    place = fuzz.partial_ratio_alignment(needle, document, score_cutoff=cutoff(threshold))
    return Found(text, owner, place.dest_start, place.dest_end, place.score / 100) if place else None
