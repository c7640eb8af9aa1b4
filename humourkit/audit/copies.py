"""One search over every part, from which each audit takes what it needs.

Identical rows collapse to one text first, so a thousand copies cost no more than one.
"""

from bisect import bisect_right
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from humourkit.arrays import Ints, Mask, offsets
from humourkit.audit.matches import ALL_KINDS, MatchKind, find_links
from humourkit.corpora import Corpus, LabelKind, Row, Selection, Table, Unspecified, fingerprint_of
from humourkit.defaults import NEAR_THRESHOLD
from humourkit.errors import InputError
from humourkit.signature import digest, sign
from humourkit.text import Pairs, TooManyPairsError, check_threshold, normaliser_name, template_pairs

AnyCorpus = Corpus[LabelKind]
NO_MATCH = len(MatchKind)


@dataclass(frozen=True)
class Match:
    a: Row
    b: Row
    kind: MatchKind
    score: float
    """The similarity, or for a fragment, the containment."""
    template: bool = False
    """Whether the two are different jokes on one template, and so no repeat."""


@dataclass(frozen=True)
class Closest:
    """For each row, its closest copy: a text, a kind and a score. The kind is NO_MATCH if there is none."""

    text: Ints
    kind: Ints
    score: Any
    on_template: Mask
    repeated: Mask
    """Whether any of its matches is the same joke."""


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
        self._sides = between and [[self.parts.index(part) for part in side] for side in between]
        try:
            self.links, self.link_kinds = find_links(self.texts, threshold, kinds, sides)
        except TooManyPairsError as error:
            row = self.row(int(np.argmax(self.text_of == numbers[error.text])))
            raise InputError(
                f"These rows make over {error.most:,.0f} pairs of similar texts, the limit. Thousands "
                f"resemble {row.name}: {row.text[:80]!r}. Remove such rows, or raise --threshold; "
                "--threshold 1 --kinds identical seeks identical rows alone."
            ) from None

    @cached_property
    def on_template(self) -> Mask:
        """For each link, whether it joins two jokes on one template rather than two tellings of one."""
        found: Mask = template_pairs(self.texts, self.links) & (self.link_kinds != MatchKind.FRAGMENT)
        designed = self.counts(self.rows_of([part for part in self.parts if part.copies_by_design])) > 0
        return found | self.chosen_among(designed, ALL_KINDS) if designed.any() else found

    @property
    def files(self) -> tuple[Path, ...]:
        return Selection(self.parts).files

    def signature(self, **more: object) -> str:
        tasks = {part.label_scale: None for part in self.parts}
        # What a result rests on besides texts and labels. Names are left out, since they are paths.
        layout = [
            (list(tasks).index(part.label_scale), part.kind.name, part.split, part.copies_by_design)
            for part in self.parts
        ]
        rows = [
            (digest("\x1f".join(part.ids)), part.judges, list(map(len, part.splits))) for part in self.parts
        ]
        return sign(
            corpus=fingerprint_of(self.parts),
            layout=digest(repr((layout, rows, self._sides)))[:8],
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

    def repeats_among(self, present: Mask, kinds: Collection[MatchKind]) -> tuple[Pairs, Ints]:
        """The links of these kinds between present texts that are one joke, and their kinds."""
        chosen = self.chosen_among(present, kinds) & ~self.on_template
        return (
            (self.links, self.link_kinds)
            if chosen.all()
            else (self.links.where(chosen), self.link_kinds[chosen])
        )

    def chosen_among(self, present: Mask, kinds: Collection[MatchKind]) -> Mask:
        wanted = np.array([kind in kinds for kind in MatchKind])
        return np.concatenate(
            [
                np.zeros(0, bool),
                *(
                    wanted[self.link_kinds[at]] & present[a] & present[b]
                    for at, (a, b, _) in self.links.blocks()
                ),
            ]
        )

    def components(self, links: Pairs, chosen: Mask | None = None) -> Ints:
        """For each text, a number that it shares with every text it is linked to, however indirectly."""
        numbers: Ints = np.arange(len(self.texts), dtype=np.int32)
        for at, (left, right, _) in links.blocks():
            a, b = numbers[left], numbers[right]
            new = a != b if chosen is None else (a != b) & chosen[at]
            graph = coo_array((new[new], (a[new], b[new])), (len(self.texts),) * 2)
            numbers = connected_components(graph, directed=False)[1][numbers]
        return numbers

    @cached_property
    def family_of(self) -> Ints:
        """For each row, its joke family. An empty row is a family of its own."""
        families = self.components(self.links)[self.text_of].astype(np.int64)
        return np.where(self.text_of == 0, len(self.texts) + np.arange(len(families)), families)

    def closest(self, rows: Ints, among: Ints, *, repeats_only: bool = False) -> Closest:
        present = self.counts(among) > 0
        text, kind = np.arange(len(present)), np.where(present, MatchKind.IDENTICAL, NO_MATCH)
        score, repeated, on_template = present.astype(float), present.copy(), np.zeros(len(present), bool)
        # The closest is of the first kind, and then of the highest score.
        best = np.where(present, np.inf, -np.inf)
        for at, (left, right, scores) in self.links.blocks():
            kinds, template = self.link_kinds[at], self.on_template[at]
            for own, other in ((left, right), (right, left)):
                link = np.flatnonzero(present[other] & ~(template & repeats_only))
                repeated[own[link[~template[link]]]] = True
                rank = scores[link] - 2 * kinds[link]
                better = rank > best[own[link]]
                link, rank = link[better], rank[better]
                np.maximum.at(best, own[link], rank)
                link = link[rank == best[own[link]]][::-1]
                text[own[link]], kind[own[link]] = other[link], kinds[link]
                score[own[link]], on_template[own[link]] = scores[link], template[link]
        wanted = self.text_of[rows]
        return Closest(text[wanted], kind[wanted], score[wanted], on_template[wanted], repeated[wanted])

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
        for left, right, score, kind, template in zip(
            *self.links, self.link_kinds, self.on_template, strict=True
        ):
            for a, b in map(sorted, product(everything[left], everything[right])):
                yield Match(self.row(a), self.row(b), MatchKind(kind), float(score), bool(template))


def corpus_of(texts: Sequence[str]) -> AnyCorpus:
    blank = ("",) * len(texts)
    return Corpus("texts", Unspecified(), tuple(texts), blank, blank, Table({}), "texts")


def families_of(texts: Sequence[str]) -> Ints:
    """For each text, a number that it shares with its copies of every kind, as in `audit split`."""
    return Copies([corpus_of(texts)], NEAR_THRESHOLD, ALL_KINDS).family_of
