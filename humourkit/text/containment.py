"""Rows that lie inside longer rows."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from rapidfuzz import fuzz, process
from rapidfuzz.distance import Indel

from humourkit.arrays import Ints, Mask, Texts, cores, lengths_of, similar_runs, spans, text_array
from humourkit.text._search.join import SLACK, Allowance, Join, Pairs
from humourkit.text._search.subsequences import common_subsequences
from humourkit.text.similarity import by_length, check_threshold


# What the searches for a text inside another share.
# Containment is rapidfuzz's `partial_ratio`: the best similarity between the shorter text and a window
# of the longer. Either end of the longer text may cut a window short.
@dataclass(frozen=True)
class Pieces:
    """Overlapping pieces of some texts, such that every window lies whole in one of them.

    A long text shares many grams with anything, but few of them within one piece.
    """

    texts: Texts
    owner: Ints
    at_end: Mask

    @staticmethod
    def cut(texts: Sequence[str], window: int, step: Ints | int) -> "Pieces":
        counts = (np.maximum(lengths_of(texts) - window, 0) // step + 1).astype(np.int64)
        owner = np.repeat(np.arange(len(texts)), counts)
        number = spans(np.zeros_like(counts), counts)
        steps = np.broadcast_to(step, len(texts))[owner]
        starts, stops = number * steps, (number + 1) * steps + window - 1
        cuts = zip(owner.tolist(), starts.tolist(), stops.tolist(), strict=True)
        pieces = text_array([texts[which][start:stop] for which, start, stop in cuts])
        return Pieces(pieces, owner, (number == 0) | (number == counts[owner] - 1))


def cut_short(threshold: float) -> float:
    """The largest share by which a window at the end of a text can fall short and still match."""
    return 1 - threshold / (2 - threshold)


def cutoff(threshold: float) -> float:
    return 100 * (threshold - SLACK)


def contained(needles: Texts, haystacks: Texts, left: Ints, right: Ints, threshold: float) -> Pairs:
    """Those of some pairs whose containment reaches the threshold."""
    score = process.cpdist(
        needles[left],
        haystacks[right],
        scorer=fuzz.partial_ratio,
        score_cutoff=cutoff(threshold),
        dtype=np.float64,
        workers=cores() if len(left) > 256 else 1,
    ).reshape(-1)
    return Pairs(left, right, score / 100).where(score > 0)


def contained_pairs(
    needles: Sequence[str],
    haystacks: Sequence[str],
    threshold: float,
    below: float = np.inf,
    most: float = np.inf,
) -> Pairs:
    """Every normalised needle that is contained in a longer haystack.

    Pairs whose plain similarity reaches `below` are left out, which spares their costly containment.
    With more than `most` pairs it raises TooManyPairsError.
    """
    check_threshold(threshold)
    probes, lengths, probe_places = by_length(needles)
    targets, target_lengths, target_places = by_length(haystacks)
    suspects, allowance = [np.empty(0, np.int64)], Allowance(most)
    for run in similar_runs(lengths.astype(float), 2.5):
        longest = int(lengths[run][-1])
        shortest = int(np.searchsorted(target_lengths, lengths[run][0], "right"))
        pieces = Pieces.cut(targets[shortest:].tolist(), longest, longest)
        owner = pieces.owner + shortest
        first = np.searchsorted(target_lengths[owner], lengths[run], "right")
        last, span = np.full_like(first, len(owner)), (2 - cut_short(threshold)) * lengths[run]
        join = Join(probes[run], pieces.texts, first, last, span, np.zeros(len(owner)), threshold)
        for _, found in (block for pairs in common_subsequences(join) for block in pairs.blocks()):
            if below <= 1:
                found = found.where(_unlike(join.probes[found.left], targets[owner[found.right]], below))
            left, right, _ = contained(join.probes, join.targets, found.left, found.right, threshold)
            allowance.spend(join.probes, left)
            suspects.append((left.astype(np.int64) + run.start) * len(targets) + owner[right])
    # A piece's cut ends are not real ends, so the whole haystack has the last word.
    left, right = np.divmod(np.unique(np.concatenate(suspects)), max(1, len(targets)))
    return (
        contained(probes, targets, left, right, threshold).renumbered(probe_places, target_places).ordered()
    )


def _unlike(left: Texts, right: Texts, below: float) -> Mask:
    scores = process.cpdist(
        left,
        right,
        scorer=Indel.normalized_similarity,
        score_cutoff=max(0, below - 0.001),
        dtype=np.float64,
        workers=cores() if len(left) > 256 else 1,
    )
    return scores.reshape(-1) < below - SLACK
