"""Whether this machine can run a preset's vLLM. vLLM itself finds out only after it has the weights."""

import argparse
import csv
import json
import math
import shutil
import subprocess
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from humourkit.models.presets import Preset

# torch's version file is read by itself, since importing torch takes seconds.
_PROBE = """
import importlib.util, json, os, runpy
torch = importlib.util.find_spec("torch")
built = runpy.run_path(os.path.join(os.path.dirname(torch.origin), "version.py")) if torch else {}
print(json.dumps([bool(importlib.util.find_spec("vllm")), built.get("cuda"), built.get("hip")]))
"""
_OLDEST_DRIVER = {12: 525, 13: 580}
_CUDA_OF_THE_EXTRA = "13"
_MEBIBYTES_IN_A_GB = 1e9 / 2**20
# A card that is sold as 48 GB reports 47.7 or more, and a little of that is never free.
_SLACK = 0.96
_SPLITS = {"--tensor-parallel-size": "-tp", "--pipeline-parallel-size": "-pp", "--data-parallel-size": "-dp"}


def shortfalls(preset: Preset, environment: Mapping[str, str]) -> Iterator[str]:
    """Yield a clause for each thing that the preset's server would lack: vLLM, a GPU, a driver or memory."""
    has_vllm, cuda, hip = _installed(preset, environment)
    if not has_vllm:
        yield f'vLLM is not installed for {preset.python} (in a clone: pip install ".[vllm]", on Linux)'
    if preset.device != "gpu":
        return
    needed, visible = preset.gpu_memory_gb, environment.get("CUDA_VISIBLE_DEVICES")
    has_amd = visible not in ("", "-1") and Path("/dev/kfd").exists()
    if has_amd and hip:
        return
    if not (gpus := _nvidia_gpus(visible)):
        size = f" (it needs {needed:g} GB of GPU memory)" if needed else ""
        yield "an AMD GPU needs vLLM's ROCm build" if has_amd else f"no GPU was found{size}"
        return
    major, driver = int((cuda or _CUDA_OF_THE_EXTRA).partition(".")[0]), gpus[0][0]
    if int(driver.partition(".")[0]) < (oldest := _OLDEST_DRIVER.get(major, 0)):
        yield f"its CUDA {major} build needs NVIDIA driver {oldest} or later, and this one is {driver}"
    used = gpus[: (count := _gpus_wanted(preset.args))]
    # More GPUs than these must be on other machines. One that shares the system's memory reports none.
    if len(used) == count and all(size.isdigit() for _, *sizes in used for size in sizes):
        total, free = (sum(int(gpu[at]) for gpu in used) / _MEBIBYTES_IN_A_GB for at in (1, 2))
        if total < _SLACK * needed:
            more = f"-- --tensor-parallel-size {2 * count}"
            split = f" (`label serve {preset.name} {more}` uses more GPUs)" if len(gpus) >= 2 * count else ""
            yield f"it needs {needed:g} GB of GPU memory, and has {total * 1e9 / 2**30:.0f} GB{split}"
        elif free < _SLACK * needed:
            yield f"it needs {needed:g} GB of GPU memory, and other programs leave only {free:.0f} GB free"


def _installed(preset: Preset, environment: Mapping[str, str]) -> tuple[bool, str | None, str | None]:
    """Whether the preset's Python has vLLM, and the CUDA and ROCm versions that its torch was built for."""
    if not shutil.which(preset.python):
        return False, None, None
    ran = subprocess.run(
        [preset.python, "-P", "-c", _PROBE], env=environment, capture_output=True, check=False
    )
    has_vllm, cuda, hip = (False, None, None) if ran.returncode else json.loads(ran.stdout.splitlines()[-1])
    return has_vllm, cuda, hip


def _nvidia_gpus(visible: str | None) -> list[Sequence[str]]:
    """The driver's version, and the total and free mebibytes, of each GPU that CUDA would use, in order."""
    if not (program := shutil.which("nvidia-smi")):
        return []
    query = ["--query-gpu=driver_version,memory.total,memory.free,uuid", "--format=csv,noheader,nounits"]
    ran = subprocess.run([program, *query], capture_output=True, text=True, check=False)
    gpus = [] if ran.returncode else list(csv.reader(ran.stdout.splitlines(), skipinitialspace=True))
    if visible is None:
        return [gpu[:3] for gpu in gpus]
    if visible.startswith("MIG"):  # A slice of a GPU, whose size is not listed.
        return [(gpu[0], "", "") for gpu in gpus[:1]]
    names = [name.strip() for name in visible.split(",") if name.strip()]
    return [
        gpu[:3]
        for name in names
        for at, gpu in enumerate(gpus)
        if name == str(at) or gpu[-1].startswith(name)
    ]


def _gpus_wanted(args: Sequence[object]) -> int:
    parser = argparse.ArgumentParser(allow_abbrev=False, add_help=False)
    for names in _SPLITS.items():
        parser.add_argument(*names, nargs="?", default="1", const="1")
    sizes = vars(parser.parse_known_args([str(arg).replace("_", "-") for arg in args])[0]).values()
    return math.prod(int(size) for size in sizes if size.isdigit())
