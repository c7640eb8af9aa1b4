"""The four kinds of copy, and the search for each. docs/auditing.md gives the evidence for the numbers."""

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from enum import IntEnum
from typing import NamedTuple

import numpy as np

from humourkit.arrays import Ints, Mask, lengths_of, text_array
from humourkit.errors import InputError
from humourkit.text import Pairs, contained_pairs, is_cjk, similar_between, similar_pairs, similarity


class MatchKind(IntEnum):
    """How two rows are copies: equal once normalised, similar, reworded, or one inside the other.

    A pair has the first kind that fits it, except that a text inside another is a fragment, not retold.
    """

    IDENTICAL = 0
    NEAR = 1
    RETOLD = 2
    FRAGMENT = 3

    def __str__(self) -> str:
        return self.name.lower()


CLOSE_KINDS = (MatchKind.IDENTICAL, MatchKind.NEAR)
ALL_KINDS = tuple(MatchKind)
Kinds = str | Iterable[MatchKind | str]


def match_kinds(kinds: Kinds) -> tuple[MatchKind, ...]:
    """Read names such as `near,retold` or `all`. Each kind beyond the first two brings those two along."""
    names = {str(kind).strip().lower() for kind in (kinds.split(",") if isinstance(kinds, str) else kinds)}
    if unknown := names - {"all", *map(str, MatchKind)}:
        known = ", ".join(map(str, MatchKind))
        raise InputError(f"Unknown kind of copy {min(unknown)!r}. Use {known} or all.")
    if names <= {"identical"}:
        return (MatchKind.IDENTICAL,)
    return tuple(kind for kind in MatchKind if kind in CLOSE_KINDS or names & {"all", str(kind)})


def reported_kinds(kinds: Kinds) -> tuple[MatchKind, ...]:
    """Like `match_kinds`, for results that always have a figure for near copies."""
    return match_kinds([*match_kinds(kinds), MatchKind.NEAR])


class _Step(NamedTuple):
    """The least score for pairs whose shorter text has at least this many normalised characters."""

    length: int
    threshold: float


class _Thresholds(NamedTuple):
    retold: tuple[_Step, ...]
    """Below the last step, the two endings must be alike too."""
    fragment: tuple[_Step, ...]


CJK_THRESHOLDS = _Thresholds(
    retold=(_Step(8, 0.7), _Step(16, 0.65), _Step(30, 0.5)), fragment=(_Step(12, 0.9), _Step(16, 0.85))
)
OTHER_THRESHOLDS = _Thresholds(
    retold=(_Step(30, 0.7), _Step(100, 0.65), _Step(200, 0.55)), fragment=(_Step(30, 0.95),)
)
_ENDING_THRESHOLD = 0.5
# Pairs of distinct texts are held in memory, at some 50 bytes each.
_MOST_PAIRS, _MORE_PAIRS_A_TEXT = 15_000_000, 20


def find_links(
    texts: Sequence[str],
    threshold: float,
    kinds: Collection[MatchKind],
    sides: tuple[Mask, Mask] | None = None,
) -> tuple[Pairs, Ints]:
    """Pairs of distinct normalised texts, and their kinds. A fragment is on the left of what holds it.

    With `sides`, only pairs from one to the other.
    """
    search = _Search(texts, sides, threshold)
    near = search.similar(np.full(len(texts), MatchKind.NEAR in kinds), threshold)
    if sides is not None:
        near = near.where(_firsts(near))
    fragments: list[Pairs] = []
    retold: list[Pairs] = []
    if set(kinds) - set(CLOSE_KINDS):
        cjk = is_cjk(texts)
        for script, rules in ((cjk, CJK_THRESHOLDS), (~cjk, OTHER_THRESHOLDS)):
            fragments += search.fragments(script, rules.fragment) if MatchKind.FRAGMENT in kinds else []
            retold += search.retold(script, rules.retold) if MatchKind.RETOLD in kinds else []
    loose = Pairs.joined(fragments + retold)
    chosen = _firsts(loose)
    is_fragment = chosen < sum(len(pairs.left) for pairs in fragments)
    loose_kinds = np.where(is_fragment, MatchKind.FRAGMENT, MatchKind.RETOLD).astype(np.int8)
    link_kinds = np.concatenate([np.full(len(near.left), MatchKind.NEAR, np.int8), loose_kinds])
    return Pairs.joined([near, loose.where(chosen)]) if len(chosen) else near, link_kinds


def _firsts(pairs: Pairs) -> Ints:
    """Where each pair is first listed, whichever way round."""
    low, high = np.minimum(pairs.left, pairs.right), np.maximum(pairs.left, pairs.right)
    return np.unique(low.astype(np.int64) << 32 | high, return_index=True)[1]


class _Search:
    def __init__(self, texts: Sequence[str], sides: tuple[Mask, Mask] | None, near: float) -> None:
        # The looser searches leave out near pairs, of which one template can make millions.
        self.near = near
        self.texts, self.lengths, self.sides = text_array(texts), lengths_of(texts), sides
        self.most = _MOST_PAIRS + _MORE_PAIRS_A_TEXT * len(texts)

    def similar(self, chosen: Mask, threshold: float, below: float = np.inf) -> Pairs:
        if self.sides is None:
            held = np.flatnonzero(chosen).astype(np.int32)
            pairs = similar_pairs(self.texts[held].tolist(), threshold, below, self.most)
            return pairs.renumbered(held, held)
        pairs = self._across(
            similar_between, chosen & self.sides[0], chosen & self.sides[1], threshold, below
        )
        return pairs.where(pairs.left != pairs.right)

    def retold(self, script: Mask, steps: Sequence[_Step]) -> Iterator[Pairs]:
        for step, end in _spans(steps):
            longest = end * (2 - step.threshold) / step.threshold
            chosen = script & (self.lengths >= step.length) & (self.lengths <= longest)
            pairs = self.similar(chosen, step.threshold, self.near)
            pairs = pairs.where(np.minimum(self.lengths[pairs.left], self.lengths[pairs.right]) < end)
            if step is not steps[-1]:
                alike = map(_end_alike, self.texts[pairs.left], self.texts[pairs.right])
                pairs = pairs.where(np.fromiter(alike, bool, len(pairs.left)))
            yield pairs

    def fragments(self, script: Mask, steps: Sequence[_Step]) -> Iterator[Pairs]:
        everything = np.ones(len(self.texts), bool)
        for step, end in _spans(steps):
            chosen = script & (self.lengths >= step.length) & (self.lengths < end)
            for inner, outer in (self.sides, self.sides[::-1]) if self.sides else [(everything, everything)]:
                yield self._across(contained_pairs, chosen & inner, outer, step.threshold, self.near)

    def _across(self, search: Callable[..., Pairs], left: Mask, right: Mask, *bounds: float) -> Pairs:
        pairs = search(self.texts[left].tolist(), self.texts[right].tolist(), *bounds, self.most)
        return pairs.renumbered(np.flatnonzero(left), np.flatnonzero(right))


def _spans(steps: Sequence[_Step]) -> Iterator[tuple[_Step, float]]:
    return zip(steps, [*(step.length for step in steps[1:]), np.inf], strict=True)


def _end_alike(a: str, b: str) -> bool:
    """Short jokes on one template differ in their punchlines, and retellings do not."""
    quarter = max(3, min(len(a), len(b)) // 4)
    return similarity(a[-quarter:], b[-quarter:]) >= _ENDING_THRESHOLD
