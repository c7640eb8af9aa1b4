"""How often `label estimate`'s 95% intervals cover the truth, and how wide they are, in seeded simulations.

Each trial makes a new corpus of 5,000 joke families, and draws from it as `label review` does.
"""

import argparse
import sys
from dataclasses import dataclass
from functools import cache

import numpy as np
from scipy.optimize import brentq
from scipy.special import expit, ndtr

from humourkit.labelling.review.sample import rates_for
from humourkit.labelling.runs.draws import arrived
from humourkit.stats.corrected import Correction, Sampled, corrected_difference, corrected_share

LEAST_COVERAGE, WIDEST = 0.93, 1.1
EFFECT = 0.45


@dataclass(frozen=True)
class Case:
    share: float = 0.3
    """The true share of the category, which is also the lower side of the claim."""
    labeller: str = "good"
    draw: str = "plain"
    """`plain` and `uncertain` are `label review`'s. `rows` takes rows at random, whatever their family."""
    clustered: bool = False
    """Whether families have up to 200 rows, which mostly share a label, a grade and the model's mistakes."""
    labels: int = 300
    families: int = 5000


LABELLERS = ("good", "biased", "useless")
CASES = {
    **{f"{name.capitalize()} labeller": Case(labeller=name) for name in (*LABELLERS, "backwards", "perfect")},
    **{f"Share of 10%, {name}": Case(0.1, name) for name in LABELLERS},
    **{f"Share of 2%, {name}": Case(0.02, name) for name in LABELLERS},
    "Share of 0.5%, good": Case(0.005),
    "Share of 2%, perfect": Case(0.02, "perfect"),
    **{f"Families, {name}": Case(labeller=name, clustered=True) for name in LABELLERS},
    "Families, drawn by row": Case(labeller="biased", draw="rows", clustered=True),
    "Families, share of 2%": Case(0.02, clustered=True),
    **{f"By uncertainty, {name}": Case(0.15, name, "uncertain") for name in ("good", "useless", "blinkered")},
    "By uncertainty, share of 2%": Case(0.02, draw="uncertain"),
    "By uncertainty, families": Case(draw="uncertain", clustered=True),
    "50 labels": Case(labels=50),
    "300 labels of 400": Case(families=400),
}


def guessed(labeller: str, truth: np.ndarray, share: float, noise: np.ndarray) -> np.ndarray:
    """A labeller's word on each row, from standard normal `noise`."""
    if labeller == "biased":  # It finds nine in ten, and flags three in ten of the rest.
        return (ndtr(noise) < np.where(truth, 0.9, 0.3)).astype(float)
    if labeller == "perfect":
        return truth.astype(float)
    apart = {"useless": 0, "backwards": -2.3}.get(labeller, 2.3)  # An AUC of 0.95, and calibrated.
    # A blinkered one is sure that a fifth of the true rows are false.
    seen = truth & (np.arange(len(truth)) % 5 > 0) if labeller == "blinkered" else truth
    return expit(np.log(share / (1 - share)) + 2.3 * (apart * seen + noise - 1.15))


def drawn(family: np.ndarray, spreads: np.ndarray | None, count: int, random: np.random.Generator) -> Sampled:
    """The race of `label review`, which is by uncertainty if each row's spread is given."""
    sizes = np.bincount(family)
    rates = sizes if spreads is None else rates_for(np.bincount(family, spreads) / sizes)
    turns = arrived(1 / rates, random.random(len(sizes)))
    *first, following = np.argpartition(turns, count)[: count + 1]
    rows = np.argsort(family, kind="stable")[
        (np.cumsum(sizes) - sizes)[first] + random.integers(sizes[first])
    ]
    return Sampled(family, rows, arrived(rates[first], turns[following]) / sizes[first])


def trial(case: Case, seed: int) -> tuple[Correction, Correction]:
    """One corpus's share, and its difference in grade between two sides that hold nine rows in ten."""
    random, count = np.random.default_rng(seed), case.families
    sizes = random.zipf(2.2, count).clip(max=200) if case.clustered else np.ones(count, int)
    family = np.repeat(np.arange(count), sizes)

    def normal() -> np.ndarray:
        return 0.95 * random.normal(size=count)[family] + np.sqrt(1 - 0.95**2) * random.normal(
            size=len(family)
        )

    # Jokes that are often copied are twice as likely to have the label, which a count of rows would show.
    copied = 1 - 1 / np.sum(np.arange(1, 1e4) ** -2.2) if case.clustered else 0
    lower = ndtr(normal()) < case.share * (1 + (sizes > 1)[family]) / (1 + copied)
    higher = ~lower & (random.random(len(family)) < 0.9)
    grades = np.digitize(normal() + _shift() * higher, [-0.6, 0.9]) * 2.0 + 1
    guess = guessed(case.labeller, lower, case.share, normal())
    if case.draw == "rows":
        sampled = Sampled(
            family, random.choice(len(family), case.labels, replace=False), np.ones(case.labels)
        )
    else:
        sampled = drawn(
            family, np.sqrt(guess - guess**2) if case.draw != "plain" else None, case.labels, random
        )
    sides, strata = np.column_stack([higher, lower])[sampled.labelled], np.zeros(len(family), int)
    return corrected_share(sides[:, 1], guess, sampled), corrected_difference(
        sides, np.column_stack([1 - guess, guess]), grades, strata, sampled
    )


@cache
def _shift() -> float:
    """What raises the mean of grades 1, 3 and 5 by `EFFECT`."""
    cuts = np.array([-0.6, 0.9])
    return brentq(lambda shift: 2 * np.sum(ndtr(cuts) - ndtr(cuts - shift)) - EFFECT, 0, 2)


def summary(case: Case, trials: int) -> list[tuple[int, float, float, float] | None]:
    """For the share and the claim: intervals given, coverage, and mean and top width over people's own."""
    found, results = [], [trial(case, seed) for seed in range(trials)]
    for at, truth in enumerate((case.share, EFFECT)):
        pairs = [(r[at].estimate, r[at].people_only) for r in results if r[at].estimate.low is not None]
        ours, theirs = np.reshape([[e.high - e.low for e in pair] for pair in pairs], (-1, 2)).T
        covered = [own.low <= truth <= own.high for own, _ in pairs]
        enough = len(pairs) >= trials / 10
        found.append(
            (len(pairs), np.mean(covered), ours.mean() / theirs.mean(), max(ours / theirs))
            if enough
            else None
        )
    return found


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trials", type=int, default=1000)
    parser.add_argument("--only", default="", help="Words in the names of the cases to run.")
    options, failed = parser.parse_args(), []
    print("| Case | Share: covers | Width | Widest | Claim: covers | Width | Widest |\n|---|" + "---:|" * 6)
    for name, case in CASES.items():
        if options.only in name:
            found = summary(case, options.trials)
            cells = (f"{100 * f[1]:.1f} | {f[2]:.2f} | {f[3]:.2f}" if f else "none | | " for f in found)
            print(f"| {name} | {' | '.join(cells)} |", flush=True)
            failed += [name] * any(f and (f[1] < LEAST_COVERAGE or f[3] > WIDEST) for f in found)
    sys.exit(f"Too narrow or too wide: {'; '.join(failed)}" if failed else None)


if __name__ == "__main__":
    main()
