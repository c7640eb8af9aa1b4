"""Rows labelled a second, beside Bespoke Curator in one run: on an instant stub, or on a real server."""

import argparse
import json
import os
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import pandas

from benchmarks.inputs import CHINESE_PARTS, recombined, texts_of
from benchmarks.timing import peer, timed
from humourkit.labelling import Progress, plan_run, run_labelling
from humourkit.models.server.client import served_models
from humourkit.prompts import answer_schema, instructions_for, load_taxonomy
from tests.support.processes import free_port, wait_until

TAXONOMY = load_taxonomy()
ONLY_JSON = {"zh": "\n只输出一个 JSON 对象。", "en": "\nOutput one JSON object and nothing else."}
JOKES = {"zh": "ccl2019/task2/test", "en": "semeval2017/homographic"}


def ordinary_job(language: str) -> dict:
    """The same labels in plain form: the primary mechanism, and a flag for each category."""
    names = [mechanism.id for mechanism in TAXONOMY.mechanisms]
    properties = {"primary_mechanism": {"type": "string", "enum": [*names, "none"]}}
    properties |= {category.id: {"type": "boolean"} for category in TAXONOMY.categories}
    schema = {
        "type": "object",
        "properties": properties,
        "required": list(properties),
        "additionalProperties": False,
    }
    return {
        "prompt": instructions_for(TAXONOMY, language).rpartition("\n#")[0] + ONLY_JSON[language],
        "schema": schema,
    }


def listing_job(language: str) -> dict:
    """The shortest form in `answer_forms` that may do: two places for the bonuses that are present."""
    schema, names = answer_schema(TAXONOMY), [*(bonus.id for bonus in TAXONOMY.bonuses), "none"]
    bonuses = {"type": "array", "items": {"type": "string", "enum": names}, "minItems": 2, "maxItems": 2}
    properties = {"bonuses": bonuses, "mechanisms": schema["properties"]["mechanisms"]}
    schema |= {"properties": properties, "required": list(properties)}
    return {"prompt": instructions_for(TAXONOMY, language), "schema": schema}


class Bench:
    def __init__(self, options: argparse.Namespace, scratch: Path) -> None:
        self.options, self.scratch = options, scratch

    def ours(self, texts: list[str], top_logprobs: int = 20, **running: object) -> float:
        """From a DataFrame to a finished run, with the leak check and the health summary."""
        options, started = self.options, time.perf_counter()
        out = tempfile.mkdtemp(dir=self.scratch)
        frame = pandas.DataFrame({"text": texts})
        plan = plan_run(
            frame,
            options.model,
            base_url=options.base_url,
            language=options.language,
            out=out,
            top_logprobs=top_logprobs,
        )
        result = run_labelling(plan, concurrency=options.concurrency, **running)
        assert result.complete, result.failures[:1]
        return result.asked / (time.perf_counter() - started)

    def curator(self, texts: list[str], job: dict) -> float:
        file = Path(tempfile.mkdtemp(dir=self.scratch)) / "job.json"
        file.write_text(json.dumps({**vars(self.options), **job, "texts": texts}), encoding="utf-8")
        timed([*peer("curator", "curator"), file])
        labelled, seconds = json.loads(file.with_suffix(".result").read_text())
        return labelled / seconds

    def compare(self, texts: list[str]) -> None:
        """Each pass marks its texts, so that none finds its jokes in the server's cache."""
        language = self.options.language
        same = {"prompt": instructions_for(TAXONOMY, language), "schema": answer_schema(TAXONOMY)}
        self.ours([f"Warm up, {at}" for at in range(4)])  # So that each rank has the prompt cached.
        rates = {"humourkit": self.ours([f"1 {text}" for text in texts])}
        rates["Curator, identical prompt and schema"] = self.curator([f"2 {text}" for text in texts], same)
        rates["Curator, ordinary JSON"] = self.curator(
            [f"3 {text}" for text in texts], ordinary_job(language)
        )
        if self.options.model == "instant":
            rates["humourkit, no probabilities"] = self.ours(texts, top_logprobs=0)
        else:
            marked = [f"4 {text}" for text in texts]
            rates["Curator, a list of the bonuses present"] = self.curator(marked, listing_job(language))
        for name, rate in rates.items():
            print(
                f"{name}: {rate:,.3f} rows a second; humourkit is {rates['humourkit'] / rate:.2f}x",
                flush=True,
            )

    def memory(self, texts: list[str]) -> None:
        def watch(progress: Progress) -> None:
            if progress.done % (progress.total // 4) == 0:
                print(f"{progress.done:,} answers: {resident()} MB in use", flush=True)

        print(f"{self.ours(texts, on_progress=watch):,.0f} rows a second, and peak {peak()} MB at the end")


def resident() -> int:
    """Unlike the peak, this shows growth that stays below what the leak check took."""
    return int(subprocess.check_output(["ps", "-o", "rss=", "-p", str(os.getpid())])) // 1000


def peak() -> int:
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // (10**6 if sys.platform == "darwin" else 1000)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--memory", action="store_true", help="Watch our memory, and run no peer.")
    parser.add_argument("--base-url", help="A real server. Default: an instant stub.")
    parser.add_argument("--model", default="instant")
    parser.add_argument("--language", choices=JOKES, default="zh", help="For a real server.")
    parser.add_argument("--rows", type=int, default=5000)
    parser.add_argument("--concurrency", type=int, default=64)
    options, stub = parser.parse_args(), None
    if not options.base_url:
        options.base_url = f"http://127.0.0.1:{(port := free_port())}/v1"
        stub = subprocess.Popen([sys.executable, "-m", "benchmarks.instant_server", str(port)])
    try:
        wait_until(lambda: served_models(options.base_url))
        with tempfile.TemporaryDirectory() as scratch:
            bench = Bench(options, Path(scratch))
            texts = (
                recombined(texts_of(*CHINESE_PARTS), options.rows)
                if stub
                else texts_of(JOKES[options.language])
            )
            (bench.memory if options.memory else bench.compare)(list(dict.fromkeys(texts))[: options.rows])
    finally:
        if stub:
            stub.kill()


if __name__ == "__main__":
    main()
