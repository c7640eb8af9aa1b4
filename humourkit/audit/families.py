"""Joke families: rows joined by any chain of copies, and the weakest link in each chain."""

from collections import defaultdict
from typing import NamedTuple

import numpy as np
from rapidfuzz import process
from rapidfuzz.distance import Indel
from scipy.sparse import coo_array
from scipy.sparse.csgraph import minimum_spanning_tree

from humourkit.audit.copies import Copies, Match
from humourkit.audit.matches import MatchKind
from humourkit.corpora import Row
from humourkit.results import result
from humourkit.text import similarity

_MOST_COMPARED = 500


class _Edge(NamedTuple):
    """How a text joins its family. `strength` is the plain similarity, even for a fragment."""

    text: int
    kind: MatchKind | None = None
    score: float | None = None
    template: bool = False
    strength: float = 2.0


@result
class Member:
    """One row of a family, with the kind and score of the link by which it joins."""

    row: Row
    via: int | None
    """The place of the earlier member that this one is a copy of. None for the first."""
    kind: MatchKind | None
    score: float | None
    template: bool = False
    """Whether it is another joke on that member's template."""


@result
class Family:
    """Rows that a chain of copies joins. Each member but the first is a copy of an earlier one."""

    members: tuple[Member, ...]
    weakest: Match
    """The least similar pair that the family cannot hold together without."""
    least_similarity: float
    """Between its two least alike members, which a long chain can leave far apart."""
    conflicting: bool
    """Whether two tellings of one joke in one task have different labels."""


def find_families(copies: Copies) -> tuple[Family, ...]:
    """Families of two rows or more: those with conflicting labels first, then the largest."""
    rows_of, tree = copies.rows_by_text(), _strongest_tree(copies)
    placed: set[int] = set()
    families = [
        _family(copies, text, rows_of, tree, placed)
        for text, rows in enumerate(rows_of)
        if text not in placed and (len(rows) > 1 or text in tree)
    ]
    return tuple(sorted(families, key=lambda family: (not family.conflicting, -len(family.members))))


def _strongest_tree(copies: Copies) -> dict[int, list[_Edge]]:
    """Repeats join a family before templates do, and otherwise the most similar pairs."""
    left, right, score = copies.links
    held, strengths = np.empty(0, np.int64), np.empty(0)
    for at, block in copies.links.blocks():
        plain = block.score.copy()
        # A joke inside a long row scores 1, but ties the two rows together only loosely.
        for link in np.flatnonzero(copies.link_kinds[at] == MatchKind.FRAGMENT).tolist():
            plain[link] = similarity(copies.texts[block.left[link]], copies.texts[block.right[link]])
        held, strengths = np.append(held, at.start + np.arange(len(plain))), np.append(strengths, plain)
        order = np.argsort(2 * copies.on_template[held] - strengths, kind="stable")
        ends = left[held[order]], right[held[order]]
        ranks = coo_array((np.arange(1.0, len(order) + 1), ends), (len(copies.texts),) * 2)
        kept = order[np.sort(minimum_spanning_tree(ranks).data).astype(int) - 1]
        held, strengths = held[kept], strengths[kept]
    tree: dict[int, list[_Edge]] = defaultdict(list)
    for link, strength in zip(held.tolist(), strengths.tolist(), strict=True):
        a, b, template = int(left[link]), int(right[link]), bool(copies.on_template[link])
        measures = MatchKind(copies.link_kinds[link]), float(score[link]), template, strength
        tree[a].append(_Edge(b, *measures))
        tree[b].append(_Edge(a, *measures))
    return dict(tree)


def _family(
    copies: Copies, root: int, rows_of: list[list[int]], tree: dict[int, list[_Edge]], placed: set[int]
) -> Family:
    members: list[Member] = []
    strengths: list[float] = []
    labels: dict[tuple[int, tuple[str, str]], set[str | None]] = defaultdict(set)
    # Each edge with its text's joke, which is named by its first text, and the member that it leaves from.
    waiting: list[tuple[_Edge, int, int | None]] = [(_Edge(root), root, None)]
    placed.add(root)
    for (text, kind, score, template, strength), joke, via in waiting:
        first = len(members)
        for number in rows_of[text]:
            row = copies.row(number)
            if len(members) == first:
                members.append(Member(row, via, kind, score, template))
            else:
                members.append(Member(row, first, MatchKind.IDENTICAL, 1.0))
            labels[joke, copies.parts[copies.part_of(number)].label_scale].add(row.label)
        strengths += [strength] + [1.0] * (len(rows_of[text]) - 1)
        for edge in tree.get(text, ()):
            if edge.text not in placed:
                placed.add(edge.text)
                waiting.append((edge, edge.text if edge.template else joke, first))
    texts = [copies.texts[edge.text] for edge, _, _ in waiting]
    weakest = members[strengths.index(min(strengths))]
    assert weakest.via is not None and weakest.kind is not None and weakest.score is not None
    return Family(
        members=tuple(members),
        weakest=Match(members[weakest.via].row, weakest.row, weakest.kind, weakest.score, weakest.template),
        least_similarity=min(strengths) if len(texts) < 3 else _least(texts),
        conflicting=any(len(used - {None}) > 1 for used in labels.values()),
    )


def _least(texts: list[str]) -> float:
    """In a very large family this compares an even sample, so the true figure may be lower."""
    sample = texts[:: -(-len(texts) // _MOST_COMPARED)] + texts[-1:]
    return float(process.cdist(sample, sample, scorer=Indel.normalized_similarity, dtype=np.float64).min())
