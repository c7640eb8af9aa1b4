"""Rows that lie inside longer rows."""

from collections.abc import Sequence

import numpy as np
from rapidfuzz import process
from rapidfuzz.distance import Indel

from humourkit.text.arrays import Mask, Texts, cores, similar_runs
from humourkit.text.join import SLACK, Allowance, Join
from humourkit.text.pairs import Pairs
from humourkit.text.similar import by_length, check_threshold
from humourkit.text.subsequence import common_subsequences
from humourkit.text.windows import Pieces, contained, cut_short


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
