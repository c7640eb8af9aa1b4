"""Each labeller that needs no server, side by side on CCL2019 jokes, and the fast ones on larger inputs."""

import argparse
import sys
from functools import partial

from benchmarks.timing import HUMOURKIT, made, timed, typical

CORPUS = "ccl2019/task2/test"
# The slow ones label a seeded sample. The first of those rows pay for loading, and the rest give the rate.
ROWS = {"rules": (512, 4171), "learned-fast": (512, 4171), "learned": (64, 256), "local-small": (1, 17)}
RATE = """
import sys, time
from humourkit.labelling import plan_run, run_labelling
corpus, model, first, rows = *sys.argv[1:3], *map(int, sys.argv[3:])
at = {}
plan = plan_run(corpus, model, limit=rows)
run_labelling(plan, on_progress=lambda p: at.update({p.done: time.perf_counter()}))
print((at[rows] - at[first]) / (rows - first))
"""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--models", nargs="+", choices=[*ROWS], default=[*ROWS])
    parser.add_argument("--sizes", nargs="*", type=int, default=[21_000, 210_000])
    options = parser.parse_args()
    for model in options.models:
        rate = timed([sys.executable, "-c", RATE, CORPUS, model, *ROWS[model]], inner=True)
        print(
            f"{model:13} Python  {1000 * rate.seconds:9,.2f} ms a joke {rate.megabytes:6,.0f} MB", flush=True
        )
        if ROWS[model][1] > 1000:
            for corpus in (CORPUS, *(made(f"recombined-{rows}.csv") for rows in options.sizes)):
                whole = typical(partial(timed, [*HUMOURKIT, "label", "run", corpus, "--model", model]))
                print(f"{model:13} command {whole}  {str(corpus).rpartition('/')[2]}", flush=True)


if __name__ == "__main__":
    main()
