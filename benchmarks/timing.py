"""Timing whole processes. Nothing heavy is imported, as a child's peak memory starts from its parent's."""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

ROOT = Path(__file__).parents[1]
# Inputs and peers' environments are kept here between runs. Git ignores it.
KEPT = ROOT / ".benchmarks"
HUMOURKIT = (sys.executable, "-m", "humourkit")


@dataclass(frozen=True)
class Timing:
    seconds: float
    megabytes: float
    output: str
    cpu_seconds: float = 0

    def __str__(self) -> str:
        return f"{self.seconds:7.2f} s {self.megabytes:6,.0f} MB"


def timed(command: Sequence[object], *, inner: bool = False, first_run: bool = False) -> Timing:
    """Run a command in an empty folder.

    With `inner`, the time is what the command prints last. A `first_run` finds nothing compiled.
    """
    with tempfile.TemporaryDirectory() as folder, tempfile.TemporaryFile() as errors:
        environment = {**os.environ, "PYTHONPATH": str(ROOT)}
        if data := os.environ.get("HUMOURKIT_DATA"):
            environment["HUMOURKIT_DATA"] = str(Path(data).resolve())
        if first_run:
            environment["NUMBA_CACHE_DIR"] = folder
        started = time.perf_counter()
        with subprocess.Popen(
            list(map(str, command)), cwd=folder, env=environment, stdout=subprocess.PIPE, stderr=errors
        ) as process:
            output = process.stdout.read().decode()
            _, status, usage = os.wait4(process.pid, 0)
            seconds, process.returncode = time.perf_counter() - started, os.waitstatus_to_exitcode(status)
        errors.seek(0)
        # A gate that finds something exits 1 too, but with no traceback.
        if process.returncode not in (0, 1) or b"Traceback" in errors.read():
            errors.seek(0)
            sys.exit(f"{' '.join(map(str, command))} failed:\n{errors.read().decode()[-2000:]}")
    megabytes = usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)
    return Timing(
        float(output.split()[-1]) if inner else seconds, megabytes, output, usage.ru_utime + usage.ru_stime
    )


def typical(run: Callable[[], Timing]) -> Timing:
    """The median of five runs if they take under 4 s, and otherwise one."""
    timings = [run()]
    timings += [run() for _ in range(4) if timings[0].seconds < 4]
    return replace(timings[-1], seconds=statistics.median(timing.seconds for timing in timings))


def made(name: str, maker: str = "inputs") -> Path:
    """An input, by its name in the module `maker` of the benchmarks."""
    if not (KEPT / name).exists():
        KEPT.mkdir(exist_ok=True)
        subprocess.run([sys.executable, "-m", f"benchmarks.{maker}", KEPT / name], cwd=ROOT, check=True)
    return KEPT / name


def peer(name: str, own_group: str | None = None, base: str | None = None) -> tuple[Path | str, ...]:
    """How to run a peer's script. One whose pins conflict with ours gets an environment of its own.

    That is made from the Python at `base`, or else from this one.
    """
    python = Path(sys.executable)
    if own_group:
        python, ready = KEPT / own_group / "bin/python", KEPT / own_group / "ready"
        if not ready.exists():
            print(f"Installing the {own_group} group in {python.parents[1]}", flush=True)
            subprocess.run(
                [base or sys.executable, "-m", "venv", "--upgrade-deps", python.parents[1]], check=True
            )
            subprocess.run([python, "-m", "pip", "install", "-q", "--group", own_group], cwd=ROOT, check=True)
            ready.touch()
    return python, "-P", ROOT / f"benchmarks/peers/with_{name}.py"
