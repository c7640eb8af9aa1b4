"""A real vLLM server on the CPU, started by our own launcher. Its labels mean nothing: the model is tiny."""

import os
from pathlib import Path

import pytest

from humourkit.labelling import open_run
from tests.support.needs import unavailable
from tests.support.processes import free_port

PRESET = """
[models.tiny]
model = "HuggingFaceTB/SmolLM2-135M-Instruct"
python = "{environment}/bin/python"
port = {port}
device = "cpu"
concurrency = 16
startup_seconds = 600
args = ["--dtype", "float32", "--max-model-len", "8192", "--enforce-eager", "--no-enable-chunked-prefill"]

[models.tiny.env]
VLLM_HOST_IP = "127.0.0.1"
GLOO_SOCKET_IFNAME = "lo"
VLLM_CPU_KVCACHE_SPACE = "1"
VLLM_CPU_OMP_THREADS_BIND = "nobind"
OMP_NUM_THREADS = "1"
LD_PRELOAD = "{environment}/lib/libiomp5.so"
"""


def test_real_rows_are_labelled_with_no_failure(real, cli):
    environment, rows = (
        os.environ.get("HUMOURKIT_TEST_VLLM"),
        int(os.environ.get("HUMOURKIT_TEST_VLLM_ROWS", 6)),
    )
    if environment == "unsupported-cpu":
        pytest.skip("this processor cannot run vLLM")
    if not environment:
        unavailable("HUMOURKIT_TEST_VLLM does not name an environment with vllm-cpu")
    Path("humourkit.toml").write_text(PRESET.format(environment=environment, port=free_port()))
    ran = cli(f"label run ccl2019/task2/test --model tiny --limit {rows} --out run --json")
    assert ran.code == 0, ran.err + ran.out
    assert (ran.json["labelled"], ran.json["failures"]) == (rows, [])
    assert ran.json["cache_hit_rate"] > 0.5
    for answer in (record.answer for record in open_run("run").records()):
        assert sum(answer.primary_probabilities.values()) == pytest.approx(1)
        assert answer.primary_probabilities[answer.primary] > 1 / 11
        assert len(answer.probabilities) == 16
        assert all(0 < p < 1 for p in answer.probabilities.values())
