"""The four kinds of copy, and the search for each. docs/auditing.md gives the evidence for the numbers."""

import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from enum import IntEnum
from itertools import count
from typing import NamedTuple

import numpy as np
from rapidfuzz import process
from rapidfuzz.distance import Prefix
from scipy.sparse import csr_array

from humourkit.arrays import Floats, Ints, Mask, lengths_of, offsets, text_array
from humourkit.defaults import NEAR_THRESHOLD
from humourkit.errors import InputError
from humourkit.text import Pairs, contained_pairs, is_cjk, similar_between, similar_pairs, similarity
from humourkit.text.templates import CJK, OTHER, Filling, Templates


class MatchKind(IntEnum):
    """A pair has the first kind that fits it, but that a text inside another is a fragment, not retold."""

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
        raise InputError(
            f"Unknown kind of copy {min(unknown)!r}. Use {', '.join(map(str, MatchKind))} or all."
        )
    if names <= {"identical"}:
        return (MatchKind.IDENTICAL,)
    return tuple(kind for kind in MatchKind if kind in CLOSE_KINDS or names & {"all", str(kind)})


def reported_kinds(kinds: Kinds) -> tuple[MatchKind, ...]:
    """Like `match_kinds`, for results that always have a figure for near copies."""
    return match_kinds([*match_kinds(kinds), MatchKind.NEAR])


class Step(NamedTuple):
    """The least score for pairs whose shorter text has at least this many normalised characters."""

    length: int
    threshold: float


@dataclass(frozen=True)
class _Thresholds:
    retold: tuple[Step, ...]
    """Below the last step, the two endings must be alike too."""
    fragment: tuple[Step, ...]


_CJK_THRESHOLDS = _Thresholds(
    retold=(Step(8, 0.7), Step(16, 0.65), Step(30, 0.5)), fragment=(Step(12, 0.9), Step(16, 0.85))
)
_OTHER_THRESHOLDS = _Thresholds(
    retold=(Step(30, 0.7), Step(100, 0.65), Step(200, 0.55)), fragment=(Step(30, 0.95),)
)
ENDING_THRESHOLD = 0.5
# Pairs of distinct texts are held in memory, at some 50 bytes each.
MOST_PAIRS, MORE_PAIRS_A_TEXT = 15_000_000, 20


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
        for script, rules in ((cjk, _CJK_THRESHOLDS), (~cjk, _OTHER_THRESHOLDS)):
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
        self.most = MOST_PAIRS + MORE_PAIRS_A_TEXT * len(texts)

    def similar(self, chosen: Mask, threshold: float, below: float = np.inf) -> Pairs:
        if self.sides is None:
            held = np.flatnonzero(chosen).astype(np.int32)
            return similar_pairs(self.texts[held].tolist(), threshold, below, self.most).renumbered(
                held, held
            )
        left, right = (np.flatnonzero(chosen & side) for side in self.sides)
        pairs = similar_between(
            self.texts[left].tolist(), self.texts[right].tolist(), threshold, below, self.most
        )
        pairs = pairs.renumbered(left, right)
        return pairs.where(pairs.left != pairs.right)

    def retold(self, script: Mask, steps: Sequence[Step]) -> Iterator[Pairs]:
        for step, end in _spans(steps):
            longest = end * (2 - step.threshold) / step.threshold
            pairs = self.similar(
                script & (self.lengths >= step.length) & (self.lengths <= longest), step.threshold, self.near
            )
            pairs = pairs.where(np.minimum(self.lengths[pairs.left], self.lengths[pairs.right]) < end)
            if step is not steps[-1]:
                alike = map(_end_alike, self.texts[pairs.left], self.texts[pairs.right])
                pairs = pairs.where(np.fromiter(alike, bool, len(pairs.left)))
            yield pairs

    def fragments(self, script: Mask, steps: Sequence[Step]) -> Iterator[Pairs]:
        everything = np.ones(len(self.texts), bool)
        for step, end in _spans(steps):
            chosen = script & (self.lengths >= step.length) & (self.lengths < end)
            for inner, outer in (self.sides, self.sides[::-1]) if self.sides else [(everything, everything)]:
                needles, haystacks = np.flatnonzero(chosen & inner), np.flatnonzero(outer)
                pairs = contained_pairs(
                    self.texts[needles].tolist(),
                    self.texts[haystacks].tolist(),
                    step.threshold,
                    self.near,
                    self.most,
                )
                yield pairs.renumbered(needles, haystacks)


def _spans(steps: Sequence[Step]) -> Iterator[tuple[Step, float]]:
    return zip(steps, [*(step.length for step in steps[1:]), np.inf], strict=True)


def _end_alike(a: str, b: str) -> bool:
    """Short jokes on one template differ in their punchlines, and retellings do not."""
    quarter = max(3, min(len(a), len(b)) // 4)
    return similarity(a[-quarter:], b[-quarter:]) >= ENDING_THRESHOLD


# In normalised characters. Two short rows are enough to show a template, if each has its own ending.
_SHORT_CJK, _SHORT, _TINY = 35, 100, 40
# Where a template leaves no more than this, the subject makes the joke as much as the ending does.
_TERSE_CJK, _TERSE = 10, 32
_MANY_VARIED, _PROVERB, _SAME_PROVERB = 10, 32, 0.87
_WORD_CJK, _WORD = 2, 4
# So many insertions and deletions may be a slip of the finger.
_SLIP = 3
_DIGIT, _UNITS = re.compile(r"\d"), re.compile(r"\d+|.", re.DOTALL)
_WORDS = 6
_SUBJECT, _ENDING, _OWN, _LAST_FIFTH, _LAST_WORD, _LATTER_PART = range(_WORDS)


def template_pairs(texts: Sequence[str], pairs: Pairs) -> Mask:
    """Which pairs share a template and differ in the words that make the joke.

    `texts` are the distinct normalised texts of a corpus, and `pairs` are scored by their similarity.
    """
    links, found = np.zeros(len(texts), np.int64), np.zeros(len(pairs.left), bool)
    for _, block in pairs.blocks():
        links += np.bincount(np.concatenate(block[:2]), minlength=len(texts))
    words = _Words(texts, links)
    varied = np.zeros(len(texts), bool)
    for at, block in pairs.blocks():
        found[at] = words.differ(*block)
        varied[block.left[found[at]]] = varied[block.right[found[at]]] = True
    # Where variations on a template are the rule, so are twisted proverbs, and one word makes those.
    if np.count_nonzero(varied) >= max(_MANY_VARIED, np.count_nonzero(links) / 4):
        proverb = ~is_cjk(texts) & (lengths_of(texts) < _PROVERB)
        for at, (left, right, score) in pairs.blocks():
            found[at] |= (proverb[left] | proverb[right]) & (score < _SAME_PROVERB)
    return found


class _Words:
    """The words that may make the joke in each linked text, as sets of short runs of characters."""

    def __init__(self, corpus: Sequence[str], links: Ints) -> None:
        linked = np.flatnonzero(links)
        texts = [corpus[at] for at in linked.tolist()]
        self._place = np.cumsum(links > 0) - 1
        self._texts = text_array(texts)
        self._lengths, self._cjk = lengths_of(texts), is_cjk(texts)
        self._short = self._lengths < np.where(self._cjk, _SHORT_CJK, _SHORT)
        self._tiny = ~self._cjk & (self._lengths < _TINY)
        # A long text with one match has no template, and counting its phrases would be most of the work.
        doubtful = np.flatnonzero(self._short | (links[linked] > 1)).tolist()
        learnt = Templates(corpus).fillings([texts[at] for at in doubtful])
        fillings = [learnt.get(text, Filling([""], False)) for text in texts]
        own = lengths_of(["".join(filling.slots) for filling in fillings])
        self._fixed = np.array([filling.fixed for filling in fillings], bool)
        self._terse = own <= np.where(self._cjk, _TERSE_CJK, _TERSE)
        runs: list[set[str]] = []
        for text, filling, cjk, short in zip(texts, fillings, self._cjk, self._short, strict=True):
            if not (short or filling.slots[0]):
                runs += [set()] * _WORDS
                continue
            size, fifth = (CJK.run, max(3, len(text) // 5)) if cjk else (OTHER.run, max(6, len(text) // 5))
            *earlier, ending = (_runs(slot, size) for slot in filling.slots)
            subject = set[str]().union(*earlier)
            # A mark for the end makes the last letters count for more.
            marked = text + "\n" * (not cjk)
            starts = (len(text) - fifth, len(text) - 4, len(text) // 3)
            ends = (marked[max(0, start) :] if short else "" for start in starts)
            runs += [subject, ending, subject | ending, *(_runs(words, size) for words in ends)]
        number = dict(zip(set().union(*runs), count()))
        columns = np.array([number[run] for held in runs for run in held], np.int32)
        self._sizes = np.array(list(map(len, runs)), np.int64)
        shape = len(runs), len(number)
        self._runs = csr_array((np.ones(len(columns), bool), columns, offsets(self._sizes)), shape)
        self._runs.sort_indices()

    def differ(self, left: Ints, right: Ints, score: Floats) -> Mask:
        a, b = self._place[left], self._place[right]
        differ = np.zeros(len(a), bool)

        def both(texts: Mask) -> Ints:
            return np.flatnonzero(~differ & texts[a] & texts[b])

        def lacking(at: Ints, words: int, within: int, most: float) -> Ints:
            """Those pairs in which neither has more than so much of the other's words."""
            for one, other in ((a, b), (b, a)):
                sought, held = _WORDS * one[at] + words, _WORDS * other[at] + within
                shared = np.diff(self._runs[sought].multiply(self._runs[held]).indptr)
                at = at[(shared <= most * self._sizes[sought]) & (self._sizes[sought] > 0)]
            return at

        differ[lacking(both(self._fixed), _ENDING, _OWN, 0.5)] = True
        differ[lacking(both(self._fixed | self._terse), _SUBJECT, _OWN, 0.4)] = True
        # A shared last word counts for little in rows that have little else in common.
        at = both(self._short)
        differ[lacking(at[score[at] < NEAR_THRESHOLD], _ENDING, _LATTER_PART, 0.45)] = True
        # The rest is for rows that are worded more freely, and end in different words.
        at = lacking(both(self._short), _LAST_WORD, _LATTER_PART, 0.9)
        differ[lacking(at, _ENDING, _LATTER_PART, 0.45)] = True
        edits = np.rint((1 - score[at]) * (self._lengths[a[at]] + self._lengths[b[at]]))
        at = at[~differ[at] & (edits > _SLIP)]
        differ[lacking(at, _LAST_FIFTH, _LATTER_PART, 0.24)] = True
        differ[lacking(at[self._tiny[a[at]] | self._tiny[b[at]]], _LAST_WORD, _LATTER_PART, 0)] = True
        at = np.flatnonzero(~differ)
        differ[at] = self._part_at_the_end(a[at], b[at], score[at])
        return differ

    def _part_at_the_end(self, a: Ints, b: Ints, score: Floats) -> Mask:
        """Whether two texts are word for word the same up to their endings, and those are unlike."""
        opening = process.cpdist(self._texts[a], self._texts[b], scorer=Prefix.similarity, dtype=np.int32)
        lengths = np.array([self._lengths[a], self._lengths[b]])
        tails, shared = lengths - opening, score * lengths.sum(axis=0) / 2 - opening
        worded = tails.min(axis=0) >= np.where(self._cjk[a], _WORD_CJK, _WORD)
        unlike: Mask = worded & (tails.max(axis=0) <= opening) & (shared <= 0.4 * tails.min(axis=0))
        return unlike


def _runs(words: str, size: int) -> set[str]:
    """A number is one unit, since 1234 is no nearer to 1235 than to 9."""
    units = tuple(_UNITS.findall(words)) if _DIGIT.search(words) else words
    if size == 1 or len(units) <= size:
        return set(units) if size == 1 or not units else {"".join(units)}
    return set(map("".join, zip(*(units[step:] for step in range(size)), strict=False)))
