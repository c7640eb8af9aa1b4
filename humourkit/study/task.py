"""The study of one task: its models, its weights, its claims and how well its grades agree."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from humourkit.arrays import Mask
from humourkit.audit import SelfAgreement, find_duplicates
from humourkit.audit.checks.judges import JudgeAgreement
from humourkit.corpora import Corpus, LabelKind, Source, Storage, load_parts
from humourkit.errors import CorpusUnavailableError
from humourkit.labelling.runs.records import RunPart
from humourkit.measures.formula import FormulaScorer
from humourkit.results import result
from humourkit.stats import Interval, Reliability
from humourkit.stats.effects import effects
from humourkit.study.claims import NOT_ASSESSED, Claim, ClaimResult, judge_claim
from humourkit.study.comparison import Difference, ModelResult, Sensitivity, compare_models
from humourkit.study.design import StudyDesign, training_rows
from humourkit.study.sample import Sample, spec_of


@dataclass(frozen=True)
class Weight:
    """One category's weight in a least-squares fit of the grades, and how many rows have the category."""

    id: str
    name: str
    group: str
    """`logical`, `imagistic` or `bonus`."""
    rows: int | None
    """None if the category was not assessed."""
    weight: Interval
    """The change in grade when the category is present and the others stay. Rare ones get no interval."""


@dataclass(frozen=True)
class GradeAgreement:
    """How well the grades agree with themselves, which caps any result. A signature digests its repr."""

    rows: int
    """The rows searched for copies: the whole of a public part if it is on disk, and else the run's."""
    identical: SelfAgreement
    near: SelfAgreement
    judges: Reliability | None


@result
class TaskStudy:
    """What the study found for one task: a corpus's splits that are graded on one scale."""

    name: str
    parts: tuple[str, ...]
    label_kind: LabelKind
    source: Source | None
    design: StudyDesign
    """As used for this task, which may have no published split."""
    rows: int
    families: int
    largest_family: int
    scored_rows: int
    """All of them when cross-validating, and otherwise those held out."""
    scored_parts: tuple[str, ...]
    copies_left_out: int
    """Rows of a published training split that no model learns from, because a relative is scored."""
    without_mechanism: int
    """How many rows were given no mechanism."""
    not_assessed: tuple[str, ...]
    """The categories that the labeller did not judge, which no model, weight or claim uses."""
    rows_left_out: dict[str, int]
    """How many rows no model sees, by what they lack."""
    models: tuple[ModelResult, ...]
    differences: tuple[Difference, ...]
    sensitivity: Sensitivity | None
    weights: tuple[Weight, ...]
    claims: tuple[ClaimResult, ...]
    self_agreement: GradeAgreement
    learnt_rows: int | None = 0
    """The rows that the labeller learnt from, or copies of those. None if its corpora could not be had."""


def study_task(
    sample: Sample,
    parts: Sequence[RunPart],
    scorer: FormulaScorer | None,
    claims: Sequence[Claim],
    agreement: GradeAgreement,
    design: StudyDesign,
) -> TaskStudy:
    """Compare the models, fit the weights and judge the claims on a sample of these parts of a run."""
    design = design.settled(sample.families, sample.published_test)
    comparison = compare_models(sample, scorer, design)
    scored = np.any(design.held_out(sample.families, sample.published_test), axis=0)
    training = scored if design.folds else training_rows(sample.families, scored)
    sizes = np.unique(sample.families, return_counts=True)[1]
    return TaskStudy(
        name=sample.corpus.name,
        parts=tuple(part.name for part in parts),
        label_kind=sample.corpus.kind,
        source=sample.corpus.source,
        design=design,
        rows=len(sample.corpus),
        families=len(sizes),
        largest_family=int(sizes.max()),
        scored_rows=int(scored.sum()),
        scored_parts=tuple(dict.fromkeys(sample.parts[at].name for at in np.flatnonzero(scored).tolist())),
        copies_left_out=int(np.sum(~scored & ~training)),
        without_mechanism=sum(not answer.mechanisms for answer in sample.answers),
        not_assessed=sample.not_assessed,
        rows_left_out=dict(sample.lacking),
        models=comparison.models,
        differences=comparison.differences,
        sensitivity=comparison.sensitivity,
        weights=category_weights(sample, training, design),
        claims=tuple(judge_claim(claim, sample, design) for claim in claims),
        self_agreement=agreement,
    )


def category_weights(sample: Sample, rows: Mask, design: StudyDesign) -> tuple[Weight, ...]:
    """Fit each category's weight on `rows`. A penalty would pull it, and its interval, towards zero."""
    flags, columns = sample.flags[rows], (sample.grades[rows], sample.strata[rows], sample.families[rows])
    fitted = effects(flags, *columns, design.resamples, design.seed)
    weights = []
    for category, held, weight in zip(sample.taxonomy.categories, flags.T, fitted, strict=True):
        found = (None, NOT_ASSESSED) if category.id in sample.not_assessed else (int(held.sum()), weight)
        weights.append(Weight(category.id, category.name, category.group or "bonus", *found))
    return tuple(weights)


def grade_agreement(parts: Sequence[RunPart], studied: Corpus[LabelKind], storage: Storage) -> GradeAgreement:
    """Return how well copies and judges agree: in the whole of public `parts`, or else in `studied`."""
    found = find_duplicates(_whole(parts, storage) or [studied])
    (task,) = found.pooled or found.parts
    judges = next((f.reliability for f in found.findings if isinstance(f, JudgeAgreement)), None)
    return GradeAgreement(task.rows, task.identical, task.near, judges)


def _whole(parts: Sequence[RunPart], storage: Storage) -> Sequence[Corpus[LabelKind]]:
    """A sample holds few pairs of copies, and a run does not keep each judge's grade."""
    if not all(map(spec_of, parts)):
        return ()
    try:
        loaded = load_parts(*(part.name for part in parts), storage=replace(storage, offline=True)).parts
    except CorpusUnavailableError:
        return ()
    return loaded if [part.fingerprint for part in loaded] == [part.fingerprint for part in parts] else ()
