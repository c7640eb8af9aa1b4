"""Scoring text through vLLM's prompt logprobs.

A server's own offsets are unreliable, so texts are tokenised here and sent as ids.
"""

import json
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import numpy as np
import openai

from humourkit.errors import ModelError
from humourkit.models.local.loader import check_installed, pretrained
from humourkit.models.server.client import direct_client, served_models
from humourkit.models.server.providers import without_key
from humourkit.models.tokens import Bits, Query, Scorer

_PROBE = "So the quick brown fox outjumped 12 lazy dogs."


@contextmanager
def server_scorer(base_url: str, model: str, tokenizer: str | None, concurrency: int) -> Iterator[Scorer]:
    """A scorer for the `model` at `base_url`. `tokenizer` is a Hub name or folder, by default the model's."""
    with direct_client(base_url) as client:
        card = (served_models(base_url) or {}).get(model, {})
        # The server keeps one place for the token that it must generate.
        context = card["max_model_len"] - 1 if isinstance(card.get("max_model_len"), int) else None
        scorer = _ServerScorer(model, "server", _tokenizer(tokenizer or model), context, client, concurrency)
        scorer.check_tokenizer()
        yield scorer


@dataclass(frozen=True)
class _ServerScorer(Scorer):
    client: openai.OpenAI
    concurrency: int

    def check_tokenizer(self) -> None:
        """Another model's ids would be scored without complaint, and mean nothing."""
        ids = tuple(self.tokenizer(_PROBE, add_special_tokens=False)["input_ids"])
        read = "".join(text for _, text in self._ask(ids))
        if "".join(filter(str.isalnum, read)) != "".join(filter(str.isalnum, self.tokenizer.decode(ids[1:]))):
            raise ModelError(
                f"The server does not use the tokenizer of {self.tokenizer.name_or_path}. "
                "Name the right one with --tokenizer."
            )

    def _log_probabilities(self, queries: Sequence[Query]) -> Iterator[tuple[Query, Bits]]:
        with ThreadPoolExecutor(self.concurrency) as pool:
            for query, answer in zip(queries, pool.map(self._ask, [q.ids for q in queries]), strict=True):
                yield query, np.array([log for log, _ in answer[query.first - 1 :]])

    def _ask(self, ids: tuple[int, ...]) -> list[tuple[float, str]]:
        """The log probability and the server's spelling of each token but the first."""
        body = {"model": self.name, "prompt": ids, "max_tokens": 1, "temperature": 0, "prompt_logprobs": 0}
        try:
            reply = self.client.post("/completions", cast_to=bytes, body=body)
            places = json.loads(reply)["choices"][0]["prompt_logprobs"]
            entries = [place[str(token)] for token, place in zip(ids[1:], places[1:], strict=True)]
            return [(float(entry["logprob"]), entry.get("decoded_token") or "") for entry in entries]
        except openai.APIError as error:
            said = without_key(error.message)
            raise ModelError(f"The server at {self.client.base_url} failed: {said[:300]}") from None
        except (ValueError, LookupError, TypeError, AttributeError):
            raise ModelError(
                f"The server at {self.client.base_url} gives no prompt logprobs. "
                "Use vLLM, or leave out --base-url to run the model in this process."
            ) from None


def _tokenizer(name: str) -> Any:
    check_installed("Tokenising for a server", "transformers")
    try:
        return pretrained("AutoTokenizer", name)
    except (OSError, ValueError):
        raise ModelError(
            f"Cannot load the tokenizer of {name}. Give its Hub name or its folder with --tokenizer."
        ) from None
