"""Scoring a model's predictions on all, leaked and clean test rows."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from humourkit.audit.checks.overlap import closest_matches
from humourkit.audit.copies import Copies
from humourkit.audit.matches import ALL_KINDS, Kinds, MatchKind, reported_kinds
from humourkit.audit.scoring.figures import (
    ClassRecall,
    LeakVerdict,
    SubsetScores,
    advantage_of,
    recalls_of,
    scores_on,
    verdict_on,
)
from humourkit.audit.scoring.guesses import Labels
from humourkit.audit.scoring.hits import rows_hit
from humourkit.audit.scoring.predictions import read_predictions
from humourkit.audit.scoring.sides import open_benchmark
from humourkit.corpora import Corpora, FileOptions, LabelKind, Missing, Row, Selection, Storage
from humourkit.corpora.table import counted
from humourkit.defaults import NEAR_THRESHOLD, RESAMPLES
from humourkit.errors import CorpusUnavailableError, InputError
from humourkit.results import result
from humourkit.signature import digest
from humourkit.stats import Interval


@result
class LeakedRow:
    """A test row that is leaked: a scan `hit` it, or it is a `kind` of copy of the training row `copy_of`."""

    row: Row
    hit: bool
    copy_of: str | None = None
    kind: MatchKind | None = None
    score: float | None = None
    template: bool = False
    """Whether that row is another joke on the same template."""


@result
class BenchmarkScore:
    """A model's scores on the labelled rows of `corpus`: on `all`, on the `leaked` and on the `clean`."""

    corpus: str
    label_kind: LabelKind
    all: SubsetScores
    leaked: SubsetScores
    clean: SubsetScores
    verdict: LeakVerdict
    advantage: Interval
    """How much better the model does on leaked rows than on clean ones that have the same label."""
    advantage_in: str
    """`recall` for classes, and `absolute error` for grades."""
    recalls: tuple[ClassRecall, ...]
    training: tuple[str, ...]
    """The parts in which a match makes a row leaked. There are none if only a scan says what is."""
    leaks: tuple[LeakedRow, ...]
    missing: tuple[Missing, ...]
    notes: tuple[str, ...]
    signature: str


def score_predictions(
    corpus: Corpora,
    predictions: Any,
    *,
    rival: Any = None,
    train: Corpora | None = None,
    hits: Any = (),
    prediction_column: str | None = None,
    classes: Sequence[str] = (),
    invalid_as_wrong: bool = False,
    threshold: float = NEAR_THRESHOLD,
    kinds: Kinds = ALL_KINDS,
    resamples: int = RESAMPLES,
    seed: int = 0,
    options: FileOptions | None = None,
    storage: Storage | None = None,
) -> BenchmarkScore:
    """Score a model on all, leaked and clean test rows, beside three baselines.

    Args:
        corpus: A task, whose test split is scored, or the test rows themselves.
        predictions: A file or a DataFrame with a column `prediction`, and `id`, `row` (from 1) or `text`.
        rival: Another model's predictions, for a paired test.
        train: What the model was trained on. By default it is the task's own train split.
        hits: What `find_contamination` returns, its hits as a file or a DataFrame, or a list of those.
            They alone then say what is leaked, unless `train` is given too.
        prediction_column: The column that holds the predictions, if it has another name.
        classes: The labels that the predictions 0, 1, 2 and so on stand for.
        invalid_as_wrong: Count a blank or unknown class as wrong, instead of raising InputError.
        threshold, kinds: What counts as a copy, as for `run_audit`.
        resamples, seed: For the intervals.
        options, storage: How to read users' own files, and where public corpora are kept.

    >>> import pandas
    >>> always_three = pandas.DataFrame({"row": range(1, 24), "prediction": 3})
    >>> scored = score_predictions("demo", always_three)
    >>> scored.leaked.rows, scored.clean.rows, round(scored.clean.model.accuracy, 2)
    (9, 14, 0.71)
    """
    options, scans = options or FileOptions(), hits if isinstance(hits, list | tuple) else [hits]
    benchmark = open_benchmark(corpus, train, options, storage or Storage())
    test, training = benchmark.test, benchmark.training
    if not (training or scans):
        advice = "Name what the model was trained on with --train, or a contamination scan's --hits."
        for part in benchmark.missing:
            raise CorpusUnavailableError(f"{part.name}: {part.reason} {advice}")
        raise InputError(
            f"{test.name} has no training split of its own, so nothing says what is leaked. {advice}"
        )
    sources = {"model": predictions} | ({} if rival is None else {"rival": rival})
    models = {
        name: read_predictions(source, test, prediction_column, options).named(classes)
        for name, source in sources.items()
    }
    scanned = [rows_hit(scan, test) for scan in scans]
    scored = test.splits or (test,)
    # Copies among the training rows alone do not matter here, and would be most of the search.
    copies = Copies([*scored, *training], threshold, reported_kinds(kinds), (scored, [*scored, *training]))
    labels = Labels(copies, test, training)
    guessed = labels.guesses(models, invalid_as_wrong)

    by_copies = train is not None or not scans
    hit = np.any([np.zeros(len(test), bool), *(found for found, _ in scanned)], axis=0)
    copied = {match.a: match for match in closest_matches(copies, scored, training)} if by_copies else {}
    leaks = {}
    for at in labels.rows.tolist():
        if match := copied.get(row := test.row(at)):
            leaks[at] = LeakedRow(row, bool(hit[at]), match.b.name, match.kind, match.score, match.template)
        elif hit[at]:
            leaks[at] = LeakedRow(row, True)
    is_leaked, families = np.isin(labels.rows, list(leaks)), copies.family_of[labels.rows]
    everything, leaked, clean = (
        scores_on(among, guessed, families, resamples, seed)
        for among in (np.ones_like(is_leaked), is_leaked, ~is_leaked)
    )
    advantage = advantage_of(is_leaked, guessed[-1], families, resamples, seed)

    notes = [*Selection(copies.parts).notes, *(note for model in models.values() for note in model.notes)]
    notes += [*(note for _, note in scanned), *labels.notes]
    if unlabelled := len(test) - len(labels.rows):
        notes.append(f"Left out {counted(unlabelled, 'row')} of {test.name} with no label.")
    answers = {name: digest(repr([each.by[name].tolist() for each in guessed]))[:8] for name in models}
    return BenchmarkScore(
        corpus=test.name,
        label_kind=test.kind,
        all=everything,
        leaked=leaked,
        clean=clean,
        verdict=verdict_on(leaked, clean, advantage),
        advantage=advantage,
        advantage_in="absolute error" if guessed[-1].amounts else "recall",
        recalls=() if guessed[0].amounts else tuple(recalls_of(is_leaked, guessed[0], labels.classes)),
        training=tuple(part.name for part in training if by_copies),
        leaks=tuple(leaks.values()),
        missing=benchmark.missing,
        notes=tuple(notes),
        signature=copies.signature(
            **answers, leaked=digest(repr(list(leaks)))[:8], resamples=resamples, seed=seed
        ),
    )
