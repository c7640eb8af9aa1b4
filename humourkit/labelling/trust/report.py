"""Health, stability and accuracy for some runs, each where the runs allow it."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from heapq import nsmallest

from humourkit.corpora import Row, Source, Storage
from humourkit.corpora.public.manifest import part_specs
from humourkit.defaults import RESAMPLES
from humourkit.labelling.answers import PUNS
from humourkit.labelling.labellers.scope import CategoryScope, LearntRowsUnknownError
from humourkit.labelling.runs.health import Health, label_health
from humourkit.labelling.runs.raters import Coverage, Rater, Runs, joint_signature, rater_of, raters_of
from humourkit.labelling.runs.team import open_labels
from humourkit.labelling.trust.corrections import Basis, Prevalence, corrector_for
from humourkit.labelling.trust.stability import NothingToCompareError, Stability, stability_of
from humourkit.labelling.trust.validation import NothingToValidateError, Validation, validation_of
from humourkit.prompts import Taxonomy
from humourkit.results import result
from humourkit.signature import digest, sign
from humourkit.text import normaliser_name

_PUNS_SHOWN = 6


@dataclass(frozen=True)
class PunExample:
    """A row that a run calls a pun, with the words that carry it."""

    row: Row
    category: str
    probability: float
    evidence: str
    sounds_like: str


@dataclass(frozen=True)
class RunReport:
    """One run's health, and its accuracy or why that could not be measured."""

    run: Coverage
    health: Health
    validation: Validation | None
    why_not_validated: str | None
    scope: tuple[CategoryScope, ...]
    """What its labeller says of each category."""
    puns: tuple[PunExample, ...]
    """A few of each type, drawn by lot and not by how sure it is, if its labeller gives evidence."""
    prevalence: tuple[Prevalence, ...]
    """Each category's share, corrected by people's labels. Empty unless there is a `basis` for that."""
    basis: Basis | None
    why_not_corrected: str | None
    """Why a model's errors are not allowed for. None for a person's run."""


@result
class LabelReport:
    """All that can be said of how far some runs can be trusted."""

    taxonomy: Taxonomy = field(repr=False)
    runs: tuple[RunReport, ...]
    team: RunReport | None
    """The health of people's labels as one set, if several of the runs are people's."""
    stability: Stability | None
    why_no_stability: str | None
    sources: tuple[Source, ...]
    """The public corpora whose labels or rows were used, to cite."""
    signature: str


def report_on_labels(
    runs: Runs,
    *,
    assume_random: bool = False,
    recall: float | None = None,
    resamples: int = RESAMPLES,
    seed: int = 0,
    storage: Storage | None = None,
) -> LabelReport:
    """Return the health, stability and accuracy of one run or several, each where the runs allow it.

    People's runs among `runs`, with any adjudication, are the reference for the models', and correct
    their shares. `assume_random` is as for `estimate_labels`, and the other arguments for `validate_run`.
    """
    raters = raters_of(runs)
    people = [rater for rater in raters if rater.run.configuration.by_person]
    reports = []
    for rater in raters:
        validation, why_not = None, None
        against = [] if rater.run.configuration.by_person else people
        against = [person for person in against if not person.rows.keys().isdisjoint(rater.rows)]
        against = against if any(person.blind for person in against) else []
        try:
            validation = validation_of(
                rater, against, recall=recall, resamples=resamples, seed=seed, storage=storage
            )
        except (NothingToValidateError, LearntRowsUnknownError) as error:
            why_not = str(error)
        corrector, why_raw = corrector_for(rater.run, [each.run for each in against], assume_random, storage)
        prevalence, basis = (corrector.prevalence(), corrector.basis) if corrector else ((), None)
        found = label_health(rater.run), validation, why_not, rater.run.scope, _puns(rater)
        reports.append(RunReport(rater.coverage, *found, prevalence, basis, why_raw))
    stability, why_not = None, None
    try:
        stability = stability_of(raters, resamples, seed, storage)
    except (NothingToCompareError, LearntRowsUnknownError) as error:
        why_not = str(error)
    taxonomy = raters[0].run.taxonomy
    validations = [each.validation.signature for each in reports if each.validation]
    bases = [each.basis.signature for each in reports if each.basis]
    signature = sign(
        runs=joint_signature(raters),
        taxonomy=taxonomy.title,
        accuracy=digest(repr(validations))[:12],
        corrected=digest(repr(bases))[:12] if bases else None,
        normaliser=normaliser_name(),
        recall=recall,
        resamples=resamples,
        seed=seed,
    )
    parts = {part.name for rater in raters for part in rater.run.parts}
    sources = tuple(dict.fromkeys(spec.source for spec in part_specs() if spec.name in parts))
    return LabelReport(taxonomy, tuple(reports), _team(people), stability, why_not, sources, signature)


def _team(people: Sequence[Rater]) -> RunReport | None:
    if len(people) < 2 or not any(person.blind for person in people):
        return None
    team = rater_of(open_labels([person.run for person in people]), "People's labels together")
    return RunReport(team.coverage, label_health(team.run), None, None, (), (), (), None, None)


def _puns(rater: Rater) -> tuple[PunExample, ...]:
    examples = []
    for name in PUNS:
        texts = (
            text for text in rater.rows if (given := rater.answer(text)).evidence and name in given.bonuses
        )
        for text in nsmallest(_PUNS_SHOWN, texts, key=digest):
            answer = rater.answer(text)
            found = (answer.probabilities or {}).get(name, 1.0), answer.evidence, answer.sounds_like
            examples.append(PunExample(rater.rows[text].row, name, *found))
    return tuple(examples)
