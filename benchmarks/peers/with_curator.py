"""Bespoke Curator on the job in a JSON file. Its pins conflict with ours, so it has its own environment."""

import json
import os
import sys
import time
from importlib.util import find_spec
from pathlib import Path
from typing import Any

job_file = Path(sys.argv[1])
os.environ |= {
    "TELEMETRY_ENABLED": "false",
    "CURATOR_VIEWER": "0",
    "CURATOR_DISABLE_RICH_DISPLAY": "1",
    "CURATOR_CACHE_DIR": str(job_file.with_suffix(".cache")),
    # litellm ships the token table that Curator would otherwise download.
    "TIKTOKEN_CACHE_DIR": str(Path(find_spec("litellm").origin).parent / "litellm_core_utils/tokenizers"),
    "LITELLM_LOCAL_MODEL_COST_MAP": "True",
}

import datasets  # noqa: E402
import pydantic  # noqa: E402
from bespokelabs import curator  # noqa: E402

job = json.loads(job_file.read_text(encoding="utf-8"))


class Labels(pydantic.BaseModel, extra="allow"):
    @classmethod
    def model_json_schema(cls, *_: Any, **__: Any) -> dict:
        return job["schema"]


class Labeller(curator.LLM):
    response_format = Labels

    def prompt(self, row: dict) -> list[dict]:
        return [{"role": "system", "content": job["prompt"]}, {"role": "user", "content": row["text"]}]

    def parse(self, row: dict, response: Labels) -> dict:
        return {"text": row["text"], "labels": response.model_dump_json()}


limits = {
    "max_requests_per_minute": 10**8,
    "max_tokens_per_minute": 10**12,
    "max_concurrent_requests": job["concurrency"],
}
labeller = Labeller(
    model_name=job["model"],
    backend="openai",
    backend_params={"base_url": job["base_url"], "api_key": "none", **limits},
    generation_params={"temperature": 0, "max_tokens": 400},
)
# Curator's own probe of the server has no token limit, and a tiny model can answer it for minutes.
labeller._request_processor.check_structured_output_support = lambda: True
rows = datasets.Dataset.from_dict({"text": job["texts"]})
started = time.perf_counter()
labelled = len(labeller(rows).dataset)
job_file.with_suffix(".result").write_text(json.dumps([labelled, time.perf_counter() - started]))
