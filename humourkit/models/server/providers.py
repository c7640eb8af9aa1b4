"""The kinds of server, in one table: what each is sent, and what its replies mean."""

import os
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal
from urllib.parse import urlsplit

from humourkit.errors import InputError
from humourkit.models.interface import Request

KEY_VARIABLE = "HUMOURKIT_API_KEY"
_SHORTEST_KEY = 8
_STANDARD = "temperature top_p presence_penalty frequency_penalty seed max_tokens"
_IN_THE_TEMPLATE = {"chat_template_kwargs": {"enable_thinking": False}}


@dataclass(frozen=True)
class Provider:
    """One kind of server that speaks OpenAI's chat protocol, each in its own dialect."""

    name: str
    address: str
    """Where it is, unless the user says otherwise."""
    sends: str
    """The values of `Sampling` that it takes. `ours:theirs` sends one under another name."""
    no_thinking: Mapping[str, Any]
    """The fields that stop a model from thinking before it answers."""
    thinkers: str = ""
    """A pattern for the names of the models that get those fields, where the others refuse them."""
    takes_schema: bool = True
    """Whether it holds a reply to a JSON schema. Otherwise it is asked for any JSON object."""
    masked: bool = False
    """Whether its logprobs list only the tokens that the schema allows."""
    tempered: Literal["no", "yes", "unknown"] = "no"
    """Whether its logprobs come after a temperature above 0 has sharpened them."""
    most_logprobs: int | None = None
    concurrency: int = 64
    owner: str | None = None
    """The `owned_by` in its list of models, by which it is recognised."""
    pages: Mapping[str, str] = field(default_factory=dict)
    """Its own pages on a model, each with the key that gives its `model_path`, `digest` or context."""
    cuts_prompts: bool = False
    """Whether it shortens a prompt that does not fit, where others refuse it."""
    key_variable: str | None = None
    """The usual variable for a hosted provider's key. A user's own server has none."""
    refusal: str | None = None
    """A pattern for what it says to a request that was written for another provider."""
    unpaid: str | None = None
    """A pattern for an HTTP 429 that no waiting will end."""

    @property
    def hosted(self) -> bool:
        """Whether a company runs it. Only then are proxy settings used."""
        return self.key_variable is not None

    def body(self, model: str, request: Request) -> dict[str, Any]:
        """Return a request as this provider takes it."""
        sampling, schema = request.sampling, {"name": "labels", "strict": True, "schema": request.schema}
        names = (name.partition(":") for name in self.sends.split())
        return {
            "model": model,
            "messages": request.messages,
            "response_format": {"type": "json_schema", "json_schema": schema}
            if self.takes_schema
            else {"type": "json_object"},
            **({"logprobs": True, "top_logprobs": sampling.top_logprobs} if sampling.top_logprobs else {}),
            **(self.no_thinking if re.match(self.thinkers, model) else {}),
            **{theirs or ours: getattr(sampling, ours) for ours, _, theirs in names},
        }

    def key(self, address: str) -> str | None:
        """Return the key to send to an address. A provider's usual variable goes to its own host alone."""
        at_home = address.startswith("https://") and hosted_at(address) == self
        for variable in filter(None, [KEY_VARIABLE, at_home and self.key_variable]):
            if key := os.environ.get(str(variable), "").strip():
                if not (key.isascii() and key.isprintable()):
                    raise InputError(f"{variable} holds a character that no key has. Paste the key again.")
                return key
        return None


PROVIDERS = {
    provider.name: provider
    for provider in (
        Provider(
            "vllm",
            "http://127.0.0.1:8000/v1",
            f"{_STANDARD} top_k min_p repetition_penalty",
            _IN_THE_TEMPLATE,
            masked=True,
            owner="vllm",
        ),
        Provider(
            "sglang",
            "http://127.0.0.1:30000/v1",
            f"{_STANDARD} top_k min_p repetition_penalty",
            _IN_THE_TEMPLATE,
            masked=True,
            tempered="yes",
            owner="sglang",
            pages={"/model_info": "model_path"},
        ),
        Provider(
            "llama.cpp",
            "http://127.0.0.1:8080/v1",
            f"{_STANDARD} top_k min_p repetition_penalty:repeat_penalty",
            _IN_THE_TEMPLATE,
            concurrency=8,
            owner="llamacpp",
            pages={"/props": "model_path"},
        ),
        Provider(
            "ollama",
            "http://127.0.0.1:11434/v1",
            _STANDARD,
            {"reasoning_effort": "none"},
            most_logprobs=20,
            concurrency=4,
            owner="library",
            pages={"/api/tags": "digest", "/api/ps": "context_length"},
            cuts_prompts=True,
        ),
        Provider(
            "openai",
            "https://api.openai.com/v1",
            "temperature seed max_tokens:max_completion_tokens",
            {"reasoning_effort": "none"},
            thinkers=r"gpt-[5-9]|o\d",
            most_logprobs=20,
            concurrency=16,
            key_variable="OPENAI_API_KEY",
            refusal=r"un(known|recognized) (request arg|param)|chat_template_kwargs|max_completion_tokens",
            unpaid="insufficient_quota",
        ),
        Provider(
            "deepseek",
            "https://api.deepseek.com/v1",
            "temperature top_p max_tokens",
            {"thinking": {"type": "disabled"}},
            takes_schema=False,
            tempered="unknown",
            most_logprobs=20,
            concurrency=16,
            key_variable="DEEPSEEK_API_KEY",
            refusal=r"response_format|json_schema",
        ),
        Provider(
            "dashscope",
            "https://dashscope.aliyuncs.com/compatible-mode/v1",
            "temperature top_p presence_penalty repetition_penalty seed max_tokens",
            {"enable_thinking": False},
            takes_schema=False,
            tempered="unknown",
            most_logprobs=5,
            concurrency=16,
            key_variable="DASHSCOPE_API_KEY",
            refusal=r"enable_thinking|top_logprobs.*\b5\b|InternalError\.Algo",
        ),
    )
}
DEFAULT_PROVIDER = PROVIDERS["vllm"]


def find_provider(name: str) -> Provider:
    """Return the provider of this name, or raise InputError, which lists them."""
    if name not in PROVIDERS:
        raise InputError(f"There is no provider {name!r}. The providers are {', '.join(PROVIDERS)}.")
    return PROVIDERS[name]


def hosted_at(address: str) -> Provider | None:
    """Return the hosted provider whose own host an address is on, if there is one."""
    host = urlsplit(address).hostname
    return next((p for p in PROVIDERS.values() if p.hosted and urlsplit(p.address).hostname == host), None)


def provider_advice(used: Provider, said: str = "") -> str:
    """Return a sentence on which provider to try, after `used` was refused or ignored with these words."""
    others = [p for p in PROVIDERS.values() if p.name != used.name]
    # The last rows have the most telling patterns.
    if likely := next((p for p in others[::-1] if p.refusal and re.search(p.refusal, said, re.I)), None):
        return f"The request was written for {used.name}. Try --provider {likely.name}."
    return f"If the server is not {used.name}, try --provider {', '.join(p.name for p in others)}."


def without_key(text: str) -> str:
    """Return `text` with every key hidden. A server may echo one in an error, which is shown and stored."""
    for variable in (KEY_VARIABLE, *(p.key_variable for p in PROVIDERS.values() if p.key_variable)):
        if key := os.environ.get(variable, "").strip():
            # A filler such as `a` or `1` is also a part of answers and of models' names.
            whole = rf"(?<![\w.-]){re.escape(key)}(?![\w-]|\.\w)"
            text = re.sub(whole, "[key]", text) if len(key) < _SHORTEST_KEY else text.replace(key, "[key]")
    return text
