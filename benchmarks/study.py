"""The study's speed against its targets."""

import subprocess
import sys
import tempfile
import time
from collections.abc import Callable

import numpy as np
from scipy.stats import spearmanr

from benchmarks.inputs import recombined, texts_of
from humourkit.audit import families_of
from humourkit.stats import resampled_weights
from humourkit.stats.correlation import Target, Ties
from tests.support.simulated import graded, random_answers, write_run

ROWS, RESAMPLES, MOST_SECONDS, LEAST_RATIO = 21_000, 2000, 30, 5
_LOOPED = 200


def timed(work: Callable[[], object]) -> float:
    started = time.perf_counter()
    work()
    return time.perf_counter() - started


def speed() -> None:
    random, texts = np.random.default_rng(0), recombined(texts_of("ccl2019/task2/test"), ROWS)
    grades = random.choice([1, 3, 5], ROWS)
    with tempfile.TemporaryDirectory() as folder:
        write_run(folder, graded(texts, grades.tolist()), random_answers(ROWS, random))
        command = [
            sys.executable,
            "-m",
            "humourkit",
            "label",
            "study",
            folder,
            "--out",
            f"{folder}/study.html",
        ]
        seconds = timed(lambda: subprocess.run(command, check=True, capture_output=True))
    print(f"label study, {ROWS:,} rows, {RESAMPLES:,} resamples: {seconds:.1f} s (target {MOST_SECONDS} s)")
    families, lengths = families_of(texts), np.array(list(map(len, texts)), float)
    fitted = [grades + random.normal(0, 5, ROWS) for _ in range(3)]
    few_valued = [random.integers(levels, size=ROWS) for levels in (7, 7)]
    for name, scores in (("one untied score", fitted[:1]), ("six scores", [*fitted, *few_valued, lengths])):
        ours, loop = _bootstraps(scores, grades, families)
        print(
            f"bootstrap, {name}: {ours:.2f} s against {loop:.1f} s for a loop over spearmanr, "
            f"{loop / ours:.1f}x (target {LEAST_RATIO}x)"
        )
    print(f"The loop is timed on {_LOOPED} resamples and scaled. Only our time includes the drawing.")


def _bootstraps(scores: list[np.ndarray], grades: np.ndarray, families: np.ndarray) -> tuple[float, float]:
    fast, slow = [], []

    def ours() -> None:
        target, ties = Target(grades), list(map(Ties, scores))
        for weights in resampled_weights(families, RESAMPLES, 0):
            ranked = target.ranked(weights)
            fast.extend(np.concatenate([ranked.rho(score, 1)[:, 0] for score in ties]).T)

    # spearmanr takes no weights, so the loop draws rows.
    draws = np.random.default_rng(0).integers(ROWS, size=(_LOOPED, ROWS))

    def loop() -> None:
        slow.extend([spearmanr(score[rows], grades[rows]).statistic for score in scores] for rows in draws)

    seconds = timed(ours), timed(loop) * RESAMPLES / _LOOPED
    np.testing.assert_allclose(np.mean(fast, axis=0), np.mean(slow, axis=0), atol=0.005)
    return seconds


if __name__ == "__main__":
    speed()
