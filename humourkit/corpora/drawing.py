"""The seeded order in which rows are sampled. Every command draws in it, so their samples overlap."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from humourkit.corpora.corpus import Corpus
from humourkit.corpora.kinds import LabelKind
from humourkit.signature import digest


class Place(NamedTuple):
    part: int
    row: int


def drawing_order(parts: Sequence[Corpus[LabelKind]], seed: int) -> list[Place]:
    """The rows that have text. Each is placed by its hash, so a longer corpus keeps the earlier order."""
    seen: Counter[str] = Counter()
    lots = []
    for at, part in enumerate(parts):
        for row, text in enumerate(part.texts):
            if text.strip():
                seen[text] += 1
                lots.append((digest(f"{seed} {seen[text]} {text}"), Place(at, row)))
    return [place for _, place in sorted(lots)]


def drawn_rows(parts: Sequence[Corpus[LabelKind]], limit: int, seed: int) -> list[list[int]]:
    """For each part, the indices of its rows among the first `limit`."""
    drawn = drawing_order(parts, seed)[:limit]
    return [sorted(place.row for place in drawn if place.part == at) for at in range(len(parts))]
