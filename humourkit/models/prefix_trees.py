"""Laying out queries as trees, so that a prefix which several share is computed once."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from humourkit.models.scoring import Query, shared_length

# Attention costs the square of a row's length, and a new row repeats only its shared prefix.
_USUAL_ROW = 256


@dataclass
class Tree:
    """One row of a batch. Each token has its depth as its position, and sees only its ancestors."""

    tokens: list[int] = field(default_factory=list)
    depths: list[int] = field(default_factory=list)
    paths: dict[Query, list[int]] = field(default_factory=dict)
    """Where each query's tokens lie. Its last token predicts nothing, and is left out."""

    def visible(self, width: int) -> NDArray[np.bool_]:
        """Which places each place may attend to. Padding sees itself."""
        seen = np.eye(width, dtype=bool)
        for path in self.paths.values():
            seen[np.ix_(path, path)] = np.tri(len(path), dtype=bool)
        return seen


def trees(queries: Sequence[Query], widest: int) -> Iterator[Tree]:
    """Sorted queries share most with their neighbours. A query wider than `widest` lies alone."""
    tree, path = Tree(), list[int]()
    for query in queries:
        read = query.ids[:-1]
        shared = shared_length([tree.tokens[place] for place in path], read)
        room = min(widest, max(_USUAL_ROW, 3 * shared))
        if tree.paths and len(tree.tokens) + len(read) - shared > room:
            yield tree
            tree, shared = Tree(), 0
        path = [*path[:shared], *range(len(tree.tokens), len(tree.tokens) + len(read) - shared)]
        tree.tokens += read[shared:]
        tree.depths += range(shared, len(read))
        tree.paths[query] = path
    if tree.paths:
        yield tree


def batches(rows: Sequence[Tree], most_tokens: int) -> Iterator[Sequence[Tree]]:
    """Rows of like length, the longest first, so that a lack of memory shows at once."""
    rows, start = sorted(rows, key=lambda tree: -len(tree.tokens)), 0
    while start < len(rows):
        count = max(1, most_tokens // len(rows[start].tokens))
        yield rows[start : start + count]
        start += count
