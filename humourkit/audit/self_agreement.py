"""Whether copies of one joke carry one label, against the rate that chance would give."""

from collections.abc import Collection
from dataclasses import dataclass
from enum import StrEnum

import numpy as np
from scipy.sparse import coo_array

from humourkit.arrays import Floats, Ints, Mask
from humourkit.audit.copies import AnyCorpus, Copies, Match
from humourkit.audit.labels import Classes
from humourkit.audit.matches import MatchKind
from humourkit.stats import Estimate, binomial_p, chance_agreement, grouped_rate
from humourkit.text import Pairs

FEWEST_GROUPS = 10
"""For a verdict. The rate and its exact interval are given for any number."""


class Verdict(StrEnum):
    """What the agreement between copies says of the labels. docs/auditing.md explains each verdict."""

    NO_LABELS = "no-labels"
    ONE_LABEL = "one-label"
    TOO_FEW = "too-few"
    BY_DESIGN = "by-design"
    FINE_SCALE = "fine-scale"
    BELOW_CHANCE = "below-chance"
    AT_CHANCE = "at-chance"
    ABOVE_CHANCE = "above-chance"
    CONSISTENT = "consistent"


# Not a `result`, because a study's signature digests its whole repr.
@dataclass(frozen=True)
class SelfAgreement:
    """How many pairs of rows are copies of some kinds, and how often a pair has one label."""

    groups: int
    """Sets of rows that these pairs connect."""
    rows: int
    pairs: int
    labelled_pairs: int
    agreeing: int
    """The pairs whose two labels are equal."""
    chance: float | None
    """How often two rows drawn at random have equal labels."""
    template_pairs: int
    """Those of `pairs` that are different jokes on one template. The figures below leave them out."""
    labelled_repeats: int
    conflicting: int
    chance_among_copies: float | None
    """Chance at the labels of the rows that have copies, which may be unlike the rest."""
    by_group: Estimate | None
    """The agreement rate with each group counting once, so that one much-copied joke cannot decide it."""
    p_value: float | None
    verdict: Verdict
    gap: float | None
    """For labels that are amounts, the root mean square difference between two copies."""
    chance_gap: float | None
    """The same between two rows drawn at random."""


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
        """Count the pairs of these kinds, and judge how well their labels agree."""
        copies, identical = self.copies, MatchKind.IDENTICAL in kinds
        chosen = copies.chosen_among(self.counts > 0, kinds)
        same_joke = chosen & ~copies.on_template
        similar, group = (copies.components(copies.links, links) for links in (chosen, same_joke))
        repeats, on_template = self._pairs(same_joke, identical), self._pairs(chosen & ~same_joke, False)
        pairs, labelled_pairs, agreeing = repeats + on_template
        pairs = np.bincount(similar, pairs, len(similar))
        _, compared, equal = (np.bincount(group, each, len(group)) for each in repeats)
        chance, estimate = chance_agreement(self.classes.counts()), grouped_rate(equal, compared)
        among_copies = self._chance_among(group, compared > 0)
        # Where only popular posts are repeated, copies agree less than all rows' labels would predict.
        least = chance if chance is None or among_copies is None else min(chance, among_copies)
        by_design = self.corpus.copies_by_design and set(kinds) != {MatchKind.IDENTICAL}
        gap, chance_gap = self._gaps(copies.links.where(same_joke), identical, compared.sum())
        return SelfAgreement(
            groups=int(np.count_nonzero(pairs)),
            rows=int(self.counts[pairs[similar] > 0].sum()),
            pairs=int(pairs.sum()),
            labelled_pairs=int(labelled_pairs.sum()),
            agreeing=int(agreeing.sum()),
            chance=chance,
            template_pairs=int(on_template[0].sum()),
            labelled_repeats=int(compared.sum()),
            conflicting=int(compared.sum() - equal.sum()),
            chance_among_copies=among_copies,
            by_group=estimate,
            p_value=binomial_p(estimate, least) if estimate and least and least < 1 else None,
            verdict=Verdict.BY_DESIGN if by_design else _verdict(estimate, least, self.classes.is_fine_scale),
            gap=gap,
            chance_gap=chance_gap,
        )

    def _pairs(self, chosen: Mask, identical: bool) -> Floats:
        """For each text: its pairs of rows, those with two labels, and those whose labels are equal."""
        counts, cells, labelled = self.counts, self._cells, self._cells.sum(axis=1)
        totals = np.zeros((3, len(counts)))
        if identical:
            alike = cells.power(2).sum(axis=1) - labelled
            totals += np.array([counts * (counts - 1), labelled * (labelled - 1), alike]) / 2
        # Most texts have one label, and comparing those is far quicker than multiplying sparse rows.
        several, first = np.diff(cells.indptr) > 1, np.append(cells.indices, -1)[cells.indptr[:-1]]
        for at, links in self.copies.links.blocks():
            a, b = links.left[chosen[at]], links.right[chosen[at]]
            both = labelled[a] * labelled[b]
            alike = both * (first[a] == first[b])
            if (mixed := several[a] | several[b]).any():
                alike[mixed] = cells[a[mixed]].multiply(cells[b[mixed]]).sum(axis=1)
            for total, each in zip(totals, (counts[a] * counts[b], both, alike), strict=True):
                np.add.at(total, a, each.astype(float))
        return totals

    def _chance_among(self, group: Ints, compared: Mask) -> float | None:
        """How often rows of two different groups agree, with each group counting once."""
        if (groups := np.count_nonzero(compared)) < 2:
            return None
        cells = self._cells.tocoo()
        own = group[cells.row]
        weights = compared[own] * cells.data / np.bincount(own, cells.data)[own]
        shares = coo_array((weights, (own, cells.col)), cells.shape).tocsr()
        across = np.square(shares.sum(axis=0)).sum() - shares.power(2).sum()
        return float(np.clip(across / (groups * (groups - 1)), 0, 1))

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
        links, _ = self.copies.repeats_among(self.counts > 0, kinds)
        linked = coo_array((np.ones(len(links.left), np.int64), links[:2]), (len(self.counts),) * 2).tocsr()
        across = (self._cells.T @ (linked @ self._cells)).toarray()
        within = (self._cells.T @ self._cells).toarray() - np.diag(self._cells.sum(axis=0))
        ordered: Ints = across + across.T + within
        return ordered - np.diag(ordered.diagonal() // 2)

    def worst_conflicts(self, kinds: Collection[MatchKind], most: int) -> tuple[Match, ...]:
        """Return at `most` so many copies whose labels differ: by kind, then the labels' gap, then score."""
        texts, codes = self.copies.text_of[self.rows], self.classes.codes
        by_label = self._labelled[np.argsort(codes[self._labelled], kind="stable")]
        lowest, highest = np.full((2, len(self.counts)), -1)
        for chosen, order in ((lowest, by_label), (highest, by_label[::-1])):
            held, first = np.unique(texts[order], return_index=True)
            chosen[held] = order[first]
        links, link_kinds = self.copies.repeats_among(lowest >= 0, kinds)
        own = np.flatnonzero(codes[lowest] != codes[highest])
        a, b, score = Pairs.joined([Pairs(own, own, np.ones(len(own))), links])
        kind = np.concatenate([np.zeros(len(own), np.int8), link_kinds])
        amounts = self.classes.values
        values = np.arange(len(self.classes.names)) if amounts is None else amounts
        low, high = (np.append(values, 0)[codes[chosen]] for chosen in (lowest, highest))
        gap = np.maximum(high[b] - low[a], high[a] - low[b])
        apart = np.flatnonzero(gap > 0)
        distance = gap[apart] if amounts is not None else np.zeros(len(apart))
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
