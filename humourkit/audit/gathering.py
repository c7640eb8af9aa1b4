"""Many files as one part, since a figure for each and for each two would be slow and unreadable."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from rapidfuzz.distance import Prefix

from humourkit.audit.copies import AnyCorpus
from humourkit.corpora import pool
from humourkit.errors import InputError

MOST_APART, MOST_PARTS = 20, 200


def gathered(parts: Sequence[AnyCorpus]) -> Sequence[AnyCorpus]:
    """With more than `MOST_APART` of the user's files, those of one shape and split become one part."""
    shapes: dict[object, dict[str | None, list[AnyCorpus]]] = defaultdict(lambda: defaultdict(list))
    own = [part for part in parts if part.source is None and len(part.files) == 1]
    for part in own if len({part.files for part in own}) > MOST_APART else ():
        shapes[part.kind.name, part.text_columns, part.label_column][part.split].append(part)
    instead: dict[AnyCorpus, AnyCorpus] = {}
    for splits in shapes.values():
        files = [file for split in splits.values() for file in split]
        if len(files) == 1:
            continue
        task = _name(files)
        for split, members in splits.items():
            whole = replace(pool(members), task=task, split=split)
            if len(members) > 1:
                whole = replace(whole, name=f"{task}/{split}" if split else task, notes=_notes(members))
            instead |= dict.fromkeys(members, whole)
    kept = list(dict.fromkeys(instead.get(part, part) for part in parts))
    if len(kept) > MOST_PARTS:
        raise InputError(
            f"These corpora have {len(kept):,} parts, and the limit is {MOST_PARTS}. Each value of "
            "--split-column makes a part, and so does each set of files with columns of its own."
        )
    return kept


def _name(files: Sequence[AnyCorpus]) -> str:
    names = [file.name for file in files]
    start = _common_start(names)
    end = _common_start([name[len(start) :][::-1] for name in names])[::-1]
    return f"{start}…{end} ({len({file.files for file in files}):,} files)"


def _common_start(names: Sequence[str]) -> str:
    return names[0][: Prefix.similarity(min(names), max(names))]


def _notes(files: Sequence[AnyCorpus]) -> tuple[str, ...]:
    """Each different note once, and the first few only."""
    noted: dict[str, list[str]] = defaultdict(list)
    for file in files:
        for note in file.notes:
            noted[note].append(file.name)
    notes = [
        f"{names[0]}{f' and {len(names) - 1:,} more' if names[1:] else ''}: {note}"
        for note, names in noted.items()
    ]
    more = [f"There are {len(notes) - MOST_APART:,} more such notes."] if len(notes) > MOST_APART else []
    return (f"More than {MOST_APART} files are audited as one part.", *notes[:MOST_APART], *more)
