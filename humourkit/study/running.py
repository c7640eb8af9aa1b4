"""From a run to a study of each of its tasks that has funniness grades."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from humourkit.corpora import Funniness, LabelKind, Source, Storage
from humourkit.corpora.table import counted
from humourkit.errors import InputError, LabelKindError
from humourkit.labelling import Run
from humourkit.labelling.records import LabelledRow, RunPart, as_run
from humourkit.labelling.stability import Comparison as LabelAgreement
from humourkit.measures.formula import Scorer, scorer_for
from humourkit.measures.formula_scorers import MissingValuesError, TaxonomySource
from humourkit.signature import digest, sign
from humourkit.study.claims import Claim, ClaimResult, judge_claim, load_claims
from humourkit.study.comparing import Difference, ModelResult, Sensitivity, compare_models
from humourkit.study.design import FEWEST_FAMILIES, FOLDS, Design, count_families
from humourkit.study.limits import DOMAIN, GradeAgreement, grade_agreement, label_agreement
from humourkit.study.parts import LeftOut, corpus_of, kind_of, not_funniness
from humourkit.study.sample import Sample
from humourkit.study.scores import Scores, read_scores
from humourkit.study.weights import Weight, category_weights
from humourkit.text import normaliser_name

FEWEST_TO_STUDY = 2 * FEWEST_FAMILIES


@dataclass(frozen=True)
class TaskStudy:
    name: str
    parts: tuple[str, ...]
    label_kind: LabelKind
    source: Source | None
    rows: int
    families: int
    largest_family: int
    scored_rows: int
    """All of them when cross-validating, and otherwise those held out."""
    without_mechanism: int
    rows_left_out: dict[str, int]
    """By what they lack."""
    models: tuple[ModelResult, ...]
    differences: tuple[Difference, ...]
    sensitivity: Sensitivity | None
    weights: tuple[Weight, ...]
    claims: tuple[ClaimResult, ...]
    self_agreement: GradeAgreement


@dataclass(frozen=True)
class Study:
    run: Path
    labelled_by: str
    taxonomy: str
    scorer: str | None
    """None if the taxonomy has no values for the formula."""
    reconstructed: bool
    """Whether any of the formula's values, or its rule for several labels, is the reconstruction's."""
    assumptions: tuple[str, ...]
    design: Design
    left_out: tuple[LeftOut, ...]
    tasks: tuple[TaskStudy, ...]
    """Tasks are never pooled, because their grades are on different scales."""
    stability: tuple[LabelAgreement, ...]
    domain: str
    notes: tuple[str, ...]
    signature: str
    inputs: tuple[Path, ...] = field(repr=False)


class _UnusableError(Exception):
    """Why a task with funniness grades cannot be studied."""


def run_study(
    run: Run | Path | str,
    *,
    scores: Any = (),
    score_columns: Sequence[str] = (),
    claims: Sequence[Path | str] | Path | str = (),
    stability_with: Sequence[Run | Path | str] | Run | Path | str = (),
    folds: int | None = None,
    test: float | None = None,
    resamples: int = 2000,
    seed: int = 0,
    taxonomy: TaxonomySource = None,
    book: bool = False,
    assume_largest: bool = False,
    encoding: str | None = None,
    sheet: str | None = None,
    storage: Storage | None = None,
) -> Study:
    """Test whether a run's labels, and any `scores` (files or DataFrames), predict funniness.

    It cross-validates by joke family in five folds, unless `test` gives a share of rows to hold out once.
    A run with no funniness grades raises LabelKindError.
    """
    design = Design(FOLDS if folds is None and test is None else folds, test, resamples, seed)
    run = as_run(run)
    tasks, left_out = _graded_tasks(run)
    scorer, notes = _scorer(run, taxonomy, book, assume_largest)
    declared = load_claims(_several(claims), run.taxonomy)
    rows = list(run.rows())
    further = read_scores(_several(scores), _several(score_columns), [r.row for r in rows], encoding, sheet)
    stability = label_agreement(run, _several(stability_with), design)
    studied, seen = [], []
    for parts in tasks:
        names = {part.name for part in parts}
        try:
            sample, lacking = _sample(run, parts, [r for r in rows if r.row.part in names], further, scorer)
        except _UnusableError as why:
            left_out += [LeftOut(part.name, kind_of(part), f"{part.name}: {why}") for part in parts]
            continue
        agreement = grade_agreement(parts, sample.corpus, storage or Storage())
        studied.append(_study(sample, parts, lacking, scorer, declared, agreement, design))
        seen.append(sample.fingerprint)
    if not studied:
        raise InputError(f"Nothing in {run.folder} can be studied.\n{_reasons(left_out)}")
    how = sign(
        rows=digest(" ".join(seen))[:12],
        normaliser=normaliser_name(),
        scorer=scorer and scorer.title,
        values=scorer and scorer.fingerprint,
        claims=digest(repr(declared))[:12],
        folds=design.folds,
        test=design.test,
        resamples=resamples,
        study_seed=seed,
    )
    return Study(
        run=run.folder,
        labelled_by=run.configuration.labelled_by,
        taxonomy=run.taxonomy.title,
        scorer=scorer.title if scorer else None,
        reconstructed=bool(scorer and scorer.takes_largest),
        assumptions=scorer.assumptions if scorer else (),
        design=design,
        left_out=tuple(left_out),
        tasks=tuple(studied),
        stability=stability,
        domain=DOMAIN,
        notes=(*notes, *further.notes),
        signature=f"{run.signature}|{how.partition('|')[2]}",
        inputs=(*further.files, *map(Path, _several(claims))),
    )


def _several(given: Any) -> Sequence[Any]:
    return given if isinstance(given, list | tuple) else [given]


def _reasons(left_out: Sequence[LeftOut]) -> str:
    return "\n".join(part.reason for part in left_out)


def _graded_tasks(run: Run) -> tuple[list[list[RunPart]], list[LeftOut]]:
    tasks, left_out = defaultdict(list), []
    for part in run.parts:
        if isinstance(kind_of(part), Funniness):
            tasks[part.task].append(part)
        else:
            left_out.append(not_funniness(part))
    if not tasks:
        raise LabelKindError(f"No part of {run.folder} has funniness labels.\n{_reasons(left_out)}".strip())
    return list(tasks.values()), left_out


def _scorer(run: Run, taxonomy: TaxonomySource, book: bool, largest: bool) -> tuple[Scorer | None, list[str]]:
    try:
        return scorer_for(taxonomy, labelled_under=run.taxonomy, book=book, assume_largest=largest), []
    except MissingValuesError as error:
        if taxonomy is not None:
            raise
        return None, [f"The formula is left out: {error}"]


def _sample(
    run: Run, parts: Sequence[RunPart], rows: Sequence[LabelledRow], further: Scores, scorer: Scorer | None
) -> tuple[Sample, dict[str, int]]:
    """Every model is tested on the same rows, so a row that lacks anything is left out for all."""
    kept, answers, lacking = [], [], defaultdict[str, int](int)
    for labelled in rows:
        row, answer = labelled.row, labelled.answer
        if answer is None or row.label is None or not further.cover(row):
            lacking["answer" if answer is None else "grade" if row.label is None else "score"] += 1
            continue
        if scorer:
            scorer.check_combinable(answer.mechanisms, row.name)
            scorer.check_combinable(answer.bonuses, row.name)
        kept.append(row)
        answers.append(answer)
    scores = {
        name: np.array([column[row.part, row.number] for row in kept])
        for name, column in further.columns.items()
    }
    # The scorer's file may list the run's categories in another order.
    sample = Sample(corpus_of(parts, kept), answers, scorer.taxonomy if scorer else run.taxonomy, scores)
    if (families := count_families(sample.families) if kept else 0) < FEWEST_TO_STUDY:
        without = "".join(f" There is no {what} for {counted(n, 'row')}." for what, n in lacking.items())
        raise _UnusableError(
            f"a study needs {FEWEST_TO_STUDY} joke families with labels and grades, and there are "
            f"{families:,}.{without}"
        )
    if np.ptp(sample.grades) == 0:
        raise _UnusableError("every row has the same grade, so there is nothing to predict.")
    return sample, dict(lacking)


def _study(
    sample: Sample,
    parts: Sequence[RunPart],
    lacking: dict[str, int],
    scorer: Scorer | None,
    claims: Sequence[Claim],
    agreement: GradeAgreement,
    design: Design,
) -> TaskStudy:
    comparison = compare_models(sample, scorer, design)
    scored = np.any(design.held_out(sample.families), axis=0)
    sizes = np.unique(sample.families, return_counts=True)[1]
    return TaskStudy(
        name=sample.corpus.name,
        parts=tuple(part.name for part in parts),
        label_kind=sample.corpus.kind,
        source=sample.corpus.source,
        rows=len(sample.corpus),
        families=len(sizes),
        largest_family=int(sizes.max()),
        scored_rows=int(scored.sum()),
        without_mechanism=sum(not answer.mechanisms for answer in sample.answers),
        rows_left_out=lacking,
        models=comparison.models,
        differences=comparison.differences,
        sensitivity=comparison.sensitivity,
        weights=category_weights(sample, scored if design.folds else ~scored, design),
        claims=tuple(judge_claim(claim, sample, design) for claim in claims),
        self_agreement=agreement,
    )
