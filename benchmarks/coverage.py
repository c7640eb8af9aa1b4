"""How often each kind of 95% interval covers the true figure, in seeded simulations.

The rows of a family share one draw, so a family is worth one row however large it is.
"""

import argparse
import sys
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy.special import ndtr, ndtri

from humourkit.measures.formula import reconstruction_scorer
from humourkit.stats import (
    Interval,
    agreement_among,
    area_under_curve,
    detection,
    family_counts,
    homogeneity_p,
    rate_interval,
    resampled_weights,
)
from humourkit.stats.contrasts import paired_contrast, rank_contrast, welch
from humourkit.stats.correlation import Target, Ties
from humourkit.stats.effects import effects, mean_interval
from humourkit.stats.intervals import interval_of, worst_weights
from humourkit.stats.regression import grouped_p
from humourkit.study import StudyDesign
from humourkit.study.comparison import compare_models
from tests.support.simulated import graded, in_splits, null_sample

LEAST = 0.93
_RESAMPLES = 199


@dataclass(frozen=True)
class Case:
    families: int = 300
    positives: int = 120
    """The families on the rarer side. A category's true share is this over `families`."""
    effect: float = 1.0
    """How far the positives' scores lie above the others', in standard deviations."""
    kappa: float = 0.5
    sizes: str = "equal"
    skewed_grades: bool = False

    def rows(self, random: np.random.Generator) -> np.ndarray:
        """Each row's family. The first families are the positives."""
        sizes = (
            random.zipf(2, self.families).clip(max=100)
            if self.sizes == "skewed"
            else np.ones(self.families, int)
        )
        if self.sizes == "half":
            sizes[0] = self.families
        return np.repeat(np.arange(self.families), sizes)


CASES = {
    "Ordinary": Case(),
    "No effect": Case(effect=0, kappa=0),
    "1 positive in 300": Case(positives=1),
    "1 positive, no effect": Case(positives=1, effect=0, kappa=0),
    **{f"{count} positives": Case(positives=count) for count in (2, 5, 10, 20)},
    "High values": Case(effect=2.5, kappa=0.9),
    "High values, 5 positives": Case(positives=5, effect=2.5, kappa=0.9),
    "8 families": Case(8, 4),
    "20 families": Case(20, 10),
    "40 families": Case(40, 20),
    "Skewed grades, 20 positives": Case(positives=20, skewed_grades=True),
    "Skewed family sizes": Case(sizes="skewed"),
    "One family has half the rows": Case(sizes="half"),
}
# A figure's name, and whether its interval covered the truth. None when it had no interval.
Outcomes = Iterator[tuple[str, bool | None]]


def _covers(found: Interval, truth: float) -> bool | None:
    return None if found.low is None else bool(found.low <= truth <= found.high)


def _kept(p: float | None) -> bool | None:
    return None if p is None else p >= 0.05


def detecting(case: Case, random: np.random.Generator, draws: tuple[int, int]) -> Outcomes:
    rows = case.rows(random)
    truth = rows < case.positives
    scores = random.normal(size=case.families)[rows] + case.effect * truth
    found, recall, false = detection(truth, scores > 1, rows, *draws), ndtr(case.effect - 1), ndtr(-1)
    hits, alarms = recall * case.positives, false * (case.families - case.positives)
    yield "Recall", _covers(found.recall, recall)
    yield "False positives", _covers(found.false_positive_rate, false)
    yield "Precision", _covers(found.precision, hits / (hits + alarms))
    yield "Lift", _covers(found.lift, recall / false)
    yield "AUC", _covers(area_under_curve(truth, scores, rows, *draws), ndtr(case.effect / 2**0.5))
    share = case.positives / case.families
    yield "Share", _covers(rate_interval(random.random(case.families)[rows] < share, rows), share)


def agreeing(case: Case, random: np.random.Generator, draws: tuple[int, int]) -> Outcomes:
    """Two raters on a category, and three on five classes. Each gives an item's class, or else guesses."""
    rows, share = case.rows(random), case.positives / case.families
    for name, raters, rates in (
        ("", 2, [share, 1 - share]),
        (", 3 raters", 3, [share, *[(1 - share) / 4] * 4]),
    ):
        own, *guesses = random.choice(len(rates), (raters + 1, case.families), p=rates)
        coding = np.where(random.random((raters, case.families)) < case.kappa**0.5, own, guesses).T
        (found,) = agreement_among([coding[rows]], rows, *draws)
        yield f"Agree{name}", _covers(found.pairwise, case.kappa + (1 - case.kappa) * np.dot(rates, rates))
        yield f"Cohen's κ{name}", _covers(found.cohen_kappa, case.kappa)
        yield f"Fleiss' κ{name}", _covers(found.fleiss_kappa, case.kappa)
        yield f"α{name}", _covers(found.krippendorff_alpha, case.kappa)


def contrasting(case: Case, random: np.random.Generator, draws: tuple[int, int]) -> Outcomes:
    rows = case.rows(random)
    first = rows < case.positives
    noise, other = random.normal(size=(2, case.families))[:, rows]
    grades = np.exp(noise) - np.exp(0.5) if case.skewed_grades else noise
    shifted = rank_contrast(noise + case.effect * first, first, rows, *draws)
    yield "Cliff's δ", _covers(shifted.cliffs_delta, 2 * ndtr(case.effect / 2**0.5) - 1)
    paired = paired_contrast(noise[first], rows[first], *draws)
    yield "Median lead", _covers(paired.median, 0)
    values = grades + case.effect * first
    yield "Quartile mean", _covers(mean_interval(values, first, rows, *draws), case.effect)
    yield "Mann–Whitney p", _kept(rank_contrast(grades, first, rows, 1, 0).p)
    yield "Wilcoxon p", _kept(paired.p)
    test = welch(grades, first, rows)
    yield "p beside t", _kept(test and test.p)
    yield "p beside F", _kept(grouped_p(np.column_stack([other, other**2]), grades, rows))
    labels = random.choice(3, case.families, p=[0.7, 0.28, 0.02])[rows]
    yield "Shift p", _kept(homogeneity_p(*(family_counts(labels[s], rows[s], 3) for s in (first, ~first))))


def studying(case: Case, random: np.random.Generator, draws: tuple[int, int]) -> Outcomes:
    rows = case.rows(random)
    first, (noise, score, rival) = rows < case.positives, random.normal(size=(3, case.families))[:, rows]
    grades = np.exp(noise) if case.skewed_grades else noise
    others, splits = (random.random((case.families, 5)) < 0.15)[rows], np.zeros(len(rows), int)
    values = grades + case.effect * first
    yield "Claim", _covers(effects(first[:, None], values, splits, rows, *draws)[0], case.effect)
    weights = effects(np.column_stack([first, others]), values - others[:, 0], splits, rows, *draws)
    yield "Weight", _covers(weights[0], case.effect)
    # Two scores that follow the grade, and a flag for the families whose first score is highest.
    r, share = np.array([case.kappa, case.kappa / 2]), case.positives / case.families
    scores = r[:, None] * noise + np.sqrt(1 - r**2)[:, None] * [score, rival]
    flag = scores[0] > -ndtri(share)
    target, worst, blocks = Target(grades), worst_weights(*draws)[0], []
    ties = Ties([*scores, flag])
    for block in resampled_weights(rows, *draws):
        extra, worst = worst[: len(block)], worst[len(block) :]
        blocks.append(target.ranked(block).rho(ties, extra))
    a, b, flagged = np.concatenate(blocks, axis=2)
    found = target.ranked(1 / np.bincount(rows)[rows][None]).rho(ties)[:, 0, 0]
    truths = 6 / np.pi * np.arcsin(r / 2)
    yield "ρ", _covers(interval_of(found[0], *a[1:]), truths[0])
    yield "ρ of a flag", _covers(interval_of(found[2], *flagged[1:]), _rho_of_flag(case.kappa, share))
    yield "Δρ", _covers(interval_of(found[0] - found[1], a[1] - b[2], a[2] - b[1]), truths[0] - truths[1])


def _rho_of_flag(r: float, share: float) -> float:
    tail = ndtri(1 - share * (np.arange(2000) + 0.5) / 2000)
    return (ndtr(r * tail / (2 - r**2) ** 0.5).mean() - 0.5) * (12 * share / (1 - share)) ** 0.5


SIMULATIONS = (detecting, agreeing, contrasting, studying)
Tally = Mapping[str, Sequence[bool | None]]


def simulate(
    simulation: Callable[..., Outcomes], case: Case, trials: int, seed: int, resamples: int = _RESAMPLES
) -> Tally:
    """For each figure, whether each trial's interval covered the truth, or None where it gave none."""
    tally = defaultdict(list)
    for trial in range(trials):
        random = np.random.default_rng([seed, trial])
        for name, covered in simulation(case, random, (resamples, int(random.integers(1 << 30)))):
            tally[name].append(covered)
    return tally


def whole_study(case: Case, design: StudyDesign, trials: int, seed: int) -> Tally:
    """Grades that owe nothing to text or labels, but are higher in the split whose jokes are longer."""
    scorer, tally = reconstruction_scorer(), defaultdict(list)
    for trial in range(seed * trials, (seed + 1) * trials):
        once = null_sample(case.families, trial, duplicated=False)
        rows = case.rows(np.random.default_rng([trial, 1]))
        test = rows % 2 == 1
        texts = [once.corpus.texts[at] + "哈哈" * int(at % 2) * 3 for at in rows]
        corpus = graded(texts, (once.grades[rows] + test).tolist())
        sample = in_splits(replace(once, corpus=corpus, answers=[once.answers[at] for at in rows]), test)
        found = compare_models(sample, scorer, replace(design, seed=trial))
        for model in found.models:
            tally["ρ, fitted" if model.fitted else "ρ, not fitted"].append(_covers(model.rho, 0))
        tally["Δρ"] += [_covers(each.delta, 0) for each in found.differences]
    return tally


def _print_table(tallies: Mapping[str, Tally]) -> list[float]:
    """Prints the coverage among the intervals given, and returns it where 100 or more were."""
    names, shares = list(next(iter(tallies.values()))), []
    print(f"\n| Case | {' | '.join(names)} |\n|---|{'---:|' * len(names)}")
    for case, tally in tallies.items():
        cells = []
        for name in names:
            given = [covered for covered in tally[name] if covered is not None]
            part = f" ({len(given) / len(tally[name]):.0%})" if len(given) < 0.995 * len(tally[name]) else ""
            cells.append(f"{100 * np.mean(given):.1f}{part}" if given else "none")
            shares += [float(np.mean(given))] if len(given) >= 100 else []
        print(f"| {case} | {' | '.join(cells)} |", flush=True)
    return shares


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trials", type=int, default=1000, help="for each case")
    parser.add_argument("--studies", type=int, default=200, help="whole studies for each case and design")
    parser.add_argument("--seed", type=int, default=0)
    tables = {simulation.__name__: simulation for simulation in (*SIMULATIONS, whole_study)}
    parser.add_argument("--only", nargs="+", choices=list(tables), default=list(tables), help="these tables")
    options, shares = parser.parse_args(), []
    print("Percent that cover, among the intervals given. In brackets, how often one is, if not always.")
    for simulation in map(tables.get, options.only):
        if simulation is whole_study:
            tallies = {
                f"{name}, {how}": whole_study(
                    CASES[name], StudyDesign(folds, None, _RESAMPLES), options.studies, options.seed
                )
                for name in ("Ordinary", "40 families", "One family has half the rows")
                for how, folds in (("published split", None), ("five folds", 5))
            }
        else:
            tallies = {
                name: simulate(simulation, case, options.trials, options.seed) for name, case in CASES.items()
            }
        shares += _print_table(tallies)
    print(f"\nThe least is {min(shares):.1%}, and {LEAST:.0%} is required.")
    sys.exit(min(shares) < LEAST)


if __name__ == "__main__":
    main()
