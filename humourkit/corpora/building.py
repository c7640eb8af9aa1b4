"""From a table to a corpus."""

from collections.abc import Sequence
from typing import Any

from humourkit.corpora.corpus import Corpus
from humourkit.corpora.files.columns import FileOptions, Roles, find_roles
from humourkit.corpora.files.labels import as_number, read_labels
from humourkit.corpora.kinds import LabelKind
from humourkit.corpora.table import Table, as_text, counted
from humourkit.errors import InputError

LONGEST_ROW = 100_000


def build_corpus(
    table: Table, name: str, kind: LabelKind, options: FileOptions
) -> tuple[Corpus[LabelKind], Roles]:
    if not len(table):
        raise InputError(f"{name} has no rows.")
    roles = find_roles(table, options, name)
    pieces = [_texts(table.columns[column], column, name) for column in roles.text]
    texts = (
        pieces[0] if len(pieces) == 1 else ["\n".join(filter(None, row)) for row in zip(*pieces, strict=True)]
    )
    _check_lengths(texts, name)
    notes = list(table.notes)
    judges = _judges(table, roles.judges, name) if roles.judges else None
    if roles.label is not None:
        labels, label_notes = read_labels(table.columns[roles.label])
        notes += label_notes
    elif judges:
        labels, _ = read_labels(
            [round(sum(grades) / len(grades), 6) if grades else None for grades in judges]
        )
        notes.append("Each label is the mean of the judges' grades.")
    else:
        labels = (None,) * len(texts)
    ids = map(str, range(1, len(texts) + 1)) if roles.id is None else map(as_text, table.columns[roles.id])
    corpus = Corpus(
        name,
        kind,
        tuple(texts),
        labels,
        tuple(map(str.strip, ids)),
        table,
        name,
        judges=judges,
        notes=tuple(notes),
        text_columns=roles.text,
        label_column=roles.label,
        id_column=roles.id,
        skipped=table.skipped,
    )
    return corpus, roles


def _texts(cells: Sequence[Any], column: str, name: str) -> list[str]:
    if not all(type(cell) is str for cell in cells):
        for number, cell in enumerate(cells, 1):
            if isinstance(cell, list | dict | bytes):
                raise InputError(
                    f"{name}, row {number}: column {column!r} holds {type(cell).__name__}, not text. "
                    "For a field inside an object, write --text-column outer.inner."
                )
        cells = list(map(as_text, cells))
    return [cell.replace("\r\n", "\n").replace("\r", "\n") if "\r" in cell else cell for cell in cells]


def _check_lengths(texts: Sequence[str], name: str) -> None:
    if max(map(len, texts)) > LONGEST_ROW:
        long = [number for number, text in enumerate(texts, 1) if len(text) > LONGEST_ROW]
        raise InputError(
            f"{name} has {counted(len(long), 'row')} over the limit of {LONGEST_ROW:,} characters. "
            f"The first is row {long[0]}, with {len(texts[long[0] - 1]):,}. Split or remove it."
        )


def _judges(table: Table, columns: Sequence[str], name: str) -> tuple[tuple[float, ...], ...]:
    graded = []
    for column in columns:
        labels, _ = read_labels(table.columns[column])
        grades = {label: as_number(label) for label in set(labels) if label is not None}
        for number, label in enumerate(labels, 1):
            if label is not None and grades[label] is None:
                raise InputError(f"{name}, row {number}: the grade {label!r} in {column!r} is not a number.")
        graded.append([None if label is None else grades[label] for label in labels])
    return tuple(tuple(grade for grade in row if grade is not None) for row in zip(*graded, strict=True))
