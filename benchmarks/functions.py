"""The Python functions, from a DataFrame to a result, after imports."""

import random
import time
from collections.abc import Callable

import pandas

from benchmarks.inputs import CHINESE_PARTS, recombined, texts_of
from humourkit.audit import dedupe, find_duplicates, run_audit, split_corpus
from humourkit.guards import check_leakage

FUNCTIONS: dict[str, Callable[[pandas.DataFrame], object]] = {
    "find_duplicates": find_duplicates,
    "run_audit": run_audit,
    "split_corpus": lambda frame: split_corpus(frame, 0.2),
    "dedupe": dedupe,
    "check_leakage": lambda frame: check_leakage(against=frame),
}


def main() -> None:
    real, rng = texts_of(*CHINESE_PARTS), random.Random(0)
    template = [real[1] + "".join(rng.choices(real[2] + real[3], k=4)) for _ in range(3000)]
    inputs = {
        "100 rows": recombined(real, 100),
        "41,000 rows": recombined(real, 41_000),
        "3,000 of 6,000 rows on one template": template + recombined(real, 3000),
    }
    run_audit("ccl2019/task2/test")  # Loads what is imported only when it is needed.
    for name, texts in inputs.items():
        frame = pandas.DataFrame({"text": texts, "label": rng.choices([1, 3, 5], k=len(texts))})
        for function, call in FUNCTIONS.items():
            started = time.perf_counter()
            call(frame)
            print(f"{time.perf_counter() - started:7.3f} s  {function}, {name}", flush=True)


if __name__ == "__main__":
    main()
