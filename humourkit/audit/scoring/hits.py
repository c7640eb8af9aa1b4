"""The rows that a contamination scan found, from its `--hits` file or its result."""

from dataclasses import replace
from pathlib import Path, PurePath
from typing import Any

import numpy as np

from humourkit.arrays import Mask
from humourkit.audit.contamination.result import Contamination
from humourkit.audit.copies import AnyCorpus
from humourkit.audit.scoring.keys import keyed_table, keys_of, places_of
from humourkit.corpora import FileOptions
from humourkit.corpora.table import counted, listed
from humourkit.errors import EmptyTableError, InputError


def rows_hit(source: Any, corpus: AnyCorpus) -> tuple[Mask, str]:
    """Return which rows a scan's hits name, and a note. Hits of another corpus raise InputError.

    A scan may have covered more parts than this one. A part's hits are these rows' only if every one has
    a row's number or id together with its text, since another corpus may well share a few jokes.
    """
    if isinstance(source, Contamination):
        return _found_by(source, corpus)
    found = np.zeros(len(corpus), bool)
    try:
        table = keyed_table(source, corpus, FileOptions(), "document")
    except EmptyTableError:
        return found, f"{source if isinstance(source, str | Path) else 'The table'} holds no hits."
    if "document" not in table.table.columns:
        raise InputError(
            f"{table.name} has no column 'document', so it is not from `audit contamination --hits`."
        )
    # The scan has its own names for the columns, whatever the corpus calls them.
    keys = list(keys_of(table, replace(corpus, text_columns=(), id_column=None)))
    keys = sorted((key for key in keys if key.name != "text"), key=lambda key: "row" not in key.name) or keys
    rows_by = [(key, places_of(key.rows)) for key in keys]
    own = {_short(part.name) for part in corpus.splits or [corpus]}
    others = []
    for part, lines in places_of(table.cells("part") or [""] * len(table.table)).items():
        for key, rows_of in rows_by:
            if all(key.lines[line] in rows_of for line in lines):
                found[[row for line in lines for row in rows_of[key.lines[line]]]] = True
                break
        else:
            others.append(str(part))
    if not found.any() or own & set(map(_short, others)):
        about = f" They are of {listed(others)}." if any(others) else ""
        raise InputError(
            f"The hits in {table.name} are not of the rows of {corpus.name}, as those are now.{about} "
            f"Run `humourkit audit contamination` on {corpus.name} itself."
        )
    left_out = f" Its hits of {listed(others)} were left out." if others else ""
    return found, f"{table.name} names {counted(int(found.sum()), 'row')} of {corpus.name}.{left_out}"


def _found_by(scan: Contamination, corpus: AnyCorpus) -> tuple[Mask, str]:
    """Unlike its file, a scan's result knows which rows it sought, and whether it read everything."""
    if not set(corpus.texts) <= {text for part in scan.parts for text in part.texts}:
        raise InputError(f"This scan did not seek every row of {corpus.name}.")
    if not scan.complete:
        raise InputError("This scan could not read all of its dump, so no row is known to be clean.")
    hit, short = {each.row.text for each in scan.found_rows}, {row.text for row in scan.too_short}
    unjudged = counted(sum(text in short for text in corpus.texts), "row")
    note = f"The scan left {unjudged} as too short to judge, and so as clean."
    return np.array([text in hit for text in corpus.texts]), note


def _short(part: str) -> str:
    """A user's file is named by its path, which differs from one folder to the next."""
    return PurePath(part).name if PurePath(part).suffix else part
