"""How accurate a run is against people's labels, and how far thresholds on its probabilities help."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np

from humourkit.corpora import Storage
from humourkit.corpora.public.manifest import yardsticks
from humourkit.defaults import RESAMPLES
from humourkit.errors import InputError
from humourkit.labelling.answers import PRIMARY, Answer, never_assessed
from humourkit.labelling.runs.calibration import Calibration, conditions_of
from humourkit.labelling.runs.raters import (
    Coverage,
    Rater,
    Runs,
    families_by_text,
    joint_signature,
    learnt_among,
    rater_of,
    raters_of,
)
from humourkit.labelling.runs.records import Run
from humourkit.labelling.runs.team import open_labels
from humourkit.labelling.trust.chances import check_whole
from humourkit.labelling.trust.references import (
    PEOPLE,
    Reference,
    mapping_for,
    peoples_answers,
    peoples_references,
    public_references,
)
from humourkit.labelling.trust.stability import agreements_on
from humourkit.labelling.trust.thresholds import Threshold, fit_thresholds, fitting_half
from humourkit.prompts import Taxonomy, load_taxonomy
from humourkit.results import result
from humourkit.signature import digest, sign
from humourkit.stats import (
    Agreement,
    Detection,
    Interval,
    area_under_curve,
    detection,
    operating_points,
)
from humourkit.stats.intervals import UNDEFINED
from humourkit.text import normaliser_name


@dataclass(frozen=True)
class HeldOut:
    """The labels before and after calibration, on the families that no threshold was fitted on."""

    answered: Detection
    calibrated: Detection


@dataclass(frozen=True)
class Accuracy:
    """How well a run finds one label that people gave."""

    name: str
    """Our categories and what they are scored against, in words."""
    source: str
    label: str
    categories: tuple[str, ...]
    control: str | None
    unsettled: int
    """The texts left out, because people's votes on the label tie, or the run's samples do."""
    not_assessed: int
    """The texts left out, because the run assessed none of the categories in them."""
    answered: Detection
    """The precision, recall and lift of the labels as they were given."""
    auc: Interval | None
    """The AUC of the probabilities. None if the run has none."""
    length_auc: Interval
    """The AUC of the texts' length alone. Far from 0.5, the two sides differ in more than the label."""
    held_out: HeldOut | None
    curve: tuple[tuple[float, float], ...] = field(repr=False)
    """False-positive rate and recall at each threshold."""


@dataclass(frozen=True)
class PrimaryAccuracy:
    """How far a run's primary mechanism agrees with people's."""

    rows: int
    unsure: int
    """Left out, because everyone who labelled them was unsure."""
    unsettled: int
    """Left out, because the votes on the primary mechanism tie."""
    not_assessed: int
    """Left out, because people chose a mechanism that the run does not assess."""
    agreement: Agreement


@result
class Validation:
    """A run's accuracy on every label of people's that bears on it, and the thresholds fitted to them."""

    run: Coverage
    taxonomy: str
    rows: int
    """The distinct texts that were scored."""
    learnt: int
    """The texts that were left out, because the labeller learnt from them or from a copy."""
    against: tuple[Coverage, ...]
    set_aside: int
    """The rulings that do not count, because they were made in sight of this labeller's answer."""
    thinned: int
    """People's texts that were left out by lot, to give a draw by uncertainty equal chances."""
    puns: tuple[Accuracy, ...]
    mechanisms: tuple[Accuracy, ...]
    people: tuple[Accuracy, ...]
    primary: PrimaryAccuracy | None
    not_assessed: tuple[str, ...]
    """The categories that the run judged on none of those texts, which are not scored."""
    target_recall: float | None
    thresholds: tuple[Threshold, ...]
    calibration: Calibration = field(repr=False)
    signature: str

    @property
    def checks(self) -> tuple[Accuracy, ...]:
        """Every accuracy: against corpora of puns, other public corpora, and people's runs."""
        return self.puns + self.mechanisms + self.people


class NothingToValidateError(InputError):
    """No row of the run has a person's label that bears on a category."""


def validate_run(
    run: Runs,
    *,
    against: Runs = (),
    controls: Sequence[str] | None = None,
    recall: float | None = None,
    taxonomy: Taxonomy | Path | str | None = None,
    resamples: int = RESAMPLES,
    seed: int = 0,
    storage: Storage | None = None,
) -> Validation:
    """Score a run on its rows from public corpora that people labelled, and on any in people's own runs.

    Args:
        run: The run to score, or its folder.
        against: People's runs on some of the same texts, with any adjudication, or a folder of them.
        controls: The corpora that supply negatives where a corpus holds only puns. The default is all.
        recall: The recall that each threshold must reach. By default it has most recall less false positives.
        taxonomy: The run's taxonomy with another `[human_labels]` table, to try that mapping.
        resamples: How many bootstrap resamples the intervals rest on.
        seed: Seeds the resamples, and the half of the joke families that thresholds are fitted on.
        storage: Where public corpora are kept.

    Returns:
        Precision, recall, lift and AUC for each label, and a calibration.
    """
    model = rater_of(open_labels(run))
    people = raters_of(open_labels(against, scoring=model.run)) if against else []
    return validation_of(
        model, people, controls, taxonomy, recall=recall, resamples=resamples, seed=seed, storage=storage
    )


def validation_of(
    model: Rater,
    people: Sequence[Rater],
    controls: Sequence[str] | None = None,
    taxonomy: Taxonomy | Path | str | None = None,
    *,
    recall: float | None,
    resamples: int,
    seed: int,
    storage: Storage | None,
) -> Validation:
    """Return `validate_run` for raters that are already read, or raise NothingToValidateError."""
    if recall is not None and not 0 < recall < 1:
        raise InputError(f"--recall must be above 0 and below 1, such as 0.5. Got {recall:g}.")
    run = model.run
    if not model.blind:
        raise NothingToValidateError(
            f"{run.folder} was labelled with other runs' answers in view, so it has no accuracy."
        )
    mapped = _with_mapping(run, taxonomy)
    team = open_labels([rater.run for rater in people], scoring=run) if people else None
    if team:
        check_whole(team)
    theirs, unsure, thinned = peoples_answers(team, model) if team else ({}, 0, 0)
    if people and not theirs:
        raise NothingToValidateError(
            f"{run.folder} has no labelled text that those people gave a sure answer to."
        )
    references = [*public_references(run, mapped, controls, storage), *peoples_references(theirs, mapped)]
    if not references:
        tasks = dict.fromkeys(name.split("/")[0] for name in yardsticks() if mapping_for(name, mapped))
        advice = f"Add some: label one of {', '.join(tasks)} with the same model and --out."
        raise NothingToValidateError(
            f"{run.folder} has no labelled rows that people have labelled too. "
            + (advice if tasks else "For public corpora, its taxonomy needs a [human_labels] table.")
            + " Or pass people's own run as --against."
        )
    learnt = learnt_among([*theirs, *(text for each in references for text in each.truth)], run, storage)
    theirs = {text: answer for text, answer in theirs.items() if text not in learnt}
    unlearnt = (
        replace(r, truth={t: has for t, has in r.truth.items() if t not in learnt}) for r in references
    )
    if not (references := [each for each in unlearnt if each.truth] if learnt else references):
        raise NothingToValidateError(
            f"{model.name} learnt from every row of {run.folder} that people labelled, or from a copy."
        )
    family = families_by_text([*theirs, *(text for reference in references for text in reference.truth)])
    answers = {text: model.answer(text) for text in family}
    unseen = never_assessed(answers.values(), run.taxonomy)
    seen = [replace(r, categories=tuple(n for n in r.categories if n not in unseen)) for r in references]
    fitting = fitting_half(family, seed)
    thresholds = fit_thresholds(
        [r for r in references if r.categories[0] not in unseen], answers, family, fitting, recall
    )
    signature = sign(
        run=joint_signature([model]),
        against=joint_signature(people) if people else None,
        model=run.configuration.model,
        precision=run.configuration.precision,
        taxonomy=run.taxonomy.title,
        references=digest(repr([(each, sorted(each.truth.items())) for each in references]))[:12],
        thinned=thinned or None,
        normaliser=normaliser_name(),
        recall=recall,
        resamples=resamples,
        seed=seed,
    )
    fitted = {each.category: each.threshold for each in thresholds if each.threshold is not None}
    made = run.configuration
    inputs = tuple(file for rater in (model, *people) for file in rater.run.files)
    calibration = Calibration(made.model, made.question, fitted, signature, conditions_of(made), inputs)
    scorer = _Scorer(model, answers, family, fitting, calibration, resamples, seed)
    scored = [(each, scorer.accuracy(each)) for each in seen if each.categories]
    return Validation(
        run=model.coverage,
        taxonomy=run.taxonomy.title,
        rows=len(family),
        learnt=len(learnt),
        against=tuple(rater.coverage for rater in people),
        set_aside=team.set_aside if team else 0,
        thinned=thinned,
        puns=tuple(found for each, found in scored if each.positives_only),
        mechanisms=tuple(
            found for each, found in scored if not each.positives_only and each.source != PEOPLE
        ),
        people=tuple(found for each, found in scored if each.source == PEOPLE),
        primary=scorer.primary(theirs, unsure) if theirs else None,
        not_assessed=unseen,
        target_recall=recall,
        thresholds=thresholds,
        calibration=calibration,
        signature=signature,
    )


def _with_mapping(run: Run, taxonomy: Taxonomy | Path | str | None) -> Taxonomy:
    other = run.taxonomy if taxonomy is None else load_taxonomy(taxonomy)
    if difference := run.taxonomy.difference(other):
        raise InputError(f"{other.path} is not the taxonomy of {run.folder} ({difference}).")
    return other


@dataclass(frozen=True)
class _Scorer:
    model: Rater
    answers: Mapping[str, Answer]
    family: Mapping[str, int]
    fitting: frozenset[str]
    calibration: Calibration
    resamples: int
    seed: int

    def accuracy(self, reference: Reference) -> Accuracy:
        names = reference.categories
        judged = [text for text in reference.truth if not set(names) <= set(self.answers[text].not_assessed)]
        texts = [text for text in judged if _is_settled(self.answers[text], names)]
        truth = np.array([reference.truth[text] for text in texts], bool)
        groups = np.array([self.family[text] for text in texts], np.int64)
        answers, draws = [self.answers[text] for text in texts], (self.resamples, self.seed)
        flagged = np.array([any(name in answer.labels for name in names) for answer in answers], bool)
        scores = np.array([_highest_probability(answer, names) for answer in answers])
        scored, two_sided = bool(texts) and not np.isnan(scores).any(), truth.any() and not truth.all()
        held_out, kept = None, np.array([text not in self.fitting for text in texts])
        if self.calibration.thresholds.keys() & names and kept.any():
            taxonomy = self.model.run.taxonomy
            labels = (self.calibration.applied_to(answer, taxonomy).labels for answer in answers)
            calibrated = np.array([any(name in own for name in names) for own in labels])
            held_out = HeldOut(
                *(detection(truth[kept], f[kept], groups[kept], *draws) for f in (flagged, calibrated))
            )
        _, hits, false = operating_points(truth, scores, groups) if scored and two_sided else np.empty((3, 0))
        answered = detection(truth, flagged, groups, *draws)
        if not two_sided and reference.positives_only:
            answered = replace(answered, precision=UNDEFINED)
        return Accuracy(
            name=", ".join(filter(None, [" or ".join(names), reference.against])),
            source=reference.source,
            label=reference.label,
            categories=names,
            control=reference.control,
            unsettled=reference.unsettled + len(judged) - len(texts),
            not_assessed=len(reference.truth) - len(judged),
            answered=answered,
            auc=area_under_curve(truth, scores, groups, *draws) if scored else None,
            length_auc=area_under_curve(truth, np.array(list(map(len, texts)), float), groups, *draws),
            held_out=held_out,
            curve=tuple(zip(false.tolist(), hits.tolist(), strict=True)),
        )

    def primary(self, theirs: Mapping[str, Answer], unsure: int) -> PrimaryAccuracy:
        pairs = [(self.answers[text], answer) for text, answer in theirs.items()]
        groups = [self.family[text] for text in theirs]
        agreements, unseen = agreements_on((), pairs, groups, self.resamples, self.seed)
        found, left_out = agreements[PRIMARY], unseen[PRIMARY]
        return PrimaryAccuracy(
            len(theirs) - found.unsettled - left_out, unsure, found.unsettled, left_out, found
        )


def _highest_probability(answer: Answer, names: Sequence[str]) -> float:
    """NaN if the answer lacks one for a category that it assesses."""
    given = answer.probabilities or {}
    return float(np.max([given.get(name, np.nan) for name in names if name not in answer.not_assessed]))


def _is_settled(answer: Answer, names: Sequence[str]) -> bool:
    """Whether it is known if the answer has any of these categories."""
    return not set(names).isdisjoint(answer.labels) or set(names).isdisjoint(answer.unsettled)
