"""Fitting a threshold on each category's probability, on half of the joke families."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from humourkit.labelling.answers import Answer
from humourkit.labelling.runs.raters import family_lots
from humourkit.labelling.trust.references import PEOPLE, Reference
from humourkit.stats import best_threshold

LEAST_EXAMPLES = 10


@dataclass(frozen=True)
class Threshold:
    """The probability from which a category counts as present, or why none could be fitted."""

    category: str
    threshold: float | None
    positives: int
    negatives: int
    """With `positives`, the texts that it was fitted on."""
    why_not: str | None


def fitting_half(family: Mapping[str, int], seed: int) -> frozenset[str]:
    """Return the texts of half the families, drawn by content, so that runs on the same rows split alike."""
    lots = family_lots(family, f"calibration {seed}")
    return frozenset(text for text, number in family.items() if lots[number] % 2)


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
            if reference.categories[0] in answers[text].not_assessed:
                continue
            known[text] = reference.truth[text] or (reference.source != PEOPLE and known.get(text, False))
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
    if not all(category in (*(a.probabilities or ()), *a.not_assessed) for a in answers.values()):
        return Threshold(category, None, *counts, "some answers have no probability for it")
    scores = np.array([(answers[text].probabilities or {})[category] for text in known])
    threshold = best_threshold(truth, scores, recall, groups)
    why_not = "no threshold beats chance" if recall is None else "that recall would flag every text"
    return Threshold(category, threshold, *counts, why_not if threshold is None else None)
