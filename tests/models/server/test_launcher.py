import json
import math
import os
import shutil
import signal
import sys
from collections import Counter
from pathlib import Path

import pytest
import regex

from humourkit.models import find_preset
from humourkit.models.server.client import served_models
from humourkit.prompts import instructions_for, load_taxonomy
from tests.support import stub_server
from tests.support.processes import free_port, start, wait_until

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="vLLM does not run on Windows")
RUN = "label run demo --limit 4 --out run --model local-35b"


def configure(port, *args, device="cpu"):
    """Point the preset at a port of the test's own, and at a stub that poses as vLLM."""
    module = Path("site/vllm/entrypoints/launchers/api_server/entry.py")
    module.parent.mkdir(parents=True)
    shutil.copy(stub_server.__file__, module)
    Path("humourkit.toml").write_text(
        f'[models.local-35b]\nport = {port}\ndevice = "{device}"\n'
        f'args = {json.dumps(args)}\nenv.PYTHONPATH = "site"'
    )


def launched():
    return json.loads(Path("launched.json").read_text())


def is_running():
    try:
        os.kill(launched()["pid"], 0)
    except ProcessLookupError:
        return False
    return True


def test_a_server_that_is_up_with_either_build_is_used(cli, server):
    server.model = find_preset("local-35b").also_serves[0]
    configure(server.server_port)
    assert cli(RUN, "--json").json["model"] == server.model
    assert (len(server.asked()), Path("launched.json").exists()) == (4, False)


def test_otherwise_one_is_started_privately_and_stopped(cli, server):
    configure(server.server_port, "--tensor-parallel-size", "2")
    assert cli(RUN).code == 0
    assert (server.asked(), is_running()) == ([], False)
    arguments = " ".join(launched()["argv"])
    assert "--host 127.0.0.1" in arguments
    assert "--tensor-parallel-size 2" in arguments
    assert launched()["env"].items() >= {"VLLM_NO_USAGE_STATS": "1", "DO_NOT_TRACK": "1"}.items()
    assert launched()["env"]["VLLM_HOST_IP"] == "127.0.0.1"
    Path("launched.json").unlink()
    assert (cli(RUN).code, Path("launched.json").exists()) == (0, False)


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_the_server_stops_however_the_run_ends(stop):
    configure(free_port(), "--hang")
    with start(RUN) as process:
        wait_until(Path("asked").exists)
        assert is_running()
        process.send_signal(stop)
    wait_until(lambda: not is_running())


def test_a_crash_at_start_up_shows_its_cause(cli):
    configure(free_port(), "--crash")
    ran = cli(RUN)
    assert (ran.code, "not enough memory" in ran.err) == (2, True)


def test_without_vllm_or_a_gpu_it_says_what_to_do(cli, monkeypatch):
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "")
    Path("humourkit.toml").write_text(f'[models.local-35b]\nport = {free_port()}\npython = "no-such-python"')
    for command in (RUN, "label serve local-35b"):
        ran = cli(command)
        assert ran.code == 2
        assert all(
            words in ran.err for words in ("vLLM is not installed", '".[vllm]"', "no GPU", "--base-url")
        )
    assert not Path("run").exists()


def pose_as_nvidia_smi(monkeypatch, *gpus):
    program = Path("bin/nvidia-smi")
    program.parent.mkdir()
    program.write_text("#!/bin/sh\n" + "".join(f"echo '{gpu}, GPU-{at}a'\n" for at, gpu in enumerate(gpus)))
    program.chmod(0o755)
    monkeypatch.setenv("PATH", f"{program.parent.resolve()}{os.pathsep}{os.environ['PATH']}")
    monkeypatch.delenv("CUDA_VISIBLE_DEVICES", raising=False)


A100, L40S, RTX4090 = "580.65.06, 40960, 40400", "580.65.06, 46068, 45500", "590.44, 24564, 24100"


@pytest.mark.parametrize(
    ("gpus", "visible", "message"),
    [
        ([A100], None, "needs 48 GB of GPU memory, and has 40 GB"),
        ([L40S, A100], "1", "has 40 GB"),
        ([L40S, A100], "GPU-1a,0", "has 40 GB"),
        ([RTX4090, RTX4090], None, "--tensor-parallel-size 2"),
        (["580.65.06, 81559, 30000"], None, "other programs leave only 31 GB"),
        (["550.54.15, 81559, 81000"], None, "needs NVIDIA driver 580 or later, and this one is 550.54.15"),
        ([L40S], "", "no GPU"),
    ],
)
def test_memory_and_driver_are_checked_before_anything_starts(cli, monkeypatch, gpus, visible, message):
    pose_as_nvidia_smi(monkeypatch, *gpus)
    if visible is not None:
        monkeypatch.setenv("CUDA_VISIBLE_DEVICES", visible)
    configure(free_port(), device="gpu")
    ran = cli("label serve local-35b")
    assert (ran.code, message in ran.err, Path("launched.json").exists()) == (2, True, False)


@pytest.mark.parametrize(
    ("gpus", "more"),
    [([L40S], ""), ([RTX4090] * 2, "-tp 2"), (["580.1, [N/A], [N/A]"], ""), ([A100], "-dp 8")],
)
def test_enough_memory_lets_it_start(cli, monkeypatch, gpus, more):
    pose_as_nvidia_smi(monkeypatch, *gpus)
    configure(free_port(), "--crash", device="gpu")
    assert "vLLM stopped while starting" in cli("label serve local-35b --", more).err


def test_the_35b_prompts_fill_a_block_of_its_cache(cli, server):
    """Qwen's tokenizer splits text much like this, and seldom joins over four Chinese characters."""
    pieces = regex.compile(r"[^\r\n\p{L}\p{N}]?\p{L}+|\p{N}| ?[^\s\p{L}\p{N}]+[\r\n]*|\s*[\r\n]+|\s+").findall
    server.model = find_preset("local-35b").model
    configure(server.server_port)
    english, chinese = (
        cli(RUN, "--dry-run --json --language", code).json["messages"][0]["content"] for code in ("en", "zh")
    )
    # It takes 1,001 tokens for the Chinese prompt without the answer's form.
    plain = instructions_for(load_taxonomy(), "zh")
    new = Counter(pieces(chinese)) - Counter(pieces(plain))
    added = sum(math.ceil(len(regex.findall(r"\p{Han}", piece)) / 4) or 1 for piece in new.elements())
    assert min(len(pieces(english)), 1001 + added) > 1056


def test_serve_stays_up_for_runs_until_interrupted(cli):
    configure(port := free_port())
    with start("label serve local-35b -- --data-parallel-size 4 --data-parallel-backend ray") as process:
        wait_until(lambda: served_models(f"http://127.0.0.1:{port}/v1"))
        first = launched()["pid"]
        assert "--data-parallel-size 4 --data-parallel-backend ray" in " ".join(launched()["argv"])
        assert (cli(RUN).code, launched()["pid"], is_running()) == (0, first, True)
        process.send_signal(signal.SIGINT)
        process.communicate()
    assert (process.returncode, is_running()) == (0, False)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ("", "The presets are local-35b"),
        ("[models.x]\nmodle = 'a'", "unknown key 'modle'"),
        ("[models.x]\nport = 1", "needs a line"),
    ],
)
def test_a_bad_preset_is_named(cli, settings, message):
    Path("humourkit.toml").write_text(settings)
    assert message in cli("label run demo --model x").err
