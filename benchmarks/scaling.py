"""Every command and its Python function, on 100 rows, the usual size and ten times that."""

import argparse
import shlex
import sys
from functools import partial

from benchmarks.jobs import AUDITS, LABELS, MEASURES
from benchmarks.timing import HUMOURKIT, made, timed

SIZES = ("small", "usual", "large")
# Each input's shape, threshold and sizes. A story is ten jokes long.
INPUTS = {
    "chinese": ("recombined", 0.8, (100, 41_000, 411_000)),
    "oneliners": ("oneliners", 0.8, (100, 10_000, 100_000)),
    "stories": ("stories", 0.8, (100, 2_000, 20_000)),
    "mixed": ("mixed", 0.8, (100, 10_000, 100_000)),
    "template": ("template", 0.8, (100, 10_000, 100_000)),
    "low": ("recombined", 0.55, (100, 10_000, 100_000)),
    "labels": ("recombined", 0.8, (100, 21_000, 210_000)),
    "measures": ("oneliners", 0.8, (100, 200, 2_000)),
}
JOBS = AUDITS | LABELS | MEASURES


def measure(job: str, name: str, size: int, interfaces: list[str]) -> None:
    shape, threshold, sizes = INPUTS[name]
    rows, (command, call) = sizes[size], JOBS[job]
    if job == "study":  # Random answers tie on most rows, and a study needs 40 that do not.
        rows = max(rows, 200)
    paths = {
        "file": made(f"{shape}-{rows}.csv"),
        "other": made(f"{shape}-{max(100, rows // 10)}.csv"),
        "prompt": made("english.txt" if shape == "oneliners" else "chinese.txt"),
    }
    if job in LABELS:
        paths |= {"run": made(f"{shape}-{rows}.run"), "person": made(f"{shape}-{rows}.person")}
    quoted = {key: shlex.quote(str(path)) for key, path in paths.items()}
    arguments = shlex.split(command.format(**quoted, threshold=f"--threshold {threshold}"))
    python = call.format(**{key: str(path) for key, path in paths.items()}, number=threshold)
    runs = {
        "command": partial(timed, [*HUMOURKIT, *arguments]),
        "python": partial(
            timed,
            [sys.executable, "-m", "benchmarks.jobs", python, paths["file"], paths["other"]],
            inner=True,
        ),
    }
    timings = (f"{interface} {runs[interface]()}" for interface in interfaces)
    print(f"{job:13}{name:10}{rows:8,}", *timings, sep="   ", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    choices = {
        "jobs": [*JOBS],
        "inputs": [*INPUTS],
        "sizes": SIZES,
        "interfaces": ["command", "python"],
    }
    for option, names in choices.items():
        parser.add_argument(f"--{option}", nargs="+", choices=names, default=names)
    asked = parser.parse_args()
    for name in asked.inputs:
        fitting = {"labels": LABELS, "measures": MEASURES}.get(name, AUDITS)
        for job in (job for job in asked.jobs if job in fitting):
            for size in asked.sizes:
                measure(job, name, SIZES.index(size), asked.interfaces)


if __name__ == "__main__":
    main()
