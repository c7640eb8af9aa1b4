"""The command that turns a finished review into a file of labels, to be pasted into a shell."""

import os
import re
import shlex
from pathlib import Path

from humourkit.labelling.review.ledger import Ledger


def labels_command(book: Ledger) -> str:
    """For a blind review it writes the person's labels, and for an adjudication the final ones."""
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
