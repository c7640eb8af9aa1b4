"""Real llama.cpp and Ollama servers. Their labels mean nothing, since the model is tiny."""

import os

import pytest

from humourkit.labelling import open_run
from tests.support.made_up import write_csv
from tests.support.needs import unavailable
from tests.support.real_servers import llama_cpp, ollama, write_gguf

JOKES = ["My kettle sulks on Mondays.", "The lighthouse asked for a night off."]
TOO_LONG = " ".join(f"Day {day}: the map is still wrong." for day in range(120))


def programs(variable):
    folder = os.environ.get(variable) or unavailable(f"{variable} does not name a folder with that server")
    if folder == "unsupported-cpu":
        pytest.skip("there is no build of that server for this processor")
    return folder


@pytest.fixture(scope="module")
def tiny_gguf(tmp_path_factory):
    return lambda: write_gguf(tmp_path_factory.mktemp("gguf") / "tiny.gguf")


def check_run(cli, url, provider):
    write_csv("jokes.csv", [(joke, 1) for joke in [*JOKES, TOO_LONG]])
    result = cli("label run jokes.csv --model tiny --out run --concurrency 1 --json --base-url", url).json
    run = open_run("run")
    assert (result["labelled"], run.configuration.sampling["provider"]) == (2, provider), result["failures"]
    assert ([failure["text"] for failure in result["failures"]], result["rerun_helps"]) == ([TOO_LONG], False)
    stored = [p for r in run.records() if r.answer for p in (r.answer.probabilities or {}).values()]
    assert len(stored) == 32 - result["absent_probabilities"] > 0
    assert all(0 < p < 1 for p in stored)


def test_llama_cpp(cli, tiny_gguf, tmp_path):
    folder, options = (
        programs("HUMOURKIT_TEST_LLAMA_CPP"),
        ["--ctx-size", "2048", "--threads", "1", "--parallel", "1"],
    )
    with llama_cpp(folder, tiny_gguf(), tmp_path, *options) as url:
        check_run(cli, url, "llama.cpp")


def test_ollama(cli, tiny_gguf, tmp_path):
    with ollama(programs("HUMOURKIT_TEST_OLLAMA"), tmp_path) as (url, create):
        modelfile = f"FROM {tiny_gguf()}\nPARAMETER num_ctx 2048\nPARAMETER num_thread 1\n"
        create("tiny", modelfile)
        check_run(cli, url, "ollama")
        create("tiny", f"{modelfile}PARAMETER top_k 1\n")
        ran = cli("label run jokes.csv --model tiny --out run --base-url", url)
        assert (ran.code, "another model behind the same name" in ran.err) == (2, True)
