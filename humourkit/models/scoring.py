"""What the measures need from a model: the cost of each token of a text, in bits."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from humourkit.errors import ModelError

Bits = NDArray[np.float64]


@dataclass(frozen=True, order=True, slots=True)
class Query:
    ids: tuple[int, ...]
    first: int = 1
    """The first token to score. Token 0 follows nothing, so it never has a score."""


def shared_length(a: Sequence[int], b: Sequence[int]) -> int:
    """How many tokens two texts open with in common."""
    return next((at for at, (x, y) in enumerate(zip(a, b, strict=False)) if x != y), min(len(a), len(b)))


@dataclass(frozen=True)
class Scorer:
    """A model that prices tokens. Each engine supplies `_log_probabilities`."""

    name: str
    engine: str
    tokenizer: Any
    context: int | None
    """The most tokens that a query may hold, if the model says."""

    def bits(self, queries: Sequence[Query]) -> list[Bits]:
        """For each query, the surprisal of its tokens from `first` on. Equal queries are scored once."""
        distinct = sorted({query for query in queries if query.first < len(query.ids)})
        found: dict[Query, Bits] = {}
        for query, logs in self._log_probabilities(distinct):
            if not np.isfinite(logs).all():
                raise ModelError(f"{self.name} gave a probability that is no number. Try float32.")
            found[query] = np.abs(logs) / np.log(2)
        return [found.get(query, np.empty(0)) for query in queries]

    def _log_probabilities(self, queries: Sequence[Query]) -> Iterator[tuple[Query, Bits]]:
        """Natural logarithms, in any order. The queries come sorted."""
        raise NotImplementedError
