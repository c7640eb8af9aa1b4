"""Synthetic annotators, whose answers come from a function. No person gave any of them."""

from pathlib import Path

from humourkit.labelling import open_run
from humourkit.labelling.review import ledger


def annotate(folder, answer_for, first=None):
    """Answer a review's turns, or its `first` few, by text. An answer of None skips the turn."""
    run = open_run(folder)
    with ledger.writing(run.folder, run.configuration, run.taxonomy) as book:
        given = [(turn, answer_for(turn.text)) for turn in book.showings()[:first]]
        book.save([(turn, answer) for turn, answer in given if answer], "synthetic")
    return Path(folder)
