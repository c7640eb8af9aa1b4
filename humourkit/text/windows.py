"""What the searches for a text inside another share.

Containment is rapidfuzz's `partial_ratio`: the best similarity between the shorter text and a window
of the longer. Either end of the longer text may cut a window short.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from rapidfuzz import fuzz, process

from humourkit.text.arrays import Ints, Mask, Texts, cores, lengths_of, spans, text_array
from humourkit.text.join import SLACK
from humourkit.text.pairs import Pairs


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
