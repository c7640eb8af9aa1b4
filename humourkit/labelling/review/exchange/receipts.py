"""What an import of a table or of Label Studio's export stored, and in which folders."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from humourkit.errors import InputError
from humourkit.labelling.labellers import PersonRole
from humourkit.labelling.runs import store
from humourkit.labelling.runs.raters import folders_of_runs, joint_signature
from humourkit.labelling.runs.records import open_run
from humourkit.results import result
from humourkit.signature import digest, sign


@dataclass(frozen=True)
class ImportedRun:
    """One labeller's share of an import."""

    folder: Path
    labelled_by: str
    added: int
    replaced: int
    unchanged: int


@result
class ImportedLabels:
    """How many of a file's answers were new, replaced a stored one, or were stored already."""

    file: Path | None
    """None for a DataFrame."""
    folder: Path
    """The one run, or the folder that holds a run for each labeller. Any command takes it as a run."""
    runs: tuple[ImportedRun, ...]
    added: int
    replaced: int
    unchanged: int
    blank: int
    """Rows left empty, or tasks that nobody has answered. They never erase an answer."""
    draw_known: bool
    """Whether the runs record each row's chance of having been drawn."""
    taxonomy: str
    notes: tuple[str, ...]
    signature: str


def receipt(
    file: Path | None,
    folder: Path,
    runs: Sequence[ImportedRun],
    blank: int,
    draw_known: bool,
    notes: Sequence[str],
) -> ImportedLabels:
    """Return the result of an import that wrote these `runs`."""
    opened = [open_run(run.folder) for run in runs]
    counts = (sum(getattr(run, name) for run in runs) for name in ("added", "replaced", "unchanged"))
    added, replaced, unchanged = counts
    title = opened[0].taxonomy.title
    signature = sign(runs=joint_signature(opened), taxonomy=title)
    return ImportedLabels(
        file,
        folder,
        tuple(runs),
        added,
        replaced,
        unchanged,
        blank,
        draw_known,
        title,
        tuple(notes),
        signature,
    )


def folder_for(out: Path, kind: str, name: str, alone: bool) -> Path:
    """Return the folder of one labeller's run: `out` if it is to be `alone`, or else one inside that."""
    inside = folders_of_runs(out)
    if alone and inside in ([], [out]):  # A run in a folder of runs would hide them.
        return out
    if (out / store.FILE).is_file():
        raise InputError(f"{out} is one run, and this file needs a folder for several. Choose another --out.")
    words = "-".join(re.findall(r"\w+", name))[:40].lower()
    # Names that differ only in case or punctuation must not meet, on any file system.
    plain = words == name and not re.fullmatch(r"con|prn|aux|nul|(com|lpt)\d", words)
    prefix = "" if kind == PersonRole.HUMAN else kind
    return out / "-".join(filter(None, [prefix, words, "" if plain else digest(name)[:6]]))
