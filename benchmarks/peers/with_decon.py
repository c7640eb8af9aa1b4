"""AllenAI's decon on one core, with its defaults. It prints the rows that it found, counted from 0."""

import json
import sys
from contextlib import redirect_stdout
from pathlib import Path

import decon

rows, dump = sys.argv[1:3]
Path("evals").mkdir()
with (
    Path(rows).open(encoding="utf-8") as given,
    Path("evals/jokes.jsonl").open("w", encoding="utf-8") as evals,
):
    for row, line in enumerate(given):
        record = {"eval_key": "jokes", "eval_instance_index": row, "doc_id": row + 1, "split": "test"}
        print(json.dumps(record | {"question": json.loads(line)["text"]}), file=evals)
with redirect_stdout(sys.stderr):
    decon.detect(decon.Config(dump, "evals", "reports", worker_threads=1))
lines = (line for report in Path("reports").rglob("*.jsonl") for line in report.read_bytes().splitlines())
print(json.dumps(sorted({json.loads(line)["eval_instance_index"] for line in lines})))
