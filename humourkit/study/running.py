"""From a run to a study of each of its tasks that has funniness grades."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from humourkit.corpora import Storage
from humourkit.defaults import RESAMPLES
from humourkit.errors import InputError
from humourkit.labelling import Run
from humourkit.labelling.records import as_run
from humourkit.labelling.stability import Comparison as LabelAgreement
from humourkit.measures.formula import Scorer, scorer_for
from humourkit.measures.formula.scorers import MissingValuesError, TaxonomySource
from humourkit.signature import digest, sign
from humourkit.study.claims import load_claims
from humourkit.study.design import FOLDS, Design
from humourkit.study.limits import DOMAIN, grade_agreement, label_agreement
from humourkit.study.parts import LeftOut, graded_tasks, kind_of, reasons
from humourkit.study.sample import UnusableError, sample_of
from humourkit.study.scores import read_scores
from humourkit.study.task import TaskStudy, study_task
from humourkit.text import normaliser_name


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


def run_study(
    run: Run | Path | str,
    *,
    scores: Any = (),
    score_columns: Sequence[str] = (),
    claims: Sequence[Path | str] | Path | str = (),
    stability_with: Sequence[Run | Path | str] | Run | Path | str = (),
    folds: int | None = None,
    test: float | None = None,
    resamples: int = RESAMPLES,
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
    tasks, left_out = graded_tasks(run)
    scorer, notes = _scorer(run, taxonomy, book, assume_largest)
    declared = load_claims(_several(claims), run.taxonomy)
    rows = list(run.rows())
    further = read_scores(_several(scores), _several(score_columns), [r.row for r in rows], encoding, sheet)
    stability = label_agreement(run, _several(stability_with), design)
    studied, seen = [], []
    for parts in tasks:
        names = {part.name for part in parts}
        try:
            sample = sample_of(run, parts, [r for r in rows if r.row.part in names], further, scorer)
        except UnusableError as why:
            left_out += [LeftOut(part.name, kind_of(part), f"{part.name}: {why}") for part in parts]
            continue
        agreement = grade_agreement(parts, sample.corpus, storage or Storage())
        studied.append(study_task(sample, parts, scorer, declared, agreement, design))
        seen.append(sample.fingerprint)
    if not studied:
        raise InputError(f"Nothing in {run.folder} can be studied.\n{reasons(left_out)}")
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


def _scorer(run: Run, taxonomy: TaxonomySource, book: bool, largest: bool) -> tuple[Scorer | None, list[str]]:
    try:
        return scorer_for(taxonomy, labelled_under=run.taxonomy, book=book, assume_largest=largest), []
    except MissingValuesError as error:
        if taxonomy is not None:
            raise
        return None, [f"The formula is left out: {error}"]
