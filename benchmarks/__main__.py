"""Run the benchmarks, each beside its peers: all of them, or the one that is named, with its arguments."""

import subprocess
import sys

BENCHMARKS = (
    "search",
    "duplicates",
    "leakage",
    "contamination",
    "labelling",
    "learned",
    "frames",
    "study",
    "review",
    "estimating",
    "scaling",
)

if __name__ == "__main__":
    if sys.argv[1:] and sys.argv[1] not in BENCHMARKS:
        sys.exit(f"{__doc__}\nThey are: {', '.join(BENCHMARKS)}.")
    failed = []
    for name in sys.argv[1:2] or BENCHMARKS:
        print(f"\n## {name}\n", flush=True)
        if subprocess.run(
            [sys.executable, "-m", f"benchmarks.{name}", *sys.argv[2:]], check=False
        ).returncode:
            failed.append(name)
    sys.exit(f"Failed: {', '.join(failed)}" if failed else None)
