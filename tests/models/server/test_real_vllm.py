"""A real vLLM server on the CPU, started by our own launcher. Its labels mean nothing: the model is tiny."""

import os
import subprocess
from pathlib import Path

import pytest

from humourkit.labelling import open_run
from humourkit.models import find_preset
from humourkit.models.server.launcher import server_command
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
VLLM_CPU_KVCACHE_SPACE = "1"
VLLM_CPU_OMP_THREADS_BIND = "nobind"
OMP_NUM_THREADS = "1"
LD_PRELOAD = "{environment}/lib/libiomp5.so"
"""


PARSE = """
import json, sys
from vllm.entrypoints.launchers.cli_args import make_arg_parser, validate_parsed_serve_args
from vllm.reasoning import ReasoningParserManager
from vllm.utils.argparse_utils import FlexibleArgumentParser

options = make_arg_parser(FlexibleArgumentParser()).parse_args(sys.argv[1:])
validate_parsed_serve_args(options)
ReasoningParserManager.get_reasoning_parser(options.reasoning_parser)
print(json.dumps([options.max_num_seqs, options.enable_prefix_caching, options.language_model_only]))
"""


@pytest.fixture
def environment():
    found = os.environ.get("HUMOURKIT_TEST_VLLM")
    if found == "unsupported-cpu":
        pytest.skip("this processor cannot run vLLM")
    return found or unavailable("HUMOURKIT_TEST_VLLM does not name an environment with vllm-cpu")


def test_vllms_own_parser_takes_the_35b_presets_arguments(environment):
    command = server_command(find_preset("local-35b"), 8000)
    parsed = subprocess.run(
        [f"{environment}/bin/python", "-c", PARSE, *command[command.index("--model") :]],
        env={**os.environ, "VLLM_NO_USAGE_STATS": "1", "DO_NOT_TRACK": "1", "HF_HUB_OFFLINE": "1"},
        capture_output=True,
        text=True,
    )
    assert parsed.stdout.splitlines()[-1:] == ["[64, true, true]"], parsed.stderr


def test_real_rows_are_labelled_with_no_failure(environment, real, cli):
    rows = int(os.environ.get("HUMOURKIT_TEST_VLLM_ROWS", 6))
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
