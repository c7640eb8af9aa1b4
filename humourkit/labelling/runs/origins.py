"""The files that a run was made from, and how to know them again after they or the run have moved."""

import hashlib
import os
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from humourkit.corpora.files import FileOptions, read_table
from humourkit.corpora.table import Table, as_text
from humourkit.errors import InputError
from humourkit.labelling.runs import store
from humourkit.outputs import MadeFromInputs

_SIGNATURE = re.compile(rb"humourkit:\d")
_PEEK = 1 << 16
# A text may be several cells joined, so only its opening is looked for.
_PROBES, _OPENING = 50, 8


def files_of(folder: Path) -> list[Path]:
    """Return the database of the run in a folder, and every place where its corpora and taxonomy may lie."""
    with store.reading(folder) as run:
        typed = [Path(name) for (name,) in run.database.execute("SELECT name FROM parts")]
        places = [place for origin in run.origins() for place in origin["places"]]
    # A part is named by the path as it was typed, followed by its split if a column gave one.
    names = {name for path in typed for name in (path, path.parent)}
    starts = (Path.cwd(), *folder.resolve().parents)
    return [
        *(Path(os.path.normpath(folder.resolve() / place)) for place in places),
        *(start / name for start in starts for name in names),
        _Database(folder.resolve() / store.FILE),
    ]


class _Database(MadeFromInputs):
    def was_made_from(self, path: Path) -> bool:
        with store.reading(Path(self).parent) as run:
            return _has_same_bytes(path, run.origins()) or _looks_like_a_part(path, run)


def _has_same_bytes(path: Path, origins: Sequence[dict[str, Any]]) -> bool:
    if not (hashes := {origin["sha256"] for origin in origins if origin["bytes"] == path.stat().st_size}):
        return False
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest() in hashes


def _looks_like_a_part(path: Path, run: store.Store) -> bool:
    """For a corpus that was moved and edited, and for a run that holds only the path as it was typed."""
    if _is_signed(path):
        return False
    try:
        table = read_table(path, FileOptions())
    except InputError:
        table = None
    if table is not None and "signature" in table.columns:
        return False
    names = {path.name.casefold(), path.resolve().name.casefold()}
    lines = [] if table is None else list(_lines_of(table))
    for part, size in run.database.execute("SELECT name, size FROM parts").fetchall():
        probes = run.database.execute(
            "SELECT number, text FROM rows JOIN texts USING (hash) WHERE part = ? ORDER BY hash LIMIT ?",
            [part, _PROBES],
        )
        openings = {number: text.strip()[:_OPENING] for number, text in probes}
        if names.isdisjoint(re.split(r"[/\\]", part.casefold())[-2:]):
            # Under another name, the texts must be in their own rows, give or take a header.
            found = sum(
                any(text in line for line in lines[max(0, n - 2) : n + 1]) for n, text in openings.items()
            )
            if found > 0.8 * len(openings):
                return True
        # Texts that were read in another encoding would not be found, so the number of rows counts too.
        elif table is None or abs(len(lines) - size) <= 1 or _holds_any(lines, list(openings.values())):
            return True
    return False


def _holds_any(lines: Sequence[str], texts: Sequence[str]) -> bool:
    whole = "\n".join(lines)
    return any(text in whole for text in texts)


def _lines_of(table: Table) -> Iterator[str]:
    return ("\t".join(map(as_text, row)) for row in zip(*table.columns.values(), strict=True))


def _is_signed(path: Path) -> bool:
    """Our own results hold a run's texts too. Parquet shows its values at the end."""
    with path.open("rb") as file:
        head = file.read(_PEEK)
        file.seek(max(0, path.stat().st_size - _PEEK))
        return bool(_SIGNATURE.search(head + file.read()))
