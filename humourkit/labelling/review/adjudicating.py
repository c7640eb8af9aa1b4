"""A review of the rows on which runs disagree most. It shows their answers, so it is not blind."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from itertools import islice
from pathlib import Path

from humourkit.corpora import as_selection
from humourkit.corpora.loading import Corpora
from humourkit.corpora.table import counted, unique_names
from humourkit.errors import InputError
from humourkit.labelling.aligning import Runs, open_runs
from humourkit.labelling.answers import Answer
from humourkit.labelling.configuration import Labeller
from humourkit.labelling.disagreement import disagreement
from humourkit.labelling.records import Run
from humourkit.labelling.review import ledger
from humourkit.labelling.review.folders import (
    check_taxonomy,
    checked_name,
    configuration_for,
    default_folder,
    earlier_run,
    mixed,
)
from humourkit.labelling.review.form import fields_of
from humourkit.labelling.review.sampling import DEFAULT_SAMPLE, first_of_each_family
from humourkit.labelling.review.summary import Review, open_review
from humourkit.labelling.store import text_hash
from humourkit.signature import digest


def prepare_adjudication(
    runs: Runs,
    annotator: str,
    *,
    corpora: Corpora | None = None,
    sample: int | None = None,
    seed: int = 0,
    out: Path | str | None = None,
) -> Review:
    """Make an adjudicator's run of the most disputed rows, one from each joke family, or reopen it.

    One run alone is compared with its own samples. `corpora` leaves out the rows of any other.
    """
    if sample is not None and sample < 1:
        raise InputError("--sample must be at least 1.")
    annotator = checked_name(annotator)
    # The second time, a pattern such as runs/* also names the run that the first time made.
    compared = open_runs(
        [run for run in open_runs(runs) if not _made_by(run, Labeller.ADJUDICATOR, annotator)]
    )
    taxonomy, names = compared[0].taxonomy, _names(compared)
    configuration = configuration_for(annotator, Labeller.ADJUDICATOR, seed, taxonomy)
    selection = None if corpora is None else as_selection(corpora)
    parts = selection.parts if selection else min(compared, key=lambda run: run.folder.resolve()).parts
    sources = [run.folder.resolve().name for run in compared]
    folder = Path(out) if out is not None else default_folder(parts, configuration, taxonomy, sources)

    answers = _answers_by_text(compared, names)
    if selection:
        wanted = {text for part in selection.parts for text in part.texts}
        answers = {text: given for text, given in answers.items() if text in wanted}
    if not answers:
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
    unseen = _still_to_see_blind(compared, annotator)
    scores = {text: disagreement(list(given.values())) for text, given in answers.items()}
    disputed = [text for text, score in scores.items() if score > 0]
    texts = sorted(set(disputed) - unseen, key=lambda text: (-scores[text], digest(f"{seed} {text}")))
    notes = list(selection.notes if selection else ())
    if held_back := len(disputed) - len(texts):
        notes.append(
            f"Left out {counted(held_back, 'disputed row')} that {annotator} has yet to answer blind. "
            "Afterwards, --sample adds them."
        )
    if not texts and not queued:
        raise InputError(
            f"There is nothing to adjudicate. {notes[-1] if held_back else 'The answers agree.'}"
        )

    growth = max(0, (sample or len(queued) or DEFAULT_SAMPLE) - len(queued))
    taken = {showing.key[0] for showing in queued}
    drawn = {text_hash(texts[at]): texts[at] for at in islice(first_of_each_family(texts, taken), growth)}
    with ledger.writing(folder, configuration, taxonomy) as book:
        for run in compared:
            book.copy_rows(run.folder, drawn)
        book.enqueue(
            ((name, 1), {source: fields_of(answer) for source, answer in answers[text].items()})
            for name, text in drawn.items()
        )
    return replace(open_review(folder), notes=tuple(notes), missing=selection.missing if selection else ())


def _made_by(run: Run, labeller: Labeller, annotator: str) -> bool:
    return (run.configuration.labeller, run.configuration.model) == (labeller, annotator)


def _names(runs: Sequence[Run]) -> list[str]:
    makers = [str(run.configuration.labelled_by) for run in runs]
    return unique_names(
        maker if makers.count(maker) == 1 else f"{maker} ({run.folder.resolve().name})"
        for maker, run in zip(makers, runs, strict=True)
    )


def _answers_by_text(runs: Sequence[Run], names: Sequence[str]) -> dict[str, dict[str, Answer]]:
    """For each text that has two or more, its answers by the name of their source."""
    answers: dict[str, dict[str, Answer]] = defaultdict(dict)
    for run, name in zip(runs, names, strict=True):
        for labelled in run.rows():
            if len(runs) == 1:
                answers[labelled.row.text] = {f"{name} #{n}": a for n, a in enumerate(labelled.answers, 1)}
            elif labelled.answer:
                answers[labelled.row.text][name] = labelled.answer
    return {text: given for text, given in answers.items() if len(given) > 1}


def _still_to_see_blind(runs: Sequence[Run], annotator: str) -> set[str]:
    """Seeing other answers to these would spoil the adjudicator's own blind run."""
    return {
        showing.text
        for run in runs
        if _made_by(run, Labeller.HUMAN, annotator)
        for showing in ledger.showings_in(run.folder)
        if showing.answer is None
    }
