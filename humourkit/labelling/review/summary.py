"""Where a review stands."""

import os
import re
import shlex
from pathlib import Path

from humourkit.corpora import Missing
from humourkit.labelling.review import ledger
from humourkit.results import result


@result
class Review:
    """Where a review stands. Its `rows` and `repeats` are turns, each either `answered` or `remaining`."""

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
    labels_command: str
    """The command that writes the labels: a person's own or, after adjudication, the final ones."""
    asked_again: int = 0
    """The remaining disputes that had a ruling, on answers that have since changed."""
    dropped: int = 0
    """The rulings on rows that are not disputed any more."""
    beyond_sample: int = 0
    """The disputes that `sample` leaves out."""
    covering_limit: int | None = None
    """The `--limit` at which a model's run with the same seed covers these rows, if the corpus is at hand."""
    notes: tuple[str, ...] = ()
    missing: tuple[Missing, ...] = ()


def open_review(folder: Path | str) -> Review:
    """Return where the review in `folder` stands. An adjudication is held against its sources as they are."""
    with ledger.reading(Path(folder)) as book:
        run, standing = book.opened, None if book.blind else book.standing()
        backlog = book.backlog(standing) if standing else ledger.Backlog()
        showings, command = book.showings(), labels_command(book)
        ruled = {turn.text for turn in book.turns() if turn.answer} if standing else set()
    lapsed = ruled - {showing.text for showing in showings if showing.answer}
    dropped = len(lapsed - standing.disputes.keys()) if standing else 0
    total, rows = len(showings) + len(backlog.due), len({each.text for each in showings}) + len(backlog.due)
    answered = sum(showing.answer is not None for showing in showings)
    return Review(
        folder=run.folder,
        annotator=run.configuration.model,
        blind=book.blind,
        taxonomy=run.taxonomy.title,
        rows=rows,
        repeats=total - rows,
        answered=answered,
        remaining=total - answered,
        signature=f"{run.signature}|sample:{rows}|repeats:{total - rows}",
        labels_command=command,
        asked_again=len(lapsed) - dropped,
        dropped=dropped,
        beyond_sample=backlog.beyond_sample,
    )


def labels_command(book: ledger.Ledger) -> str:
    """Return the command that writes a blind review's labels, or an adjudication's final ones."""
    folder = book.run.folder
    if book.blind or (standing := book.standing()).missing:
        words = ["export", _path(folder), "--out"]
        out = "-".join([*re.findall(r"\w+", book.configuration.model), "labels"])
    else:
        folders = [*(source.folder for source in standing.sources.values()), folder]
        words, out = ["stability", *map(_path, folders), "--consensus"], "final-labels"
    return " ".join(map(_quoted, ["humourkit", "label", *words, f"{out}.csv"]))


def _path(folder: Path) -> str:
    """Never to be taken for an option."""
    return f".{os.sep}{folder}" if str(folder).startswith("-") else str(folder)


def _quoted(word: str) -> str:
    if re.fullmatch(r"[\w./:\\-]+" if os.name == "nt" else r"[\w./-]+", word):
        return word
    # PowerShell expands $ and ` between double quotes, and cmd.exe knows no other quotes.
    if os.name == "nt":
        return "'" + word.replace("'", "''") + "'" if re.search(r"[$`]", word) else f'"{word}"'
    return shlex.quote(word)
