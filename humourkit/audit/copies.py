"""One search over every part, from which each audit takes what it needs.

Identical rows collapse to one text first, so a thousand copies cost no more than one.
"""

from bisect import bisect_right
from collections.abc import Collection, Iterator, Sequence
from functools import cached_property
from itertools import combinations, product
from pathlib import Path

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from humourkit.arrays import Floats, Ints, Mask, offsets
from humourkit.audit.matches import ALL_KINDS, MatchKind, find_links
from humourkit.corpora import Corpus, LabelKind, Row, Selection, Table, Unspecified, fingerprint_of
from humourkit.defaults import NEAR_THRESHOLD
from humourkit.errors import InputError
from humourkit.results import result
from humourkit.signature import digest, sign
from humourkit.text import Pairs, TooManyPairsError, check_threshold, normaliser_name, template_pairs

AnyCorpus = Corpus[LabelKind]
NO_MATCH = len(MatchKind)


@result
class Match:
    """Two rows that are copies of each other, and of what kind."""

    a: Row
    b: Row
    kind: MatchKind
    score: float
    """The similarity, or for a fragment, the containment."""
    template: bool = False
    """Whether the two are different jokes on one template, and so no repeat."""


@result
class Closest:
    """For each row, its closest copy: a text, a kind and a score. The kind is NO_MATCH if there is none."""

    text: Ints
    kind: Ints
    score: Floats
    on_template: Mask
    repeated: Mask
    """Whether any of its matches is the same joke."""


class Copies:
    """The rows of some parts, numbered end to end, and the links between their distinct texts.

    `text_of` has each row's place in `texts`, and `link_kinds` the kind of each of `links`. With `between`,
    only the links from its first set of parts to its second are sought.
    """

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
        sides = between and (self._texts_in(between[0]), self._texts_in(between[1]))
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
        designed = self._texts_in([part for part in self.parts if part.copies_by_design])
        return found | self.chosen_among(designed, ALL_KINDS) if designed.any() else found

    @property
    def files(self) -> tuple[Path, ...]:
        """The files that the parts were read from."""
        return Selection(self.parts).files

    def signature(self, **more: object) -> str:
        """Return the signature of a result that rests on this search and on `more` settings."""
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
        ranges = (np.arange(self._starts[at], self._starts[at + 1]) for at in map(self.parts.index, parts))
        return np.concatenate([np.arange(0), *ranges])

    def part_of(self, number: int) -> int:
        """Return the place in `parts` of the part that has the row of this number."""
        return bisect_right(self._starts, number) - 1

    def row(self, number: int) -> Row:
        """Return the row of this number."""
        at = self.part_of(number)
        return self.parts[at].row(int(number) - self._starts[at])

    def counts(self, rows: Ints) -> Ints:
        """How many of these rows have each text."""
        counts = np.bincount(self.text_of[rows], minlength=len(self.texts))
        counts[0] = 0
        return counts

    def _texts_in(self, parts: Sequence[AnyCorpus]) -> Mask:
        return self.counts(self.rows_of(parts)) > 0

    def repeats_among(self, present: Mask, kinds: Collection[MatchKind]) -> tuple[Pairs, Ints]:
        """The links of these kinds between present texts that are one joke, and their kinds."""
        chosen = self.chosen_among(present, kinds) & ~self.on_template
        if chosen.all():
            return self.links, self.link_kinds
        return self.links.where(chosen), self.link_kinds[chosen]

    def chosen_among(self, present: Mask, kinds: Collection[MatchKind]) -> Mask:
        """Say for each link whether it is of these kinds and joins two texts that are `present`."""
        wanted, chosen = np.array([kind in kinds for kind in MatchKind]), np.empty(len(self.link_kinds), bool)
        for at, (a, b, _) in self.links.blocks():
            chosen[at] = wanted[self.link_kinds[at]] & present[a] & present[b]
        return chosen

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
        """Find the closest copy of each of `rows` in `among`. `repeats_only` leaves out template pairs."""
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
        """Return the numbers of the rows that have each text."""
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
            yield from (Match(a, b, MatchKind.IDENTICAL, 1.0) for a, b in combinations(rows, 2))
        links = zip(*self.links, self.link_kinds, self.on_template, strict=True)
        for left, right, score, kind, template in links:
            for a, b in map(sorted, product(everything[left], everything[right])):
                yield Match(self.row(a), self.row(b), MatchKind(kind), float(score), bool(template))


def corpus_of(texts: Sequence[str]) -> AnyCorpus:
    """Return plain texts as a corpus with no labels."""
    blank = ("",) * len(texts)
    return Corpus("texts", Unspecified(), tuple(texts), blank, blank, Table({}), "texts")


def families_of(texts: Sequence[str]) -> Ints:
    """Return for each text a number that it shares with its copies of every kind, as in `audit split`.

    >>> families_of(["Why so serious?", "A horse walks into a bar.", "WHY SO SERIOUS!"]).tolist()
    [1, 2, 1]
    """
    return Copies([corpus_of(texts)], NEAR_THRESHOLD, ALL_KINDS).family_of
