"""How a new model does on the held-out rows, and so which categories it may claim to assess."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from humourkit.arrays import Floats, Mask, lengths_of
from humourkit.corpora import PunPresence
from humourkit.corpora.public.manifest import controls
from humourkit.labelling.answers import PUNS, Answer
from humourkit.labelling.labellers.learned.units import folded
from humourkit.labelling.labellers.scope import CategoryScope, Check, HeldOutScore
from humourkit.labelling.training.examples import Examples
from humourkit.stats import FEWEST_FAMILIES, Interval, area_under_curve, counted_once, rate_interval

_RESAMPLES, _BINS = 1000, 10


@dataclass(frozen=True)
class LabelScore:
    """A held-out score on one label of one source, in that source's own words."""

    language: str
    source: str
    label: str
    categories: tuple[str, ...]
    score: HeldOutScore
    evidence: Interval | None
    """The share of the puns whose evidence overlaps a word that the source gives, where it gives any."""


@dataclass(frozen=True)
class Marker:
    """Scores `answers`, which are those of the examples' `scored` rows in order."""

    examples: Examples
    answers: Sequence[Answer]
    seed: int

    def score(self, truth: Floats, categories: Sequence[str]) -> HeldOutScore | None:
        """Return the score on the held-out rows that `truth` knows, or None if they are all of one side."""
        truth, scored = truth[self.examples.scored], self.examples.scored
        known = np.flatnonzero(np.isfinite(truth))
        has, groups = truth[known] == 1, self.examples.family[scored][known]
        if has.all() or not has.any():
            return None
        answers = [self.answers[at] for at in known.tolist()]
        given = np.array([max((a.probabilities or {})[name] for name in categories) for a in answers])
        flagged = np.array([not set(categories).isdisjoint(answer.labels) for answer in answers])
        lengths = lengths_of(self.examples.texts)[scored][known].astype(float)
        auc, by_length = (
            area_under_curve(has, each, groups, _RESAMPLES, self.seed) for each in (given, lengths)
        )
        gaps = np.bincount(
            (given * _BINS).astype(int).clip(max=_BINS - 1), (given - has) * counted_once(groups)
        )
        return HeldOutScore(
            *(int(has.sum()), int((~has).sum()), auc),
            length_auc=None if by_length.value is None else max(by_length.value, 1 - by_length.value),
            f1=float(2 * np.sum(has & flagged) / (has.sum() + flagged.sum())),
            calibration_error=float(np.abs(gaps).sum() / len(set(groups))) if len(categories) == 1 else None,
        )

    def statement(self, category: str) -> CategoryScope:
        """Return a learnt category's scope. It is assessed if its AUC's whole interval is above length's."""
        examples = self.examples
        taught = (
            key
            for key in examples.keys_of(category)
            if np.isfinite(examples.truth[key][examples.learnt]).any()
        )
        sources = tuple(dict.fromkeys(examples.sources[number].name for number, _ in taught))
        score = self.score(np.where(examples.real, examples.truth_of(category), np.nan), [category])
        beats = score is not None and (score.auc.low or 0) > (score.length_auc or 0.5)
        few = score is None or min(score.positives, score.negatives) < FEWEST_FAMILIES
        note = (
            ""
            if beats
            else "too few held-out rows could test it"
            if few
            else "it did not beat chance and length"
        )
        return CategoryScope(
            category, examples.language, Check.CHECKED if beats else Check.NOT_ASSESSED, sources, score, note
        )

    def by_label(self, learnt: Sequence[str]) -> Iterator[LabelScore]:
        """Yield a score for each source's label that bears on the `learnt` categories."""
        for (number, label), truth in self.examples.truth.items():
            source = self.examples.sources[number]
            categories = tuple(name for name in source.mapping.get(label, ()) if name in learnt)
            if source.corpus and isinstance(source.corpus.kind, PunPresence):
                categories = tuple(name for name in PUNS if name in learnt)
            name = source.yardstick.names.get(label, label) if source.yardstick else label
            if source.yardstick and source.yardstick.positives_only and (control := self._control(truth)):
                name, truth = (
                    f"{name}, against {control[0]}",
                    np.where(truth == 1, 1, np.where(control[1], 0, np.nan)),
                )
            if categories and (score := self.score(truth, categories)):
                evidence = self._evidence(truth == 1) if source.pun_words else None
                yield LabelScore(self.examples.language, source.name, name, categories, score, evidence)

    def _control(self, truth: Floats) -> tuple[str, Mask] | None:
        """A control's rows among the sources, less the families that the source of `truth` has."""
        examples = self.examples
        for (number, label), own in examples.truth.items():
            for control in controls().values():
                if (examples.sources[number].name, label) == (control.rows, control.label):
                    return control.title, (own == 1) & ~np.isin(
                        examples.family, examples.family[np.isfinite(truth)]
                    )
        return None

    def _evidence(self, puns: Mask) -> Interval | None:
        examples, hits, groups = self.examples, [], []
        for at, answer in zip(np.flatnonzero(examples.scored).tolist(), self.answers, strict=True):
            if puns[at] and answer.evidence and (spans := examples.pun_spans(at)):
                # The export gives words and not a place, so their first place in the text counts.
                start = examples.units.texts[at].find(folded(answer.evidence, examples.language))
                hits.append(any(a < start + len(answer.evidence) and b > start for a, b in spans))
                groups.append(examples.family[at])
        return rate_interval(np.array(hits), np.array(groups)) if hits else None
