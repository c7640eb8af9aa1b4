"""Health, stability and accuracy for some runs, each where the runs allow it."""

from dataclasses import dataclass, field

from humourkit.corpora import Source, Storage
from humourkit.corpora.public.manifest import part_specs
from humourkit.defaults import RESAMPLES
from humourkit.labelling.runs.health import Health, label_health
from humourkit.labelling.runs.raters import Coverage, Runs, joint_signature, raters_of
from humourkit.labelling.trust.stability import NothingToCompareError, Stability, stability_of
from humourkit.labelling.trust.validation import NothingToValidateError, Validation, validation_of
from humourkit.prompts import Taxonomy
from humourkit.results import result
from humourkit.signature import digest, sign
from humourkit.text import normaliser_name


@dataclass(frozen=True)
class RunReport:
    """One run's health, and its accuracy or why that could not be measured."""

    run: Coverage
    health: Health
    validation: Validation | None
    why_not_validated: str | None


@result
class LabelReport:
    """All that can be said of how far some runs can be trusted."""

    taxonomy: Taxonomy = field(repr=False)
    runs: tuple[RunReport, ...]
    stability: Stability | None
    why_no_stability: str | None
    sources: tuple[Source, ...]
    """The public corpora whose labels or rows were used, to cite."""
    signature: str


def report_on_labels(
    runs: Runs,
    *,
    recall: float | None = None,
    resamples: int = RESAMPLES,
    seed: int = 0,
    storage: Storage | None = None,
) -> LabelReport:
    """Return the health, stability and accuracy of one run or several, each where the runs allow it.

    People's blind runs among `runs` serve as the reference for the models'. The other arguments are those
    of `validate_run`.
    """
    raters = raters_of(runs)
    people = [rater for rater in raters if rater.run.configuration.by_person and rater.blind]
    reports = []
    for rater in raters:
        validation, why_not = None, None
        against = [] if rater.run.configuration.by_person else people
        against = [person for person in against if not person.rows.keys().isdisjoint(rater.rows)]
        try:
            validation = validation_of(
                rater, against, recall=recall, resamples=resamples, seed=seed, storage=storage
            )
        except NothingToValidateError as error:
            why_not = str(error)
        reports.append(RunReport(rater.coverage, label_health(rater.run), validation, why_not))
    stability, why_not = None, None
    try:
        stability = stability_of(raters, resamples, seed)
    except NothingToCompareError as error:
        why_not = str(error)
    taxonomy = raters[0].run.taxonomy
    validations = [each.validation.signature for each in reports if each.validation]
    signature = sign(
        runs=joint_signature(raters),
        taxonomy=taxonomy.title,
        accuracy=digest(repr(validations))[:12],
        normaliser=normaliser_name(),
        recall=recall,
        resamples=resamples,
        seed=seed,
    )
    parts = {part.name for rater in raters for part in rater.run.parts}
    sources = tuple(dict.fromkeys(spec.source for spec in part_specs() if spec.name in parts))
    return LabelReport(taxonomy, tuple(reports), stability, why_not, sources, signature)
