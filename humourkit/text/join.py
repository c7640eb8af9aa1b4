"""The one question behind every search: which pairs of texts share a long enough subsequence?"""

from dataclasses import dataclass, field

import numpy as np

from humourkit.errors import InputError
from humourkit.text.arrays import Floats, Ints, Mask, Texts

# Keeps a pair that lies exactly on a threshold from being lost to rounding.
SLACK = 1e-9


class TooManyPairsError(InputError):
    """A search found more pairs than it was allowed to hold. `text` is one that has very many."""

    def __init__(self, most: float, text: str) -> None:
        super().__init__(
            f"There are over {most:,.0f} pairs of similar texts, such as those like {text[:80]!r}."
        )
        self.most, self.text = most, text


@dataclass
class Allowance:
    """Counts pairs as they are found, so that a search can stop before they fill the memory."""

    most: float = np.inf
    found: int = 0

    def spend(self, texts: Texts, found: Ints) -> None:
        """`found` has, for each new pair, one side's place in `texts`."""
        self.found += len(found)
        if len(found) and self.found > self.most:
            raise TooManyPairsError(self.most, texts[np.bincount(found).argmax()])


@dataclass(frozen=True)
class Join:
    """Probe i meets `targets[first[i]:last[i]]`, and neither bound ever falls as i grows.

    A pair is wanted if it aligns to a similarity of `threshold` over a combined length of at least
    `probe_span[i] + target_span[j]`. Its common subsequence is then at least half of that times the
    threshold, and the rest of the two aligned stretches is insertions and deletions.
    """

    probes: Texts
    targets: Texts
    first: Ints
    last: Ints
    probe_span: Floats
    target_span: Floats
    threshold: float
    allowance: Allowance = field(default_factory=Allowance)

    @property
    def rate(self) -> float:
        """The share of its combined span that a wanted pair's common subsequence must reach."""
        return self.threshold / 2 - SLACK

    def grams_needed(self, size: int, span: Floats) -> Floats:
        """How many grams of this size a wanted pair shares at least, counted with repeats.

        Every character of the common subsequence starts a shared gram, except the `size - 1` before
        each insertion or deletion and before the end.
        """
        breaks = (1 - self.threshold + SLACK) * span + 1
        needed: Floats = np.ceil(self.rate * span - (size - 1) * breaks)
        return needed

    def needed(self, probes: Ints, targets: Ints) -> Floats:
        """The shortest common subsequence that makes each pair wanted."""
        return self.rate * (self.probe_span[probes] + self.target_span[targets])

    def in_reach(self, probes: Ints, targets: Ints) -> Mask:
        return (targets >= self.first[probes]) & (targets < self.last[probes])
