"""An OpenAI-compatible server. Requests go to its address and nowhere else.

The client takes half a second to import, so other modules import this one only to reach a server.
"""

import asyncio
import json
import os
import ssl
import threading
import time
import urllib.request
from collections.abc import Mapping
from dataclasses import replace
from functools import cached_property
from pathlib import PureWindowsPath
from typing import Any
from urllib.parse import urlsplit

import aiohttp
import msgspec
import openai
import truststore

from humourkit.errors import ModelError, is_out_of_memory
from humourkit.models.interface import Reply, Request, RequestError, Trouble
from humourkit.models.server.providers import DEFAULT_PROVIDER, KEY_VARIABLE, Provider, without_key
from humourkit.models.server.replies import FILTERED, error_in, read_completion, rejection
from humourkit.models.token_counts import Cuts, CutWatch

_environment = threading.Lock()
# No server can restart with another model in less, so none does so unseen.
_SECONDS_BETWEEN_LOOKS = 1


def _proxy_for(url: str) -> str | None:
    """The proxy that the environment sets for an address."""
    parts, proxies = urlsplit(url), urllib.request.getproxies()
    proxy = proxies.get(parts.scheme) or proxies.get("all")
    if not proxy or urllib.request.proxy_bypass(parts.netloc):
        return None
    return proxy if "://" in proxy else f"http://{proxy}"


def _raise_if_ours(error: Exception) -> None:
    """The client blames the connection for any error, even this process's lack of memory."""
    if is_out_of_memory(error):
        raise MemoryError from error


def direct_client(base_url: str, **options: Any) -> openai.OpenAI:
    """A client that reaches `base_url` and nothing else. `options` are those of `openai.OpenAI`."""
    http = openai.DefaultHttpxClient(trust_env=False, follow_redirects=False)
    key = DEFAULT_PROVIDER.key(base_url) or "none"
    with _environment:  # The client adds keys and headers from OPENAI_ variables, meant for another service.
        hidden = {name: os.environ.pop(name) for name in list(os.environ) if name.startswith("OPENAI_")}
        try:
            return openai.OpenAI(base_url=base_url, api_key=key, http_client=http, **options)
        finally:
            os.environ.update(hidden)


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


def _entry(client: openai.OpenAI, address: str, model: str) -> Mapping[str, Any]:
    """What one of a server's pages says of a model. Nothing, if it has no such page."""
    try:
        page = json.loads(client.get(address, cast_to=bytes))
        listed = page.get("data", page.get("models"))
        return dict(
            page if listed is None else next(e for e in listed if model in map(e.get, ("id", "name")))
        )
    except (openai.APIError, ValueError, TypeError, AttributeError, StopIteration):
        return {}


def _look(client: openai.OpenAI, provider: Provider, model: str) -> tuple[dict[str, str], int | None]:
    """What a user's own server says that a model is, and the context that it cuts prompts to."""
    root, card = str(client.base_url).rstrip("/").removesuffix("/v1"), _entry(client, "/models", model)
    meta = card["meta"] if isinstance(card.get("meta"), dict) else {}
    facts = {"root": card.get("root"), "n_params": meta.get("n_params"), "size": meta.get("size")}
    facts |= {key: _entry(client, root + page, model).get(key) for page, key in provider.pages.items()}
    if str(path := facts.get("model_path")).endswith(".gguf"):  # A file is the same model wherever it lies.
        facts["model_path"] = PureWindowsPath(str(path)).name
    if "digest" in facts and not facts["digest"]:  # There, `created` is when the model was last replaced.
        facts["created"] = card.get("created")
    context = facts.pop("context_length", None)
    identity = {name: without_key(str(value)) for name, value in facts.items() if value}
    return identity, context if isinstance(context, int) else None


def identity_of(base_url: str, provider: Provider, model: str) -> dict[str, str]:
    """What a user's own server says that a model is, such as its weights' name, size or digest."""
    with direct_client(base_url, timeout=10, max_retries=0) as client:
        return _look(client, provider, model)[0]


class ServerEngine:
    """An `Engine` for the `model` at `base_url`. Each request is tried once, for `timeout` seconds.

    `fields` are added to every request, and `cuts` says whether the server shortens prompts unasked.
    """

    def __init__(
        self,
        base_url: str,
        model: str,
        provider: Provider,
        fields: Mapping[str, Any],
        *,
        timeout: float,
        cuts: Cuts,
    ) -> None:
        self._key, self._timeout = provider.key(base_url), timeout
        self._proxy = _proxy_for(base_url) if provider.hosted else None
        self._looker = None if provider.hosted else direct_client(base_url, timeout=10, max_retries=0)
        self._model, self._url = model, f"{base_url}/chat/completions"
        self._provider, self._fields, self._cuts = provider, fields, cuts
        self._watches: dict[str, CutWatch] = {}
        self._looking, self._next_look = asyncio.Lock(), 0.0
        self._identity: dict[str, str] = {}
        self._context: int | None = None

    async def answer(self, request: Request) -> Reply:
        """The server's reply to one request, with what its logprobs mean and which model gave it."""
        reply, name = read_completion(await self._post(request))
        await self._look_again()
        prompt, text = request.messages[0]["content"], request.messages[-1]["content"]
        if prompt not in self._watches:
            self._watches[prompt] = CutWatch(prompt, self._cuts)
        if reply.finish_reason == "content_filter":
            raise RequestError(FILTERED, Trouble.ROW, reply=reply)
        if self._watches[prompt].was_cut(text, reply.prompt_tokens, reply.completion_tokens, self._context):
            raise RequestError(
                f"the server cut the prompt short, and read only {reply.prompt_tokens:,} tokens. Give it a "
                "longer context, which for Ollama is OLLAMA_CONTEXT_LENGTH or the model's num_ctx.",
                Trouble.ROW if len(text) > len(prompt) / 8 else Trouble.REJECTED,
                reply=reply,
            )
        provider, temperature = self._provider, request.sampling.temperature or 1.0
        return replace(
            reply,
            tokens=None if provider.tempered == "unknown" and temperature != 1 else reply.tokens,
            sharpened_by=temperature if provider.tempered == "yes" else 1.0,
            whole_below=request.sampling.top_logprobs if provider.masked else 0,
            identity={**self._identity, **({"answers_as": name} if name else {})},
        )

    @cached_property
    def _http(self) -> aiohttp.ClientSession:
        """Made late, inside the event loop. The openai client would take as long as the rest of a request."""
        return aiohttp.ClientSession(
            connector=aiohttp.TCPConnector(limit=0, ssl=truststore.SSLContext(ssl.PROTOCOL_TLS_CLIENT)),
            headers={"Authorization": f"Bearer {self._key or 'none'}", "Content-Type": "application/json"},
            timeout=aiohttp.ClientTimeout(total=self._timeout),
            proxy=self._proxy,
        )

    async def _post(self, request: Request) -> bytes:
        body = msgspec.json.encode(self._provider.body(self._model, request) | dict(self._fields))
        try:
            async with self._http.post(self._url, data=body, allow_redirects=False) as response:
                content = await response.read()
        except (aiohttp.ClientError, TimeoutError) as error:  # Their words can hold a proxy's password.
            _raise_if_ours(error)
            late = isinstance(error, TimeoutError)
            reason = "the request timed out" if late else "the server could not be reached"
            if isinstance(error, aiohttp.ClientSSLError):
                reason += " securely, since its certificate is not trusted or it does not speak HTTPS"
            elif self._proxy:
                reason += ". A proxy is set, and it must be an HTTP one, such as HTTPS_PROXY=http://HOST:PORT"
            raise RequestError(reason, Trouble.UNANSWERED) from None
        if response.status >= 300:
            said = response.status, error_in(content), response.headers
            raise rejection(*said, self._provider, request.messages[0]["content"])
        return content

    async def _look_again(self) -> None:
        async with self._looking:
            if self._looker and time.monotonic() >= self._next_look:
                identity, context = await asyncio.to_thread(_look, self._looker, self._provider, self._model)
                self._identity, self._context = self._identity | identity, context or self._context
                self._next_look = time.monotonic() + _SECONDS_BETWEEN_LOOKS

    async def close(self) -> None:
        """Close the connections."""
        await self._http.close()
        if self._looker:
            self._looker.close()
