"""A review of the rows on which runs disagree most. It shows their answers, so it is not blind."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from humourkit.corpora import as_selection
from humourkit.corpora.loader import Corpora
from humourkit.corpora.table import counted, unique_names
from humourkit.errors import InputError
from humourkit.labelling.review import ledger
from humourkit.labelling.review.disputes import Follower
from humourkit.labelling.review.folders import (
    check_taxonomy,
    checked_name,
    configuration_for,
    default_folder,
    earlier_run,
    mixed,
)
from humourkit.labelling.review.rulings import (
    SCOPE,
    SOURCES,
    answers_of,
    described,
    is_disputed,
    side_by_side,
    still_to_see_blind,
)
from humourkit.labelling.review.summary import Review, open_review
from humourkit.labelling.runs.configuration import Labeller
from humourkit.labelling.runs.raters import Runs, open_runs
from humourkit.labelling.runs.records import Run
from humourkit.labelling.runs.store import text_hash


def prepare_adjudication(
    runs: Runs,
    annotator: str,
    *,
    corpora: Corpora | None = None,
    sample: int | None = None,
    seed: int = 0,
    out: Path | str | None = None,
) -> Review:
    """Make an adjudicator's run of the disputed rows, one from each joke family, or bring it up to date.

    One run alone is compared with its own samples. `corpora` leaves out the rows of any other, and `sample`
    keeps to so many of the most disputed, from then on. Returns where the review stands.
    """
    if sample is not None and sample < 1:
        raise InputError("--sample must be at least 1.")
    annotator = checked_name(annotator)
    # The second time, a pattern such as runs/* also names the run that the first time made.
    own = (Labeller.ADJUDICATOR, annotator)
    named = [run for run in open_runs(runs) if (run.configuration.labeller, run.configuration.model) != own]
    compared = sorted(open_runs(named), key=lambda run: run.folder.resolve())
    taxonomy, sources = compared[0].taxonomy, dict(zip(_names(compared), compared, strict=True))
    configuration = configuration_for(annotator, Labeller.ADJUDICATOR, seed, taxonomy)
    selection = None if corpora is None else as_selection(corpora)
    parts = selection.parts if selection else compared[0].parts
    folders = [run.folder.resolve().name for run in compared]
    folder = Path(out) if out is not None else default_folder(parts, configuration, taxonomy, folders)

    alone = len(sources) == 1
    answers = side_by_side((answers_of(name, run, alone) for name, run in sources.items()), sources)
    wanted = {text for part in selection.parts for text in part.texts} if selection else set(answers)
    if not wanted & answers.keys():
        raise InputError(
            "No row has two answers to compare. Name runs that share rows, or one made with --samples."
        )
    queued = ledger.showings_in(folder)
    if earlier := earlier_run(folder, configuration):
        if queued and not any(
            showing.others.keys() <= answers.get(showing.text, {}).keys() for showing in queued
        ):
            raise mixed(folder, "an adjudication of other runs")
        check_taxonomy(earlier, taxonomy)
    disputed = {text for text in wanted & answers.keys() if is_disputed(answers[text])}
    if not queued and not disputed - still_to_see_blind(compared, annotator):
        why = _held_back(len(disputed), annotator) if disputed else "The answers agree."
        raise InputError(f"There is nothing to adjudicate. {why}")

    with ledger.writing(folder, configuration, taxonomy) as book:
        limit = sample or book.run.meta(SCOPE, {}).get("sample")
        only = sorted(map(text_hash, wanted)) if selection else None
        book.run.set_meta(SOURCES, described(sources, folder))
        book.run.set_meta(SCOPE, {"sample": limit, "only": only})
        backlog = Follower(book).catch_up()
    notes = list(selection.notes if selection else ())
    if backlog.held_back:
        notes.append(_held_back(backlog.held_back, annotator))
    return replace(open_review(folder), notes=tuple(notes), missing=selection.missing if selection else ())


def _held_back(rows: int, annotator: str) -> str:
    return f"Left out {counted(rows, 'disputed row')} until {annotator} has given a blind answer."


def _names(runs: Sequence[Run]) -> list[str]:
    makers = [str(run.configuration.labelled_by) for run in runs]
    return unique_names(
        maker if makers.count(maker) == 1 else f"{maker} ({run.folder.resolve().name})"
        for maker, run in zip(makers, runs, strict=True)
    )
