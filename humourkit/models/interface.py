"""What labelling needs from a model."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from humourkit.errors import ModelError


@dataclass(frozen=True)
class Sampling:
    """Every value is sent, because a server fills any gap with the model's own defaults."""

    temperature: float = 0.0
    top_p: float = 1.0
    top_k: int = -1
    min_p: float = 0.0
    presence_penalty: float = 0.0
    frequency_penalty: float = 0.0
    repetition_penalty: float = 1.0
    max_tokens: int = 400
    seed: int = 0
    enable_thinking: bool = False
    top_logprobs: int = 20


@dataclass(frozen=True)
class Request:
    messages: Sequence[Mapping[str, str]]
    schema: Mapping[str, Any]
    sampling: Sampling


class Token(Protocol):
    @property
    def text(self) -> str: ...

    @property
    def alternatives(self) -> Sequence[tuple[str, float]]:
        """The likeliest tokens at this place, each with its log-probability."""


@dataclass(frozen=True)
class Reply:
    text: str | None
    finish_reason: str | None
    tokens: Sequence[Token] | None
    """None when the model gives no probabilities."""
    prompt_tokens: int | None = None
    completion_tokens: int | None = None
    cached_tokens: int | None = None


class RequestError(Exception):
    """One request failed. `row_only` means that the fault lies in the row, not in the server."""

    def __init__(self, reason: str, *, row_only: bool = False) -> None:
        super().__init__(reason)
        self.row_only = row_only


class Engine(Protocol):
    async def answer(self, request: Request) -> Reply:
        """Raises RequestError."""

    async def close(self) -> None: ...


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
