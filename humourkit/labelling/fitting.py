"""Fitting a threshold for each category on half of the joke families."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from humourkit.labelling.answers import Answer
from humourkit.labelling.references import Reference
from humourkit.signature import digest
from humourkit.stats import best_threshold

LEAST_EXAMPLES = 10


@dataclass(frozen=True)
class Threshold:
    category: str
    threshold: float | None
    positives: int
    negatives: int
    """The texts that it was fitted on."""
    why_not: str | None


def fitting_half(family: Mapping[str, int], seed: int) -> frozenset[str]:
    """Whole families, drawn by their content, so that two runs on the same rows are split alike."""
    lots: dict[int, str] = {}
    for text, number in family.items():
        lot = digest(f"calibration {seed} {text}")
        lots[number] = min(lot, lots.get(number, lot))
    return frozenset(text for text, number in family.items() if int(lots[number][-1], 16) % 2)


def fit_thresholds(
    references: Sequence[Reference],
    answers: Mapping[str, Answer],
    family: Mapping[str, int],
    fitting: frozenset[str],
    recall: float | None,
) -> tuple[Threshold, ...]:
    """A category learns from every human label that maps to it alone. People's runs have the last word."""
    if not all(answer.probabilities for answer in answers.values()):
        return ()
    examples: dict[str, dict[str, bool]] = {}
    for reference in (each for each in references if len(each.categories) == 1):
        known = examples.setdefault(reference.categories[0], {})
        for text in sorted(fitting.intersection(reference.truth)):
            known[text] = reference.truth[text] or (reference.source != "people" and known.get(text, False))
    return tuple(_fit(category, known, answers, family, recall) for category, known in examples.items())


def _fit(
    category: str,
    known: Mapping[str, bool],
    answers: Mapping[str, Answer],
    family: Mapping[str, int],
    recall: float | None,
) -> Threshold:
    positives = sum(known.values())
    counts = positives, len(known) - positives
    truth, groups = np.array(list(known.values()), bool), np.array([family[text] for text in known])
    if min(len(set(groups[side])) for side in (truth, ~truth)) < LEAST_EXAMPLES:
        return Threshold(category, None, *counts, f"it needs {LEAST_EXAMPLES} joke families on each side")
    if not all(category in (answer.probabilities or {}) for answer in answers.values()):
        return Threshold(category, None, *counts, "some answers have no probability for it")
    scores = np.array([(answers[text].probabilities or {})[category] for text in known])
    threshold = best_threshold(truth, scores, recall, groups)
    why_not = "no threshold beats chance" if recall is None else "that recall would flag every text"
    return Threshold(category, threshold, *counts, why_not if threshold is None else None)
