"""The study's speed against its targets or, with --coverage, how often its intervals cover a true zero."""

import argparse
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Callable

import numpy as np
from scipy.stats import spearmanr

from benchmarks.inputs import recombined, texts_of
from humourkit.audit import families_of
from humourkit.measures.formula import reconstruction_scorer
from humourkit.stats import Interval, resampled_weights
from humourkit.stats.ranks import RankedTarget, Ties
from humourkit.study import Design
from humourkit.study.claims import judge_claim, load_claims
from humourkit.study.comparing import compare_models
from humourkit.study.weights import category_weights
from tests.support.simulated import TAXONOMY, graded, null_sample, random_answers, write_run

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
        target, ties = Ties(grades), list(map(Ties, scores))
        for weights in resampled_weights(families, RESAMPLES, 0):
            ranked = RankedTarget.of(target, weights)
            fast.extend(np.concatenate([ranked.rho(score) for score in ties]).T)

    blocks = resampled_weights(families, _LOOPED, 0)
    draws = [np.repeat(np.arange(ROWS), weights.astype(int)) for block in blocks for weights in block]

    def loop() -> None:
        slow.extend([spearmanr(score[rows], grades[rows]).statistic for score in scores] for rows in draws)

    seconds = timed(ours), timed(loop) * RESAMPLES / _LOOPED
    np.testing.assert_allclose(fast[:_LOOPED], slow, atol=1e-12)
    return seconds


def coverage(corpora: int, families: int, test: float | None) -> None:
    scorer, (claim,) = reconstruction_scorer(), load_claims([], TAXONOMY)
    covered: dict[str, tuple[list[bool], list[bool]]] = defaultdict(lambda: ([], []))
    for duplicated in (False, True):
        for seed in range(corpora):
            sample = null_sample(families, seed + corpora * duplicated, duplicated=duplicated)
            design = Design(None if test else 5, test, 400, seed)
            found = compare_models(sample, scorer, design)
            weights = category_weights(sample, np.ones(len(sample.grades), bool), design)
            estimates: list[tuple[str, Interval]] = [
                *((model.name, model.rho) for model in found.models),
                *((f"{d.model} - {d.baseline}", d.delta) for d in found.differences),
                *(("weights", each.weight) for each in weights),
                (claim.id, judge_claim(claim, sample, design).difference),
            ]
            for name, estimate in estimates:
                if estimate.low is not None:
                    covered[name][duplicated].append(estimate.low <= 0 <= estimate.high)
    print(f"Intervals that cover zero, over {corpora} corpora of {families} jokes each way")
    print(f"{'':30}{'distinct':>10}{'duplicated':>12}")
    for name, (distinct, repeated) in covered.items():
        print(f"{name:30}{np.mean(distinct):10.1%}{np.mean(repeated):12.1%}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--coverage", type=int, metavar="CORPORA", help="how many corpora to simulate")
    parser.add_argument("--jokes", type=int, default=300, help="in each of them")
    parser.add_argument("--test", type=float, help="hold this share out, instead of cross-validating")
    options = parser.parse_args()
    if options.coverage:
        coverage(options.coverage, options.jokes, options.test)
    else:
        speed()


if __name__ == "__main__":
    main()
