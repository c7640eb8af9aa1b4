"""One search over every part, from which each audit takes what it needs.

Identical rows collapse to one text first, so a thousand copies cost no more than one.
"""

from bisect import bisect_right
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from humourkit.audit.matches import ALL_KINDS, MatchKind, find_links
from humourkit.corpora import Corpus, LabelKind, Row, Selection, Table, Unspecified, fingerprint_of
from humourkit.defaults import NEAR_THRESHOLD
from humourkit.signature import sign
from humourkit.text import Pairs, check_threshold, normaliser_name
from humourkit.text.arrays import Ints, Mask, offsets

AnyCorpus = Corpus[LabelKind]
NO_MATCH = len(MatchKind)


@dataclass(frozen=True)
class Match:
    a: Row
    b: Row
    kind: MatchKind
    score: float
    """The similarity, or for a fragment, the containment."""


@dataclass(frozen=True)
class Closest:
    """For each row, its closest copy: a text, a kind and a score. The kind is NO_MATCH if there is none."""

    text: Ints
    kind: Ints
    score: Any


class Copies:
    def __init__(
        self,
        parts: Sequence[AnyCorpus],
        threshold: float,
        kinds: Sequence[MatchKind],
        between: tuple[Sequence[AnyCorpus], Sequence[AnyCorpus]] | None = None,
    ) -> None:
        check_threshold(threshold)
        self.parts, self.threshold, self.kinds = tuple(parts), threshold, tuple(kinds)
        self._starts = offsets(np.array([len(part) for part in parts])).tolist()
        # Text 0 is the empty one, which is never a copy of anything.
        numbers = {"": 0}
        self.text_of: Ints = np.array(
            [numbers.setdefault(text, len(numbers)) for part in parts for text in part.normalised], np.int64
        )
        self.texts = list(numbers)
        sides = between and (
            self.counts(self.rows_of(between[0])) > 0,
            self.counts(self.rows_of(between[1])) > 0,
        )
        self.links, self.link_kinds = find_links(self.texts, threshold, kinds, sides)

    @property
    def files(self) -> tuple[Path, ...]:
        return Selection(self.parts).files

    def signature(self, **more: object) -> str:
        return sign(
            corpus=fingerprint_of(self.parts),
            normaliser=normaliser_name(),
            threshold=self.threshold,
            kinds="+".join(map(str, self.kinds)),
            **more,
        )

    def rows_of(self, corpora: AnyCorpus | Sequence[AnyCorpus]) -> Ints:
        """The numbers that this index gives to the rows of some parts, or of a corpus pooled from them."""
        given = [corpora] if isinstance(corpora, Corpus) else corpora
        parts = [part for c in given for part in ([c] if c in self.parts else c.splits)]
        places = (self.parts.index(part) for part in parts)
        return np.concatenate(
            [np.arange(0), *(np.arange(self._starts[at], self._starts[at + 1]) for at in places)]
        )

    def part_of(self, number: int) -> int:
        return bisect_right(self._starts, number) - 1

    def row(self, number: int) -> Row:
        at = self.part_of(number)
        return self.parts[at].row(int(number) - self._starts[at])

    def counts(self, rows: Ints) -> Ints:
        """How many of these rows have each text."""
        counts = np.bincount(self.text_of[rows], minlength=len(self.texts))
        counts[0] = 0
        return counts

    def links_among(self, present: Mask, kinds: Collection[MatchKind]) -> tuple[Pairs, Ints]:
        chosen = np.isin(self.link_kinds, list(kinds)) & present[self.links.left] & present[self.links.right]
        return (
            (self.links, self.link_kinds)
            if chosen.all()
            else (self.links.where(chosen), self.link_kinds[chosen])
        )

    def components(self, links: Pairs) -> Ints:
        """For each text, a number that it shares with every text it is linked to, however indirectly."""
        graph = coo_array((np.ones(len(links.left), bool), (links.left, links.right)), (len(self.texts),) * 2)
        numbers: Ints = connected_components(graph, directed=False)[1]
        return numbers

    @cached_property
    def family_of(self) -> Ints:
        """For each row, its joke family. An empty row is a family of its own."""
        families = self.components(self.links)[self.text_of].astype(np.int64)
        return np.where(self.text_of == 0, len(self.texts) + np.arange(len(families)), families)

    def closest(self, rows: Ints, among: Ints) -> Closest:
        present = self.counts(among) > 0
        text, kind = np.arange(len(present)), np.where(present, MatchKind.IDENTICAL, NO_MATCH)
        score = present.astype(float)
        left, right, _ = self.links
        forward = np.flatnonzero(present[right] & ~present[left])
        backward = np.flatnonzero(present[left] & ~present[right])
        link, own = np.concatenate([forward, backward]), np.concatenate([left[forward], right[backward]])
        order = np.lexsort((-self.links.score[link], self.link_kinds[link]))
        own, first = np.unique(own[order], return_index=True)
        link = link[order][first]
        text[own], kind[own], score[own] = (
            left[link] + right[link] - own,
            self.link_kinds[link],
            self.links.score[link],
        )
        wanted = self.text_of[rows]
        return Closest(text[wanted], kind[wanted], score[wanted])

    def rows_by_text(self) -> list[list[int]]:
        grouped: list[list[int]] = [[] for _ in self.texts]
        for row, text in enumerate(self.text_of.tolist()):
            if text:
                grouped[text].append(row)
        return grouped

    def matches(self) -> Iterator[Match]:
        """Every pair of rows, one at a time: 5,000 identical rows make 12 million."""
        everything = self.rows_by_text()
        for numbers in everything:
            rows = [self.row(number) for number in numbers] if len(numbers) > 1 else []
            yield from (
                Match(a, b, MatchKind.IDENTICAL, 1.0) for at, a in enumerate(rows) for b in rows[at + 1 :]
            )
        for left, right, score, kind in zip(*self.links, self.link_kinds, strict=True):
            for a in everything[left]:
                for b in everything[right]:
                    yield Match(self.row(min(a, b)), self.row(max(a, b)), MatchKind(kind), float(score))


def corpus_of(texts: Sequence[str]) -> AnyCorpus:
    blank = ("",) * len(texts)
    return Corpus("texts", Unspecified(), tuple(texts), blank, blank, Table({}), "texts")


def families_of(texts: Sequence[str]) -> Ints:
    """For each text, a number that it shares with its copies of every kind, as in `audit split`."""
    return Copies([corpus_of(texts)], NEAR_THRESHOLD, ALL_KINDS).family_of
