"""Where a review stands."""

from dataclasses import dataclass
from pathlib import Path

from humourkit.corpora import Missing
from humourkit.labelling.configuration import Labeller
from humourkit.labelling.records import open_run
from humourkit.labelling.review import ledger


@dataclass(frozen=True)
class Review:
    folder: Path
    annotator: str
    blind: bool
    taxonomy: str
    rows: int
    repeats: int
    """How many of the rows come round a second time."""
    answered: int
    remaining: int
    signature: str
    covering_limit: int | None = None
    """The `--limit` at which a model's run with the same seed covers these rows, if the corpus is at hand."""
    notes: tuple[str, ...] = ()
    missing: tuple[Missing, ...] = ()


def open_review(folder: Path | str) -> Review:
    run = open_run(folder)
    with ledger.reading(run.folder) as book:
        showings = book.showings()
    repeats = sum(showing.key[1] > 1 for showing in showings)
    answered = sum(showing.answer is not None for showing in showings)
    return Review(
        folder=run.folder,
        annotator=run.configuration.model,
        blind=run.configuration.labeller == Labeller.HUMAN,
        taxonomy=run.taxonomy.title,
        rows=len(showings) - repeats,
        repeats=repeats,
        answered=answered,
        remaining=len(showings) - answered,
        signature=f"{run.signature}|sample:{len(showings) - repeats}|repeats:{repeats}",
    )
