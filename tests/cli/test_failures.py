"""A command that cannot run names the cause and exits 2. Exit 1 is only ever a finding."""

import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from humourkit.cli.failures import exit_code_of
from humourkit.models.local.loader import load_errors_explained
from tests.support.needs import slow

linux = pytest.mark.skipif(sys.platform != "linux", reason="needs /dev/full and a cap on memory")
PROGRAM = [sys.executable, "-m", "humourkit"]


def _capped(megabytes):
    import resource

    return lambda: resource.setrlimit(resource.RLIMIT_AS, (megabytes << 20,) * 2)


@pytest.mark.parametrize(
    "value",
    ["x = " + "[" * 5000 + "]" * 5000, "x = " + "{a=" * 300 + "1" + "}" * 300, "a." * 100_000 + "a = 1"],
    ids=["lists", "tables", "keys"],
)
@pytest.mark.parametrize(
    ("name", "command"),
    [
        ("humourkit.toml", "label run demo --model rules"),
        ("pyproject.toml", "audit leakage --against demo"),
        ("mine.toml", "label taxonomy --taxonomy mine.toml"),
    ],
)
def test_deeply_nested_toml(cli, value, name, command):
    Path(name).write_text(value)
    ran = cli(command)
    assert (ran.code, f"{name} is nested too deeply" in ran.err) == (2, True)


@pytest.mark.parametrize(
    "text", ["tool = 1", "tool.humourkit = []", "models.rules.env = 1", "x = " + "9" * 5000]
)
def test_settings_of_the_wrong_shape(cli, text):
    Path("humourkit.toml").write_text(text)
    assert cli("label run demo --model rules").code == 2


@linux
@pytest.mark.parametrize("command", ["audit corpora", "audit corpora --json", "--version"])
def test_a_full_or_closed_standard_output(command):
    with Path("/dev/full").open("w") as full:
        ran = subprocess.run([*PROGRAM, *command.split()], stdout=full, stderr=subprocess.PIPE, text=True)
    assert (ran.returncode, "disk is full" in ran.stderr, ran.stderr.count("\n")) == (2, True, 1)
    reading, writing = os.pipe()
    os.close(reading)
    ran = subprocess.run([*PROGRAM, *command.split()], stdout=writing, stderr=subprocess.PIPE)
    os.close(writing)
    assert (ran.returncode, ran.stderr) == (141, b"")


@pytest.mark.parametrize(
    "cause",
    [
        MemoryError(),
        OSError("libtorch_cpu.so: failed to map segment from shared object"),
        RuntimeError("can't start new thread"),
        RuntimeError("DefaultCPUAllocator: can't allocate memory: you tried to allocate 9 bytes"),
    ],
)
def test_lack_of_memory_is_named_whatever_a_library_blames(capsys, cause):
    def load():
        with load_errors_explained("a-model"):
            try:
                raise cause
            except Exception:
                raise ValueError("This needs a library that is not installed.") from None

    assert exit_code_of(load) == 2
    assert capsys.readouterr().err.startswith("Error: Ran out of memory")


@linux
@pytest.mark.parametrize("megabytes", [30, 60, 90, 120, 160, 2000])
def test_a_cap_on_memory(megabytes):
    command = [*PROGRAM, "audit", "report", "demo"]
    ran = subprocess.run(command, preexec_fn=_capped(megabytes), capture_output=True, text=True, timeout=100)
    assert "Traceback" not in ran.stderr
    if ran.returncode or megabytes < 100:
        assert (ran.returncode, f"capped at {megabytes} MB" in ran.stderr) == (2, True)
    assert ran.returncode == 0 or megabytes < 2000


def _watched(statement):
    program = (
        f"import os, sys, time, humourkit.cli.failures as f\ndef go(): {statement}\nf.run_as_program(go)"
    )
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    return subprocess.Popen([sys.executable, "-c", program], preexec_fn=_capped(500), text=True, **pipes)


@linux
@pytest.mark.parametrize(
    ("statement", "code"),
    [
        ("os._exit(1)", 2),
        ("os.abort()", 2),
        ("os.kill(os.getpid(), 2); time.sleep(9)", 2),
        ("sys.exit(1)", 1),
    ],
)
def test_under_a_cap_a_native_crash_is_no_finding(statement, code):
    with _watched(statement) as process:
        errors = process.communicate()[1]
    assert (process.returncode, "memory" in errors) == (code, code == 2)


@linux
@slow
def test_under_a_cap_a_library_that_asks_for_memory_for_ever_is_stopped():
    ask = "malloc(400 << 20)"
    fill = "import ctypes, mmap; malloc = ctypes.CDLL(None).malloc; held = mmap.mmap(-1, 450 << 20)"
    with _watched(f"{fill}; any({ask} for _ in range(10**7))") as process:
        errors = process.communicate()[1]
    assert (process.returncode, "most likely because it ran out of memory" in errors) == (2, True)


@linux
@pytest.mark.parametrize(("name", "code"), [("SIGINT", 130), ("SIGTERM", 143), ("SIGKILL", -9)])
def test_under_a_cap_a_signal_still_stops_the_work(name, code):
    with _watched("print(flush=True); time.sleep(600)") as process:
        process.stdout.readline()
        process.send_signal(getattr(signal, name))
        # The pipes close only when the working process has ended too.
        assert (process.communicate(timeout=60), process.returncode) == (("", ""), code)
