"""An OpenAI-compatible server. Requests go to its address and nowhere else.

The client takes half a second to import, so other modules import this one only to reach a server.
"""

import json
import os
import re
import threading
from typing import Any, TypeVar

import msgspec
import openai

from humourkit.errors import ModelError, is_out_of_memory
from humourkit.models.completion import read_completion
from humourkit.models.engine import Reply, Request, RequestError
from humourkit.models.keys import KEY_VARIABLE, without_key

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
    return _client(openai.OpenAI, base_url, http_client=openai.DefaultHttpxClient(**_DIRECT), **options)


def served_models(base_url: str, timeout: float = 10) -> list[str] | None:
    """The models that a server lists, which may be none, or None when nothing answers there."""
    with direct_client(base_url, timeout=timeout, max_retries=0) as client:
        try:
            return [str(model["id"]) for model in json.loads(client.get("/models", cast_to=bytes))["data"]]
        except openai.APIConnectionError as error:
            _raise_if_ours(error)
            return None
        except (openai.AuthenticationError, openai.PermissionDeniedError):
            raise ModelError(f"The server at {base_url} refused us. Put its key in {KEY_VARIABLE}.") from None
        except (openai.APIError, ValueError, LookupError, TypeError):
            return []


class ServerEngine:
    def __init__(self, base_url: str, model: str, *, timeout: float, retries: int) -> None:
        http = openai.DefaultAioHttpClient(**_DIRECT)
        self._client = _client(
            openai.AsyncOpenAI, base_url, http_client=http, timeout=timeout, max_retries=retries
        )
        self._model, self._url = model, f"{base_url}/chat/completions"
        self._answers_as: str | None = None

    async def answer(self, request: Request) -> Reply:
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
        await self._client.close()
