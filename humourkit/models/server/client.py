"""An OpenAI-compatible server. Requests go to its address and nowhere else.

The client takes half a second to import, so other modules import this one only to reach a server.
"""

import json
import os
import re
import threading
from collections.abc import Sequence
from typing import Any, TypeVar

import msgspec
import openai

from humourkit.errors import ModelError, is_out_of_memory
from humourkit.models.interface import Reply, Request, RequestError
from humourkit.models.presets import KEY_VARIABLE, without_key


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


_TOO_LONG = re.compile(r"context (length|size|window)|too long|maximum model length", re.IGNORECASE)
# No proxy from the environment, and no following a redirect to another host.
_DIRECT: dict[str, Any] = {"trust_env": False, "follow_redirects": False}
_Client = TypeVar("_Client", openai.OpenAI, openai.AsyncOpenAI)
_environment = threading.Lock()


def _client(kind: type[_Client], base_url: str, **options: Any) -> _Client:
    """The client adds keys and headers from OPENAI_ variables, which were meant for another service."""
    with _environment:
        hidden = {name: os.environ.pop(name) for name in list(os.environ) if name.startswith("OPENAI_")}
        try:
            return kind(base_url=base_url, api_key=os.environ.get(KEY_VARIABLE) or "none", **options)
        finally:
            os.environ.update(hidden)


def _raise_if_ours(error: openai.APIConnectionError) -> None:
    """The client blames the connection for any error, even this process's lack of memory."""
    if is_out_of_memory(error):
        raise MemoryError from error


def direct_client(base_url: str, **options: Any) -> openai.OpenAI:
    """A client that reaches `base_url` and nothing else. `options` are those of `openai.OpenAI`."""
    return _client(openai.OpenAI, base_url, http_client=openai.DefaultHttpxClient(**_DIRECT), **options)


def served_models(base_url: str, timeout: float = 10) -> dict[str, Any] | None:
    """The card of each model that a server lists, by name. None when nothing answers there."""
    with direct_client(base_url, timeout=timeout, max_retries=0) as client:
        try:
            return {
                str(card["id"]): card for card in json.loads(client.get("/models", cast_to=bytes))["data"]
            }
        except openai.APIConnectionError as error:
            _raise_if_ours(error)
            return None
        except (openai.AuthenticationError, openai.PermissionDeniedError):
            raise ModelError(f"The server at {base_url} refused us. Put its key in {KEY_VARIABLE}.") from None
        except (openai.APIError, ValueError, LookupError, TypeError):
            return {}


class ServerEngine:
    """An `Engine` for the `model` at `base_url`. `timeout` is in seconds, for each try of a request."""

    def __init__(self, base_url: str, model: str, *, timeout: float, retries: int) -> None:
        http = openai.DefaultAioHttpClient(**_DIRECT)
        self._client = _client(
            openai.AsyncOpenAI, base_url, http_client=http, timeout=timeout, max_retries=retries
        )
        self._model, self._url = model, f"{base_url}/chat/completions"
        self._answers_as: str | None = None

    async def answer(self, request: Request) -> Reply:
        """The server's reply to one request, held to its schema."""
        sampling = dict(vars(request.sampling))
        alternatives = sampling.pop("top_logprobs")
        body = {
            "model": self._model,
            "messages": request.messages,
            "response_format": {
                "type": "json_schema",
                "json_schema": {"name": "labels", "strict": True, "schema": request.schema},
            },
            **({"logprobs": True, "top_logprobs": alternatives} if alternatives else {}),
            "chat_template_kwargs": {"enable_thinking": sampling.pop("enable_thinking")},
            **sampling,
        }
        try:
            # The client's own encoding, and its typed objects for 1,000 logprobs, cost more than the request.
            content = await self._client.post(self._url, cast_to=bytes, content=msgspec.json.encode(body))
        except openai.APITimeoutError:
            raise RequestError("the request timed out") from None
        except openai.APIConnectionError as error:
            _raise_if_ours(error)
            raise RequestError("the server could not be reached") from None
        except openai.APIStatusError as error:
            said = error.body.get("message", error.body) if isinstance(error.body, dict) else error.body
            reason = f"HTTP {error.status_code}: {without_key(str(said or ''))[:300]}"
            if error.status_code in (401, 403):
                reason += f" (the server's key goes in {KEY_VARIABLE})"
            elif "logprobs" in reason:
                reason += " (try a lower --top-logprobs, or 0)"
            raise RequestError(reason, row_only=_TOO_LONG.search(reason) is not None) from None
        reply, name = read_completion(content)
        # Some servers answer to any name, so one that restarts with another model would go unnoticed.
        self._answers_as = self._answers_as or name
        if name and name != self._answers_as:
            raise ModelError(
                f"The server answered as {self._answers_as}, and now answers as {name}. Runs are never "
                "mixed, so this one stopped. Its answers so far are kept."
            )
        return reply

    async def close(self) -> None:
        """Close the connections."""
        await self._client.close()
