"""From a run to a study of each of its tasks that has funniness grades."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import field, replace
from pathlib import Path
from typing import Any

from humourkit.corpora import Storage
from humourkit.corpora.joins import read_scores
from humourkit.defaults import RESAMPLES
from humourkit.errors import InputError
from humourkit.labelling import Run, measure_stability, open_labels
from humourkit.labelling.labellers.scope import LearntRowsUnknownError
from humourkit.labelling.runs.draws import favoured_by
from humourkit.labelling.runs.raters import Runs, joint_signature, learnt_among, runs_named
from humourkit.labelling.trust.corrections import Basis, corrector_for
from humourkit.labelling.trust.stability import Comparison as LabelAgreement
from humourkit.labelling.trust.stability import NothingToCompareError
from humourkit.measures.formula import FormulaScorer, scorer_for
from humourkit.measures.formula.gags import unassessed_notes
from humourkit.measures.formula.values import MissingValuesError, TaxonomySource
from humourkit.results import result
from humourkit.signature import digest, sign
from humourkit.study.claims import ClaimResult, load_claims
from humourkit.study.design import StudyDesign
from humourkit.study.estimates import corrected_claims
from humourkit.study.sample import LeftOut, UnusableError, graded_tasks, kind_of, reasons, sample_of
from humourkit.study.task import TaskStudy, grade_agreement, study_task
from humourkit.text import normaliser_name

_DOMAIN = (
    "The formula gives seconds of laughter from a live audience of crosstalk, and these are grades of "
    "written jokes. Only its best case, k = 1, can be read off a text. A weak result here does not refute "
    "the book."
)


@result
class Study:
    """Whether a run's labels predict funniness: one `TaskStudy` a task, and the parts that were left out."""

    run: Path
    labelled_by: str
    made_by: str
    taxonomy: str
    scorer: str | None
    """None if the taxonomy has no values for the formula."""
    reconstructed: bool
    """Whether any of the formula's values, or its rule for several labels, is the reconstruction's."""
    assumptions: tuple[str, ...]
    design: StudyDesign
    left_out: tuple[LeftOut, ...]
    tasks: tuple[TaskStudy, ...]
    """Tasks are never pooled, because their grades are on different scales."""
    stability: tuple[LabelAgreement, ...]
    """How well the labels agree between samples and runs."""
    basis: Basis | None
    """What the claims' correction by people's labels rests on, if they have one."""
    why_not_corrected: str | None
    """Why a model's errors are not allowed for. None for people's own labels."""
    domain: str
    """Why a weak result here does not refute the formula."""
    notes: tuple[str, ...]
    signature: str
    inputs: tuple[Path, ...] = field(repr=False)


def run_study(
    run: Runs,
    *,
    against: Runs = (),
    assume_random: bool = False,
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
    """Test whether a run's labels, and any further scores, predict funniness.

    Without `folds` or `test` it uses a task's published split, or else five folds of joke families.
    A run with no funniness grades raises LabelKindError.

    Args:
        run: A labelling run or its folder, or several people's runs, as `open_labels` takes them.
        against: People's runs on a sample of its rows. If their draw is known, they correct the claims.
        assume_random: Take rows whose draw is not recorded to have had equal chances.
        scores: Files or DataFrames of further scores for the run's rows, each tested as a model.
        score_columns: The columns of those to use, if not all.
        claims: TOML files of claims to judge beside the shipped ones.
        stability_with: Other runs of the same rows, to show how stable the labels are.
        folds: Cross-validate in so many folds.
        test: Hold out this share of the rows once.
        resamples: How many resamples each interval rests on.
        seed: Fixes the folds and the resamples.
        taxonomy: Where the formula's values come from, if not from the run's taxonomy.
        book: Fail unless those values are the book's own.
        assume_largest: With the book's values, give a joke with several labels the largest, and do not fail.
        encoding: The encoding of the files of scores.
        sheet: The sheet to read, in a workbook of scores.
        storage: Where public corpora are.

    >>> from humourkit.labelling import plan_run, run_labelling
    >>> run = run_labelling(plan_run("demo", "rules")).folder
    >>> run_study(run, resamples=100).tasks[0].models[0].name
    'formula'
    """
    design = StudyDesign(folds, test, resamples, seed)
    run = open_labels(run)
    tasks, left_out = graded_tasks(run)
    scorer, notes = _scorer(run, taxonomy, book, assume_largest)
    if by := favoured_by(run):
        notes.append(
            f"These rows were drawn by the uncertainty of {by}, so they do not stand for the corpus. "
            "`label estimate` allows for that."
        )
    declared = load_claims(_several(claims), run.taxonomy)
    rows = list(run.rows())
    tables = sorted(_several(scores), key=_order_of_scores)
    further = read_scores(tables, _several(score_columns), [r.row for r in rows], encoding, sheet)
    others = [other for named in _several(stability_with) for other in runs_named(named)]
    stability = _label_agreement(run, others, design)
    people = open_labels(against, scoring=run) if against else None
    corrector, why_not_corrected = corrector_for(run, people or (), assume_random, storage)
    studied, seen, by_part = [], [], defaultdict(list)
    for labelled in rows:
        by_part[labelled.row.part].append(labelled)
    for parts in tasks:
        try:
            sample = sample_of(run, parts, [r for p in parts for r in by_part[p.name]], further, scorer)
        except UnusableError as why:
            left_out += [LeftOut(part.name, kind_of(part), f"{part.name}: {why}") for part in parts]
            continue
        agreement = grade_agreement(parts, sample.corpus, storage or Storage())
        try:
            learnt = learnt_among(sample.corpus.texts, run, storage)
            learnt_rows: int | None = sum(text in learnt for text in sample.corpus.texts)
        except LearntRowsUnknownError as error:
            learnt_rows = None
            notes.append(
                f"{sample.corpus.name}: the rows that the labeller learnt from were not counted. {error}"
            )
        task = study_task(sample, parts, scorer, declared, agreement, design)
        if corrector and (found := corrected_claims(declared, parts, corrector)):
            task = replace(task, claims=tuple(map(ClaimResult.with_correction, task.claims, found)))
        studied.append(replace(task, learnt_rows=learnt_rows))
        notes += [f"{sample.corpus.name}: {note}" for note in unassessed_notes(sample.not_assessed)]
        seen += [sample.fingerprint, repr(agreement)]
    if not studied:
        raise InputError(f"Nothing in {run.folder} can be studied.\n{reasons(left_out)}")
    if len({task.design for task in studied}) == 1:
        design = studied[0].design
    how = sign(
        rows=digest(" ".join(seen))[:12],
        normaliser=normaliser_name(),
        scorer=scorer and scorer.title,
        values=scorer and scorer.fingerprint,
        claims=digest(repr(declared))[:12],
        against=corrector.basis.signature if corrector else None,
        stability_with=joint_signature(others) if others else None,
        split="published" if design.published else None,
        folds=design.folds,
        test=design.test,
        resamples=resamples,
        study_seed=seed,
    )
    used = filter(None, [run, people, *others])
    files = {*further.files, *map(Path, _several(claims)), *(file for each in used for file in each.files)}
    return Study(
        run=run.folder,
        labelled_by=run.configuration.labelled_by,
        made_by=run.configuration.made_by,
        taxonomy=run.taxonomy.title,
        scorer=scorer.title if scorer else None,
        reconstructed=bool(scorer and scorer.takes_largest),
        assumptions=scorer.assumptions if scorer else (),
        design=design,
        left_out=tuple(left_out),
        tasks=tuple(studied),
        stability=stability,
        basis=corrector.basis if corrector else None,
        why_not_corrected=why_not_corrected,
        domain=_DOMAIN,
        notes=(*notes, *further.notes),
        signature=f"{run.signature}|{how.partition('|')[2]}",
        inputs=tuple(sorted(files)),
    )


def _several(given: Any) -> Sequence[Any]:
    return given if isinstance(given, list | tuple) else [given]


def _order_of_scores(source: Any) -> str:
    """A file goes by its path, and a DataFrame by its columns."""
    return str(source if isinstance(source, Path | str) else list(getattr(source, "columns", ())))


def _scorer(
    run: Run, taxonomy: TaxonomySource, book: bool, largest: bool
) -> tuple[FormulaScorer | None, list[str]]:
    try:
        return scorer_for(taxonomy, labelled_under=run.taxonomy, book=book, assume_largest=largest), []
    except MissingValuesError as error:
        if taxonomy is not None:
            raise
        return None, [f"The formula is left out: {error}"]


def _label_agreement(
    run: Run, others: Sequence[Run | Path | str], design: StudyDesign
) -> tuple[LabelAgreement, ...]:
    """Empty when the run has one answer a row and there is no other run."""
    if not others and len(run.members) == 1 and all(part.samples == 1 for part in run.parts):
        return ()
    try:
        return measure_stability([run, *others], resamples=design.resamples, seed=design.seed).comparisons
    except NothingToCompareError:
        if others:
            raise
        return ()  # Further samples were asked for, but none has arrived.
