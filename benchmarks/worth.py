"""What 300 labels are worth for a category's share in `ccl2018/type`, beside a cross-fitted labeller.

The labels are the CCL2018 annotators', and are hidden except for those drawn.
"""

import argparse
import json
import tempfile
from pathlib import Path

import numpy as np

from benchmarks.cross_fitting import cross_fitted
from benchmarks.estimates import drawn
from benchmarks.timing import KEPT
from humourkit.arrays import numbered
from humourkit.audit import families_of
from humourkit.corpora import load
from humourkit.labelling.review import prepare_review
from humourkit.stats import rate_interval
from humourkit.stats.corrected import corrected_share
from humourkit.study import estimate_labels
from tests.support.annotators import annotate
from tests.support.runs import said
from tests.support.simulated import write_run

CORPUS, LABELS = "ccl2018/type", 300
CLASSES = {"homophone": "1", "polysemy": "2", "misdirection": "3"}


def probabilities_of(model: str) -> dict[str, dict[str, float]]:
    if not (kept := KEPT / f"cross-fitted-{model}.json").exists():
        KEPT.mkdir(exist_ok=True)
        kept.write_text(json.dumps(cross_fitted(model)))
    return json.loads(kept.read_text())


def over_draws(
    truth: np.ndarray, guess: np.ndarray, aim: np.ndarray | None, family: np.ndarray, trials: int
) -> str:
    """Coverage, the mean width, and the worth by the estimates' own errors and as the command gives it."""
    share, found = rate_interval(truth, family).value, []
    for seed in range(trials):
        sampled = drawn(family, aim, LABELS, np.random.default_rng(seed))
        found.append(corrected_share(truth[sampled.labelled], guess, sampled))
    value, low, high = np.array([(f.estimate.value, f.estimate.low, f.estimate.high) for f in found]).T
    # So many labels, drawn evenly from these families, would have the same mean squared error.
    by_error = 1 / (np.mean((value - share) ** 2) / (share * (1 - share)) + 1 / (family.max() + 1))
    worth = np.percentile([each.worth() for each in found], [50, 10, 90])
    covers = np.mean((low <= share) & (share <= high))
    return (
        f"{100 * covers:.1f} | {100 * np.mean(high - low):.1f} | {by_error:.0f} | "
        + "{:.0f} ({:.0f} to {:.0f})".format(*worth)
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", choices=["learned", "learned-fast"], default="learned")
    parser.add_argument("--category", choices=[*CLASSES], default="homophone")
    parser.add_argument("--trials", type=int, default=1000)
    options = parser.parse_args()
    corpus, given, name = load(CORPUS), probabilities_of(options.model), options.category
    table = {each: np.array([given[each].get(text, np.nan) for text in corpus.texts]) for each in given}
    # The few texts that are not Chinese have no probability.
    table = {each: np.nan_to_num(column, nan=np.nanmean(column)) for each, column in table.items()}
    truth, family = np.array(corpus.labels) == CLASSES[name], numbered(families_of(corpus.texts))
    print(f"{name} is on {rate_interval(truth, family).value:.1%} of {family.max() + 1:,} joke families.")
    print("| Draw | Covers | Width | Worth, by its errors | Worth, as printed |\n|---|" + "---:|" * 4)
    variances = {each: column * (1 - column) for each, column in table.items()}
    for draw, guess, aim in [
        ("Plain, with no model", np.zeros(len(truth)), None),
        ("Plain", table[name], None),
        ("`--by-uncertainty`", table[name], np.sqrt(sum(variances.values()))),
        (f"`--by-uncertainty --focus {name}`", table[name], np.sqrt(variances[name])),
    ]:
        print(f"| {draw} | {over_draws(truth, guess, aim, family, options.trials)} |", flush=True)

    print("The last again, through stored runs, `prepare_review` and `estimate_labels`:")
    has = dict(zip(corpus.texts, truth.tolist(), strict=True))
    yes = said(name) if name == "misdirection" else said("none", name)
    with tempfile.TemporaryDirectory() as folder:
        run = write_run(f"{folder}/model", corpus, [said(**{name: p}) for p in table[name].tolist()])
        for seed in range(5):
            out = Path(folder, str(seed))
            prepare_review(corpus, "CCL2018", seed=seed, out=out, by_uncertainty=run, focus=name)
            annotate(out, lambda text: yes if has[text] else said())
            (found,) = (each for each in estimate_labels(run, out).prevalence if each.label == name)
            print(f"  {found.estimate:.1%} [{found.low:.1%}, {found.high:.1%}], worth {found.worth}")


if __name__ == "__main__":
    main()
