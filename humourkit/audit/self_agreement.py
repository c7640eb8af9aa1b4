"""Whether copies of one joke carry one label, against the rate that chance would give."""

from collections.abc import Collection
from dataclasses import dataclass
from enum import StrEnum
from typing import Any

import numpy as np
from scipy.sparse import coo_array

from humourkit.audit.classes import Classes
from humourkit.audit.copies import AnyCorpus, Copies, Match
from humourkit.audit.matches import MatchKind
from humourkit.stats import Estimate, binomial_p, chance_agreement, grouped_rate
from humourkit.text import Pairs
from humourkit.text.arrays import Ints

FEWEST_GROUPS = 10
_LINKS_AT_ONCE = 1 << 20


class Verdict(StrEnum):
    NO_LABELS = "no-labels"
    ONE_LABEL = "one-label"
    TOO_FEW = "too-few"
    BY_DESIGN = "by-design"
    FINE_SCALE = "fine-scale"
    BELOW_CHANCE = "below-chance"
    AT_CHANCE = "at-chance"
    ABOVE_CHANCE = "above-chance"
    CONSISTENT = "consistent"


@dataclass(frozen=True)
class SelfAgreement:
    groups: int
    """Sets of rows that these pairs connect."""
    rows: int
    pairs: int
    labelled_pairs: int
    agreeing: int
    chance: float | None
    by_group: Estimate | None
    """The agreement rate with each group counting once, so that one much-copied joke cannot decide it."""
    p_value: float | None
    verdict: Verdict
    gap: float | None
    """For labels that are amounts, the root mean square difference between two copies."""
    chance_gap: float | None
    """The same between two rows drawn at random."""

    @property
    def conflicting(self) -> int:
        return self.labelled_pairs - self.agreeing


class LabelledCopies:
    """The copies within one corpus, together with its labels."""

    def __init__(self, copies: Copies, corpus: AnyCorpus, classes: Classes) -> None:
        self.copies, self.corpus, self.classes = copies, corpus, classes
        self.rows = copies.rows_of(corpus)
        self.counts = copies.counts(self.rows)
        texts = copies.text_of[self.rows]
        self._labelled = np.flatnonzero((classes.codes >= 0) & (texts > 0))
        cells = texts[self._labelled], classes.codes[self._labelled]
        shape = len(copies.texts), max(1, len(classes.names))
        # How many rows have each text and label.
        self._cells = coo_array((np.ones(len(self._labelled), np.int64), cells), shape).tocsr()

    def agreement(self, kinds: Collection[MatchKind]) -> SelfAgreement:
        links, _ = self.copies.links_among(self.counts > 0, kinds)
        group = self.copies.components(links)
        labelled = self._cells.sum(axis=1)
        # For each group: its pairs, those with two labels, and those whose labels are equal.
        totals = np.zeros((3, len(group)))
        if MatchKind.IDENTICAL in kinds:
            alike = (self._cells.power(2).sum(axis=1) - labelled) / 2
            within = (self.counts * (self.counts - 1) / 2, labelled * (labelled - 1) / 2, alike)
            totals += [np.bincount(group, pairs, len(group)) for pairs in within]
        for start in range(0, len(links.left), _LINKS_AT_ONCE):
            a, b = links.left[start : start + _LINKS_AT_ONCE], links.right[start : start + _LINKS_AT_ONCE]
            alike = self._cells[a].multiply(self._cells[b]).sum(axis=1)
            across = (self.counts[a] * self.counts[b], labelled[a] * labelled[b], alike)
            totals += [np.bincount(group[a], pairs, len(group)) for pairs in across]
        pairs, labelled_pairs, agreeing = totals
        chance, estimate = chance_agreement(self.classes.counts()), grouped_rate(agreeing, labelled_pairs)
        by_design = self.corpus.copies_by_design and set(kinds) != {MatchKind.IDENTICAL}
        gap, chance_gap = self._gaps(links, MatchKind.IDENTICAL in kinds, labelled_pairs.sum())
        return SelfAgreement(
            groups=int(np.count_nonzero(pairs)),
            rows=int(self.counts[pairs[group] > 0].sum()),
            pairs=int(pairs.sum()),
            labelled_pairs=int(labelled_pairs.sum()),
            agreeing=int(agreeing.sum()),
            chance=chance,
            by_group=estimate,
            p_value=binomial_p(estimate, chance) if estimate and chance and chance < 1 else None,
            verdict=Verdict.BY_DESIGN
            if by_design
            else _verdict(estimate, chance, self.classes.is_fine_scale),
            gap=gap,
            chance_gap=chance_gap,
        )

    def _gaps(self, links: Pairs, identical: bool, pairs: float) -> tuple[float | None, float | None]:
        if self.classes.values is None or not pairs:
            return None, None
        count, total, squares = (self._cells @ self.classes.values**power for power in range(3))
        a, b = links.left, links.right
        across = squares[a] @ count[b] + count[a] @ squares[b] - 2 * total[a] @ total[b]
        within = count @ squares - total @ total if identical else 0
        spread = self.classes.values[self.classes.codes[self.classes.codes >= 0]].var()
        return float(max(0, across + within) / pairs) ** 0.5, float(2 * spread) ** 0.5

    def confusion(self, kinds: Collection[MatchKind]) -> Ints:
        """How many pairs of copies have each two labels. Symmetric, and a pair counts once in a triangle."""
        links, _ = self.copies.links_among(self.counts > 0, kinds)
        linked = coo_array((np.ones(len(links.left), np.int64), links[:2]), (len(self.counts),) * 2).tocsr()
        across = (self._cells.T @ (linked @ self._cells)).toarray()
        ordered: Ints = (
            across + across.T + (self._cells.T @ self._cells).toarray() - np.diag(self._cells.sum(axis=0))
        )
        return ordered - np.diag(ordered.diagonal() // 2)

    def worst_conflicts(self, kinds: Collection[MatchKind], most: int) -> tuple[Match, ...]:
        """The closest kind of copy first, then the labels furthest apart, then the highest score."""
        texts, codes = self.copies.text_of[self.rows], self.classes.codes
        by_label = self._labelled[np.argsort(codes[self._labelled], kind="stable")]
        lowest, highest = np.full((2, len(self.counts)), -1)
        for chosen, order in ((lowest, by_label), (highest, by_label[::-1])):
            held, first = np.unique(texts[order], return_index=True)
            chosen[held] = order[first]
        links, link_kinds = self.copies.links_among(lowest >= 0, kinds)
        own = np.flatnonzero(codes[lowest] != codes[highest])
        a, b, score = Pairs.joined([Pairs(own, own, np.ones(len(own))), links])
        kind = np.concatenate([np.zeros(len(own), np.int8), link_kinds])
        values: Any = (
            np.arange(len(self.classes.names)) if self.classes.values is None else self.classes.values
        )
        low, high = (np.append(values, 0)[codes[chosen]] for chosen in (lowest, highest))
        gap = np.maximum(high[b] - low[a], high[a] - low[b])
        apart = np.flatnonzero(gap > 0)
        distance = gap[apart] if self.classes.values is not None else np.zeros(len(apart))
        conflicts = []
        for at in apart[np.lexsort((-score[apart], -distance, kind[apart]))[:most]]:
            lower, upper = (a[at], b[at]) if high[b[at]] - low[a[at]] == gap[at] else (b[at], a[at])
            rows = self.corpus.row(int(lowest[lower])), self.corpus.row(int(highest[upper]))
            conflicts.append(Match(*rows, MatchKind(kind[at]), float(score[at])))
        return tuple(conflicts)


def _verdict(estimate: Estimate | None, chance: float | None, fine_scale: bool) -> Verdict:
    if chance is None:
        return Verdict.NO_LABELS
    if chance == 1:
        return Verdict.ONE_LABEL
    if estimate is None or estimate.groups < FEWEST_GROUPS:
        return Verdict.TOO_FEW
    if estimate.high < chance:
        return Verdict.BELOW_CHANCE
    if estimate.rate == 1:
        return Verdict.CONSISTENT
    if fine_scale:
        return Verdict.FINE_SCALE
    return Verdict.ABOVE_CHANCE if estimate.low > chance else Verdict.AT_CHANCE
