"""Reading a server's response: a chat completion, or the cause of an error and whether it will pass."""

import json
import math
import re
from collections.abc import Mapping, Sequence
from typing import Any

import msgspec

from humourkit.models.interface import Reply, RequestError, Trouble
from humourkit.models.server.providers import KEY_VARIABLE, Provider, provider_advice, without_key
from humourkit.models.token_counts import likely_tokens

_TOO_LONG = re.compile(
    r"context.(length|size|window)|(?<!took )(?<!taking )too long|maximum model length|input length", re.I
)
_CONTEXT = re.compile(
    r"(?:context (?:length|size)|model length)(?: is| of)?(?: only)? \(?(\d+)\b(?!,\d)", re.I
)
# OpenAI's HTTP 429 for one request that holds more tokens than a whole minute allows.
_NEVER_FITS = "Request too large"
_NO_SUCH_MODEL = re.compile(r"model.{0,80}not (exist|found)|model_not_found|invalid model", re.I)
_FILTERED = re.compile(
    r"content.?(filter|policy|management|exists risk)|data.?inspection|inappropriate content|invalid_prompt",
    re.I,
)
_UNPAID = re.compile(r"arrearage|insufficient balance", re.I)
FILTERED = "the provider's content filter refused this row"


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
        return [(each.token or "", -math.inf if each.logprob is None else each.logprob) for each in found]


class _Logprobs(msgspec.Struct):
    content: list[_Token] | None = None


class _Choice(msgspec.Struct):
    message: dict[str, Any] = {}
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


def read_completion(content: bytes) -> tuple[Reply, str | None]:
    """The reply in a response's body, and the name that the server gives its model."""
    try:
        try:
            completion = _read(content)
        except ValueError:
            # Some servers write -Infinity for a token that is ruled out, or cut a character in half.
            loose = json.loads(content.decode(errors="replace"), parse_constant=lambda _: None)
            completion = _read(json.dumps(loose, ensure_ascii=False).encode(errors="replace"))
        choice, usage = completion.choices[0], completion.usage or _Usage()
    except (ValueError, IndexError) as error:
        reason = f"the server's reply is not a chat completion ({error})"
        raise RequestError(reason, Trouble.UNANSWERED) from None
    said = {
        name: without_key(text)
        for name, text in choice.message.items()
        if isinstance(text, str) and name != "role"
    }
    reply = Reply(
        text=said.get("content"),
        reasoning=said.get("reasoning_content") or said.get("reasoning"),
        finish_reason="content_filter" if said.get("refusal") else choice.finish_reason,
        tokens=choice.logprobs.content if choice.logprobs else None,
        prompt_tokens=usage.prompt_tokens,
        completion_tokens=usage.completion_tokens,
        cached_tokens=(usage.prompt_tokens_details or {}).get("cached_tokens"),
    )
    return reply, completion.model and without_key(completion.model)


def error_in(content: bytes) -> object:
    """The `error` in a response's body, or else all of the body."""
    try:
        body = json.loads(content)
    except ValueError:
        return content.decode(errors="replace")
    return body.get("error", body) if isinstance(body, dict) else body


def rejection(
    status: int, body: object, headers: Mapping[str, str], provider: Provider, prompt: str
) -> RequestError:
    """Return the error for an HTTP status, with what the user can do about it. Every row shares `prompt`."""
    if status == 401:  # Its words are left out, since some servers quote a part of the key.
        return RequestError(f"HTTP 401: the key was refused. It goes in {KEY_VARIABLE}.", Trouble.REJECTED)
    said = without_key(str((body.get("message", body) if isinstance(body, dict) else body) or ""))[:300]
    reason, whole = f"HTTP {status}: {said}", str(body)
    if status == 402 or _UNPAID.search(whole) or (provider.unpaid and provider.unpaid in whole):
        return RequestError(f"{reason} (the account needs credit)", Trouble.REJECTED)
    if status == 429 and _NEVER_FITS in whole:
        return RequestError(reason, Trouble.ROW)
    if status == 429:
        return RequestError(reason, Trouble.BUSY, wait=_asked_wait(headers))
    if _FILTERED.search(whole):
        return RequestError(f"{FILTERED} ({reason})", Trouble.ROW)
    if _TOO_LONG.search(whole):
        if (context := _CONTEXT.search(whole)) and int(context[1]) < likely_tokens(prompt):
            advice = "The prompt alone needs more, so start the server with a longer context."
            return RequestError(f"{reason.rstrip('. ')}. {advice}", Trouble.REJECTED)
        return RequestError(reason, Trouble.ROW)
    if status in (408, 409) or status >= 500:
        return RequestError(reason, Trouble.PASSING, wait=_asked_wait(headers))
    if status == 403:
        advice = f"The server's key goes in {KEY_VARIABLE}."
    elif status == 407:
        advice = "The proxy wants a login, as in HTTPS_PROXY=http://USER:PASSWORD@HOST:PORT."
    elif status == 404 or status < 400 or _NO_SUCH_MODEL.search(whole):
        advice = "Check --model and --base-url."
    elif re.search(r"\btemperature\b.{0,40}\bsupport|unsupported \w+: .temperature", said, re.I):
        advice = "Try --temperature 1, which every model takes."
    else:
        advice = provider_advice(provider, said)
        if "logprobs" in said:
            advice += " A lower --top-logprobs, or 0, may also do."
        elif provider.hosted:
            advice += " If this model takes other values, set them in a preset's `request`."
    return RequestError(f"{reason.rstrip('. ')}. {advice}", Trouble.REJECTED)


def _asked_wait(headers: Mapping[str, str]) -> float | None:
    for name, unit in (("retry-after-ms", 0.001), ("retry-after", 1)):
        if re.fullmatch(r"\d+(\.\d+)?", value := headers.get(name, "")):
            return float(value) * unit
    return None
