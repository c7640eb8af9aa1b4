import json
import os
import shutil
import signal
import sys
from pathlib import Path

import pytest

from humourkit.models import find_preset
from humourkit.models.server.client import served_models
from tests.support import stub_server
from tests.support.processes import free_port, start, wait_until

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="vLLM does not run on Windows")
RUN = "label run demo --limit 4 --out run --model local-35b"


def configure(port, *args):
    """Point the preset at a port of the test's own, and at a stub that poses as vLLM."""
    module = Path("site/vllm/entrypoints/launchers/api_server/entry.py")
    module.parent.mkdir(parents=True)
    shutil.copy(stub_server.__file__, module)
    Path("humourkit.toml").write_text(
        f'[models.local-35b]\nport = {port}\ndevice = "cpu"\n'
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
