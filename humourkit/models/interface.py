"""What labelling needs from a chat model."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Protocol


@dataclass(frozen=True)
class Sampling:
    """How a reply is drawn. Every value is sent, because a server fills a gap with the model's own."""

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
    """A chat, and the JSON schema that the reply must fit."""

    messages: Sequence[Mapping[str, str]]
    schema: Mapping[str, Any]
    sampling: Sampling


class Token(Protocol):
    """One token of a reply."""

    @property
    def text(self) -> str:
        """The characters that it spells."""

    @property
    def alternatives(self) -> Sequence[tuple[str, float]]:
        """The likeliest tokens at this place, each with its log-probability."""


@dataclass(frozen=True)
class Reply:
    """What a model wrote and why it stopped, with whatever counts of tokens it gives."""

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
    """A chat model, in this process or on a server, that takes many requests at once."""

    async def answer(self, request: Request) -> Reply:
        """The reply to one request. Raises RequestError, or ModelError if no later request can succeed."""

    async def close(self) -> None:
        """Release the connection, or stop the work in hand."""
