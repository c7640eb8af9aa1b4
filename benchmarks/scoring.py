"""Whether `audit score` can be believed: its intervals, paired tests and verdict in seeded simulations.

`--only ccl2019` instead scores an n-gram model on CCL2019 subtask 1, beside one that never saw a copy.
"""

import argparse
import sys
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas
from scipy.stats import spearmanr
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import f1_score
from sklearn.pipeline import make_pipeline

from humourkit.audit import families_of, score_predictions
from humourkit.audit.scoring.figures import advantage_of, scores_on
from humourkit.audit.scoring.guesses import RowGuesses
from humourkit.corpora import load
from humourkit.reports import show

LEAST_COVERAGE, MOST_ERRORS = 0.93, 0.07
_RESAMPLES = 199


@dataclass(frozen=True)
class Case:
    """The rows of a family share one draw, so a family is worth one row however large it is."""

    families: int = 300
    shares: Sequence[float] = (0.7, 0.3)
    skill: float = 0.6
    """How often a model knows the class, and its correlation with the grade."""
    sizes: str = "equal"

    def rows(self, random: np.random.Generator) -> np.ndarray:
        sizes = random.zipf(2, self.families).clip(max=100 if self.sizes == "skewed" else 1)
        sizes[0] = self.families if self.sizes == "half" else sizes[0]
        return np.repeat(np.arange(self.families), sizes)

    def guesses(self, random: np.random.Generator, rows: np.ndarray) -> list[RowGuesses]:
        """The rival is as good as the model, and gives the same answer on half of the families."""
        truth = random.choice(len(self.shares), self.families, p=self.shares)
        grade = random.standard_normal(self.families)
        guessed = random.choice(len(self.shares), (2, self.families), p=self.shares)
        classes = np.where(random.random(guessed.shape) < self.skill, truth, guessed)
        grades = self.skill * grade + (1 - self.skill**2) ** 0.5 * random.standard_normal(guessed.shape)
        same = random.random(self.families) < 0.5
        return [
            RowGuesses(
                amounts, true[rows] * 1.0, {"model": a[rows] * 1.0, "rival": np.where(same, a, b)[rows] * 1.0}
            )
            for amounts, true, (a, b) in ((False, truth, classes), (True, grade, grades))
        ]

    def true_figures(self) -> dict[str, float]:
        many = 500_000
        classes, grades = replace(self, families=many).guesses(np.random.default_rng(1), np.arange(many))
        return {
            "accuracy": np.mean(classes.truth == classes.by["model"]),
            "macro_f1": f1_score(classes.truth, classes.by["model"], average="macro"),
            "rho": spearmanr(grades.truth, grades.by["model"]).statistic,
            "rmse": np.mean((grades.truth - grades.by["model"]) ** 2) ** 0.5,
        }


CASES = {
    "300 families": Case(),
    "25 families": Case(25),
    "A class of 3%": Case(shares=(0.97, 0.03)),
    "A class of 1%": Case(shares=(0.6, 0.39, 0.01)),
    "Twelve classes": Case(shares=tuple(np.arange(1, 13) / 78)),
    "A nearly perfect model": Case(100, skill=0.97),
    "A model that guesses": Case(skill=0),
    "Skewed family sizes": Case(sizes="skewed"),
    "One family has half the rows": Case(sizes="half"),
}


def intervals(trials: int = 1000) -> bool:
    """Print how often each interval covers the true figure, and each test rejects two equal models."""
    print("| Case | Accuracy | Macro-F1 | ρ | RMSE | False alarms of the four paired tests |")
    print("|---|---:|---:|---:|---:|---:|")
    passed = True
    for name, case in CASES.items():
        true, covered, alarms = case.true_figures(), defaultdict(list), defaultdict(list)
        for trial in range(trials):
            random = np.random.default_rng([2, trial])
            rows = case.rows(random)
            scores = scores_on(rows >= 0, case.guesses(random, rows), rows, _RESAMPLES, trial)
            for metric, found in scores.model.figures.items():
                covered[metric] += [] if found.low is None else [found.low <= true[metric] <= found.high]
                alarms[metric] += [] if (p := scores.against_rival[metric].p) is None else [p <= 0.05]
        shares, errors = ([np.mean(each[metric]) for metric in true] for each in (covered, alarms))
        passed &= min(shares) >= LEAST_COVERAGE and max(errors) <= MOST_ERRORS
        cells = [*(f"{100 * each:.1f}" for each in shares), ", ".join(f"{100 * each:.1f}" for each in errors)]
        print(f"| {name} | {' | '.join(cells)} |", flush=True)
    return passed


Model = Callable[[np.random.Generator, np.ndarray, np.ndarray], np.ndarray]


def _knows(*recalls: float) -> Model:
    return lambda random, truth, _: np.where(
        random.random(len(truth)) < np.take(recalls, truth), truth, 1 - truth
    )


def _leans(random: np.random.Generator, truth: np.ndarray, leaked: np.ndarray) -> np.ndarray:
    """It knows that rows like the leaked ones are mostly of class 1, and nothing of any one row."""
    return (random.random(len(truth)) < np.where(leaked, 0.95, 0.7)).astype(int)


def _shrinks(random: np.random.Generator, truth: np.ndarray, _: np.ndarray) -> np.ndarray:
    return 0.3 * truth + random.normal(0, 0.4, len(truth))


def _remembers(model: Model, share: float) -> Model:
    def guess(random: np.random.Generator, truth: np.ndarray, leaked: np.ndarray) -> np.ndarray:
        return np.where(leaked & (random.random(len(truth)) < share), truth, model(random, truth, leaked))

    return guess


def _labels(kind: str, random: np.random.Generator, leaked: np.ndarray) -> np.ndarray:
    """The leaked rows have more of the commonest class, or more middling grades."""
    if kind == "classes":
        return (random.random(len(leaked)) < np.where(leaked, 0.9, 0.7)).astype(int)
    grades = random.normal(0, np.where(leaked, 0.6, 1))
    return grades.round().clip(-2, 2) if kind == "five grades" else grades


MODELS: list[tuple[str, str, bool, Model]] = [
    ("Always the majority", "classes", False, _knows(0, 1)),
    ("Better at the commoner class", "classes", False, _knows(0.55, 0.85)),
    ("Leans to the leaked rows' usual class", "classes", False, _leans),
    ("Remembers every leaked row", "classes", True, _remembers(_knows(0.55, 0.85), 1)),
    ("Remembers half of them", "classes", True, _remembers(_knows(0.55, 0.85), 0.5)),
    *(
        each
        for kind in ("five grades", "mean grades")
        for each in (
            ("Always the mean", kind, False, lambda _, truth, __: 0 * truth),
            ("Shrinks towards the mean", kind, False, _shrinks),
            ("Remembers every leaked row", kind, True, _remembers(_shrinks, 1)),
            ("Remembers half of them", kind, True, _remembers(_shrinks, 0.5)),
        )
    ),
]


def verdicts(trials: int = 200) -> bool:
    """Print how often the verdict is that the leak helps, with 2,000 clean rows and more or fewer leaked."""
    sizes, passed = (30, 100, 300, 1000), True
    print(f"| Model | Labels | {' | '.join(f'{size:,} leaked' for size in sizes)} |")
    print("|---|---|" + "---:|" * len(sizes))
    for name, kind, remembers, model in MODELS:
        rates = [sum(_alarms(kind, model, size, trials)) / trials for size in sizes]
        passed &= rates[-1] >= LEAST_COVERAGE if remembers else max(rates) <= MOST_ERRORS
        print(f"| {name} | {kind} | {' | '.join(f'{100 * rate:.1f}' for rate in rates)} |", flush=True)
    return passed


def _alarms(kind: str, model: Model, size: int, trials: int) -> Iterator[bool]:
    rows = np.arange(2000 + size)
    for trial in range(trials):
        random, leaked = np.random.default_rng([3, trial]), rows < size
        truth = _labels(kind, random, leaked)
        guesses = RowGuesses(kind != "classes", truth * 1.0, {"model": model(random, truth, leaked) * 1.0})
        yield (advantage_of(leaked, guesses, rows, _RESAMPLES, trial).low or 0) > 0


def ccl2019(_: int = 1) -> bool:
    """Print the scores of one n-gram model, and as its rival the same model trained without the copies."""
    train, test = load("ccl2019/task1/train"), load("ccl2019/task1/test")
    families = families_of([*train.texts, *test.texts])
    predictions = []
    for kept in (np.ones(len(train), bool), ~np.isin(families[: len(train)], families[len(train) :])):
        grams = TfidfVectorizer(analyzer="char", ngram_range=(1, 2), min_df=2, sublinear_tf=True)
        model = make_pipeline(grams, LogisticRegression(C=4, solver="liblinear"))
        model.fit(np.array(train.texts, object)[kept], np.array(train.labels)[kept])
        predictions.append(pandas.DataFrame({"id": test.ids, "prediction": model.predict(test.texts)}))
    print(show(score_predictions("ccl2019/task1", predictions[0], rival=predictions[1])))
    return True


if __name__ == "__main__":
    parts = {part.__name__: part for part in (intervals, verdicts, ccl2019)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=parts)
    parser.add_argument("--trials", type=int, help="Default: 1,000 for intervals, and 200 for verdicts.")
    asked = parser.parse_args()
    chosen = [asked.only] if asked.only else ["intervals", "verdicts"]
    failed = [name for name in chosen if not parts[name](*filter(None, [asked.trials]))]
    sys.exit(f"Failed: {', '.join(failed)}" if failed else None)
