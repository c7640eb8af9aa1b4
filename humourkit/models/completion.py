"""Reading a chat completion. Most of one is alternatives that nobody needs, so those are read on demand."""

import json
from collections.abc import Sequence
from typing import Any

import msgspec

from humourkit.models.engine import Reply, RequestError


class _Alternative(msgspec.Struct, gc=False):
    token: str | None = None
    logprob: float | None = None


_read_alternatives = msgspec.json.Decoder(list[_Alternative] | None).decode


class _Token(msgspec.Struct, gc=False):
    text: str = msgspec.field(name="token")
    top_logprobs: msgspec.Raw = msgspec.Raw(b"null")

    @property
    def alternatives(self) -> Sequence[tuple[str, float]]:
        try:
            found = _read_alternatives(self.top_logprobs) or ()
        except msgspec.DecodeError:
            return ()
        return [(each.token, each.logprob) for each in found if each.token and each.logprob is not None]


class _Logprobs(msgspec.Struct):
    content: list[_Token] | None = None


class _Choice(msgspec.Struct):
    message: dict[str, Any]
    finish_reason: str | None = None
    logprobs: _Logprobs | None = None


class _Usage(msgspec.Struct):
    prompt_tokens: int | None = None
    completion_tokens: int | None = None
    prompt_tokens_details: dict[str, Any] | None = None


class _Completion(msgspec.Struct):
    choices: list[_Choice]
    model: str | None = None
    usage: _Usage | None = None


_read = msgspec.json.Decoder(_Completion).decode


def _decoded(content: bytes) -> _Completion:
    try:
        return _read(content)
    except ValueError:
        # Some servers write -Infinity for a token that is ruled out, or cut a character in half.
        loose = json.loads(content.decode(errors="replace"), parse_constant=lambda _: None)
        return _read(json.dumps(loose, ensure_ascii=False).encode(errors="replace"))


def read_completion(content: bytes) -> tuple[Reply, str | None]:
    """With the name that the server gives its model."""
    try:
        completion = _decoded(content)
        choice, usage = completion.choices[0], completion.usage or _Usage()
    except (ValueError, IndexError) as error:
        raise RequestError(f"the server's reply is not a chat completion ({error})") from None
    text = choice.message.get("content")
    reply = Reply(
        text=text if isinstance(text, str) else None,
        finish_reason=choice.finish_reason,
        tokens=choice.logprobs.content if choice.logprobs else None,
        prompt_tokens=usage.prompt_tokens,
        completion_tokens=usage.completion_tokens,
        cached_tokens=(usage.prompt_tokens_details or {}).get("cached_tokens"),
    )
    return reply, completion.model
