"""Whole commands: wall time and peak memory. Arguments choose the commands that contain them."""

import os
import pydoc_data.topics
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

CHINESE = "ccl2019/task1 ccl2019/task2/test chinesepun ccl2018"
AGAINST = " ".join(f"--against {name}" for name in CHINESE.split())
COMMANDS = [
    "--help",
    "audit report demo --out page.html --overwrite",
    "audit duplicates ccl2019",
    "audit leakage",
    f"audit duplicates {CHINESE}",
    f"audit report {CHINESE} --out page.html --overwrite",
    f"audit leakage chinese.txt {AGAINST}",
    "audit split 41000.csv --out parts --overwrite",
    "audit dedupe 41000.csv --out clean.csv --overwrite",
    "audit duplicates 411000.csv",
    "audit leakage chinese.txt --against 411000.csv",
    "audit dedupe 411000.csv --out clean.csv --overwrite",
    "audit report 411000.csv --out page.html --overwrite",
    "audit report hahackathon --out page.html --overwrite",
    "audit duplicates rjokes",
    "audit leakage english.txt --against rjokes",
    "audit report rjokes --out page.html --overwrite",
]


def prepare(folder: Path) -> None:
    from benchmarks.inputs import CHINESE_PARTS, recombined, texts_of
    from humourkit.corpora import Table, write_table
    from humourkit.prompts import instructions_for, load_taxonomy

    texts = texts_of(*CHINESE_PARTS)
    for rows in (41_000, 411_000):
        labels = [1 + 2 * (row % 3) for row in range(rows)]
        write_table(Table({"text": recombined(texts, rows), "label": labels}), folder / f"{rows}.csv")
    chinese = "\n".join([instructions_for(load_taxonomy()), *texts_of("demo")])
    (folder / "chinese.txt").write_text(chinese[:5000], encoding="utf-8")
    (folder / "english.txt").write_text(pydoc_data.topics.topics["execmodel"][:5000], encoding="utf-8")


def measure(command: str, folder: str) -> tuple[float, float]:
    started = time.perf_counter()
    program = [sys.executable, "-m", "humourkit", *command.split()]
    process = subprocess.Popen(program, cwd=folder, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode:
        sys.exit(f"{command} exited with {process.returncode}")
    return time.perf_counter() - started, usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)


def main(chosen: list[str]) -> None:
    if "HUMOURKIT_DATA" in os.environ:
        os.environ["HUMOURKIT_DATA"] = str(Path(os.environ["HUMOURKIT_DATA"]).resolve())
    with tempfile.TemporaryDirectory() as folder:
        # In a process of its own, since a child's peak memory starts from its parent's.
        making = f"import benchmarks.commands as c; c.prepare(c.Path({folder!r}))"
        subprocess.run([sys.executable, "-c", making], check=True)
        for command in COMMANDS:
            if not chosen or any(word in command for word in chosen):
                runs = [measure(command, folder)]
                runs += [measure(command, folder) for _ in range(2) if runs[0][0] < 10]
                seconds, megabytes = statistics.median(run[0] for run in runs), max(run[1] for run in runs)
                print(f"{seconds:7.2f} s {megabytes:6.0f} MB  {command}", flush=True)


if __name__ == "__main__":
    main(sys.argv[1:])
