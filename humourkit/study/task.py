"""The study of one task: its models compared, its weights fitted and its claims judged."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from humourkit.arrays import Mask
from humourkit.corpora import LabelKind, Source
from humourkit.labelling.runs.records import RunPart
from humourkit.measures.formula import FormulaScorer
from humourkit.stats import Interval
from humourkit.stats.effects import effects
from humourkit.study.claims import NOT_ASSESSED, Claim, ClaimResult, judge_claim
from humourkit.study.comparison import Difference, ModelResult, Sensitivity, compare_models
from humourkit.study.design import StudyDesign, training_rows
from humourkit.study.limits import GradeAgreement
from humourkit.study.sample import Sample


@dataclass(frozen=True)
class Weight:
    id: str
    name: str
    group: str
    """`logical`, `imagistic` or `bonus`."""
    rows: int | None
    """None if the category was not assessed."""
    weight: Interval
    """The change in grade when the category is present and the others stay. Rare ones get no interval."""


def category_weights(sample: Sample, rows: Mask, design: StudyDesign) -> tuple[Weight, ...]:
    """The least-squares weights on `rows`. A penalty would pull them, and their intervals, towards zero."""
    flags, columns = sample.flags[rows], (sample.grades[rows], sample.strata[rows], sample.families[rows])
    fitted = effects(flags, *columns, design.resamples, design.seed)
    return tuple(
        Weight(
            category.id,
            category.name,
            category.group or "bonus",
            *((None, NOT_ASSESSED) if category.id in sample.not_assessed else (int(held.sum()), weight)),
        )
        for category, held, weight in zip(sample.taxonomy.categories, flags.T, fitted, strict=True)
    )


@dataclass(frozen=True)
class TaskStudy:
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
    not_assessed: tuple[str, ...]
    """The categories that the labeller did not judge, which no model, weight or claim uses."""
    rows_left_out: dict[str, int]
    """By what they lack."""
    models: tuple[ModelResult, ...]
    differences: tuple[Difference, ...]
    sensitivity: Sensitivity | None
    weights: tuple[Weight, ...]
    claims: tuple[ClaimResult, ...]
    self_agreement: GradeAgreement


def study_task(
    sample: Sample,
    parts: Sequence[RunPart],
    scorer: FormulaScorer | None,
    claims: Sequence[Claim],
    agreement: GradeAgreement,
    design: StudyDesign,
) -> TaskStudy:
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
