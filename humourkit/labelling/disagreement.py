"""How far several answers to one row differ."""

from collections.abc import Sequence
from itertools import combinations
from math import fsum

from humourkit.labelling.answers import Answer


def disagreement(answers: Sequence[Answer]) -> float:
    """From 0 to 1, over pairs of answers: half for the primary mechanism, half for the labels not shared."""
    distances = []
    for a, b in combinations(answers, 2):
        ours, theirs = set(a.labels), set(b.labels)
        distances.append(((a.primary != b.primary) + len(ours ^ theirs) / max(1, len(ours | theirs))) / 2)
    return fsum(distances) / len(distances) if distances else 0.0
