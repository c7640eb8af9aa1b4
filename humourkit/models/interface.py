"""What labelling needs from a chat model."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from enum import Enum, auto
from typing import Any, Protocol


@dataclass(frozen=True)
class Sampling:
    """How a reply is drawn. A server is sent each value that it takes, or it would use the model's own."""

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
    reasoning: str | None = None
    """What the server set apart as the model's thinking."""
    sharpened_by: float = 1.0
    """The temperature that the logits were divided by before the logprobs were taken."""
    whole_below: int = 0
    """A shorter list of alternatives than this holds every token that was possible."""
    identity: Mapping[str, str] = field(default_factory=dict)
    """What the server says that the model is."""


class Trouble(Enum):
    """Why a request failed, which decides what to do next."""

    ROW = auto()
    """This row will always fail, as when it is too long or filtered. Other rows can succeed."""
    REJECTED = auto()
    """The server will refuse any such request."""
    PASSING = auto()
    """The server failed, and another try may succeed."""
    UNANSWERED = auto()
    """The same, but the request may have been run and charged for."""
    BUSY = auto()
    """The server asks for fewer requests."""


class RequestError(Exception):
    """One request failed. `wait` is the seconds that the server asks for, and `reply` any that it gave."""

    def __init__(
        self, reason: str, trouble: Trouble, *, wait: float | None = None, reply: Reply | None = None
    ) -> None:
        super().__init__(reason)
        self.trouble, self.wait, self.reply = trouble, wait, reply


class Engine(Protocol):
    """A chat model, in this process or on a server, that takes many requests at once."""

    async def answer(self, request: Request) -> Reply:
        """The reply to one request. Raises RequestError, or ModelError if no later request can succeed."""

    async def close(self) -> None:
        """Release the connection, or stop the work in hand."""
