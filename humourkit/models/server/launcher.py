"""Starting a vLLM server on 127.0.0.1, and making sure that it stops."""

import logging
import os
import re
import shutil
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from humourkit.errors import ModelError
from humourkit.models.presets import Preset
from humourkit.models.server.hardware import shortfalls
from humourkit.models.server.providers import DEFAULT_PROVIDER

# What `vllm serve` runs. That command itself crashes in the CPU build that the tests use.
_SERVER_MODULE = "vllm.entrypoints.launchers.api_server.entry"
_log = logging.getLogger("humourkit")
_PRIVATE = {
    "VLLM_NO_USAGE_STATS": "1",
    "DO_NOT_TRACK": "1",
    "HF_HUB_DISABLE_TELEMETRY": "1",
    "RAY_USAGE_STATS_ENABLED": "0",
}
# vLLM's processes otherwise talk to each other through this machine's outside address.
_ON_ONE_MACHINE = {"VLLM_HOST_IP": "127.0.0.1", "GLOO_SOCKET_IFNAME": "lo", "NCCL_SOCKET_IFNAME": "lo"}
_SEVERAL_MACHINES = re.compile(r"[ =]ray\b|--nnodes|--data.parallel.address|--master.addr")
_COMMON_ARGS = (
    "--enable-prefix-caching",
    "--enable-prompt-tokens-details",
    # Otherwise a model can fill its answer with whitespace. Only the server's own flag stops that.
    "--structured-outputs-config",
    '{"backend":"xgrammar","disable_any_whitespace":true}',
)
_OTHER_WAY = "use a server that is already running: --model NAME --base-url http://HOST:8000/v1"


def loopback_url(port: int) -> str:
    """The API address of a server on this machine's `port`."""
    return f"http://127.0.0.1:{port}/v1"


def check_launchable(preset: Preset) -> None:
    """Raise ModelError, before anything is downloaded, if this machine cannot run the preset."""
    if lacking := list(shortfalls(preset, _environment(preset))):
        raise ModelError(
            f"No server on 127.0.0.1:{preset.port} serves {preset.model}, and one cannot be started: "
            f"{', and '.join(lacking)}. Put that right, or {_OTHER_WAY}"
        )


def server_command(preset: Preset, port: int) -> list[str]:
    """Return the command that starts the preset's server on a loopback port."""
    # -P keeps a user's own files in the working folder from shadowing vLLM's imports.
    server = [preset.python, "-P", "-m", _SERVER_MODULE, "--model", preset.model]
    return [*server, "--host", "127.0.0.1", *_COMMON_ARGS, *map(str, preset.args), "--port", str(port)]


def _environment(preset: Preset) -> dict[str, str]:
    local = {} if _SEVERAL_MACHINES.search(" ".join(map(str, preset.args))) else _ON_ONE_MACHINE
    environment = {
        **local,
        **os.environ,
        **{name: str(value) for name, value in preset.env.items()},
        **_PRIVATE,
    }
    tools = Path(shutil.which(preset.python) or preset.python).parent
    environment["PATH"] = os.pathsep.join([str(tools), environment.get("PATH", "")])
    environment.pop("VLLM_API_KEY", None)
    if key := DEFAULT_PROVIDER.key(loopback_url(preset.port)):
        environment["VLLM_API_KEY"] = key
    return environment


@contextmanager
def launched(preset: Preset, port: int, log: Path) -> Iterator[subprocess.Popen[bytes]]:
    """Start the preset's server on `port`, and wait for it. It stops when the block or this process ends."""
    from humourkit.models.server.client import served_models

    _log.info("Starting vLLM with %s. The first start downloads the model. Log: %s", preset.model, log)
    watchdog = [sys.executable, "-I", str(Path(__file__).with_name("watchdog.py"))]
    log.parent.mkdir(parents=True, exist_ok=True)
    with (
        log.open("wb") as output,
        subprocess.Popen(
            watchdog + server_command(preset, port),
            stdin=subprocess.PIPE,
            stdout=output,
            stderr=subprocess.STDOUT,
            env=_environment(preset),
            start_new_session=True,
        ) as process,
    ):
        deadline = time.monotonic() + preset.startup_seconds
        while not served_models(loopback_url(port), timeout=2):
            if process.poll() is not None:
                raise ModelError(f"vLLM stopped while starting. {log_tail(log)}")
            if time.monotonic() > deadline:
                raise ModelError(f"vLLM was not ready after {preset.startup_seconds:g} s. {log_tail(log)}")
            time.sleep(0.5)
        yield process


def log_tail(log: Path) -> str:
    """The last errors in a server's log, or else its last lines, to end a message with."""
    lines = log.read_text(encoding="utf-8", errors="replace").splitlines()
    errors = [line for line in lines if "Error" in line or "error:" in line]
    return "\n".join([f"From {log}:", *(line[:400] for line in (errors or lines)[-5:])])
