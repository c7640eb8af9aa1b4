"""From a table to a corpus, or to one corpus for each of its splits."""

import re
from dataclasses import replace
from typing import Any

from humourkit.corpora.columns import Roles
from humourkit.corpora.corpus import Corpus
from humourkit.corpora.files.account import FileOptions
from humourkit.corpora.files.cells import as_number, texts_of
from humourkit.corpora.files.names import NONE
from humourkit.corpora.kinds import LabelKind, Unspecified, kind_named
from humourkit.corpora.labels import read_labels
from humourkit.corpora.public.fingerprints import with_true_kind
from humourkit.corpora.table import Table
from humourkit.errors import InputError

_SPLITS = {
    "train": "train|training|训练集?|訓練集?",
    "dev": "dev|development|val|valid|validation|验证集?|驗證集?|开发集|開發集",
    "test": "test|testing|eval|测试集?|測試集?",
}


def split_in(name: str) -> tuple[str | None, str]:
    """Return the split that a name mentions, or None, and the name with a star in place of that word."""
    for split, words in _SPLITS.items():
        rest, found = re.subn(rf"(?<![a-z])(?:{words})(?![a-z])", "*", name, flags=re.IGNORECASE)
        if found:
            return split, rest
    return None, name


def parts_of_table(table: Table, name: str, options: FileOptions, **fields: Any) -> list[Corpus[LabelKind]]:
    """Return a user's table as one corpus called `name`, or as one for each value of its split column.

    `fields` of the corpus are set here, since a later copy would have to normalise its texts again.
    """
    kind = kind_named(options.label_kind or Unspecified.name)()
    roles = Roles(table, options, name)
    corpus = with_true_kind(build_corpus(roles, kind, **fields))
    if options.label_kind and not any(corpus.labels) and options.label_column != NONE:
        raise InputError(f"{name} has no labels to be {kind.name}. Name their column with --label-column.")
    if roles.split is None:
        return [corpus]
    splits: dict[str, tuple[str, list[int]]] = {}
    for index, value in enumerate(cell or "unassigned" for cell in texts_of(table.columns[roles.split])):
        splits.setdefault(value.casefold(), (value, []))[1].append(index)
    first, *others = (
        corpus.take(rows, f"{name}/{value}", split_in(value)[0] or value) for value, rows in splits.values()
    )
    return [first, *(replace(part, skipped=()) for part in others)]


def build_corpus(roles: Roles, kind: LabelKind, *, public: bool = False, **fields: Any) -> Corpus[LabelKind]:
    """Return the corpus in a table whose columns have these `roles`, with any further `fields` set.

    A `public` corpus's files are pinned, so its blank rows and its labels are taken as they are.
    """
    table, (texts, text_columns) = roles.table, roles.read_texts()
    unread, unread_notes = ([], []) if public else roles.unread(texts)
    judges = _judges(roles) if roles.judges else None
    if roles.label is not None:
        labels, label_notes = read_labels(table.columns[roles.label], sets=not public)
    elif judges:
        labels, _ = read_labels([round(sum(row) / len(row), 6) if row else None for row in judges])
        label_notes = ["Each label is the mean of the judges' grades."]
    else:
        labels, label_notes = (None,) * len(texts), []
    ids = map(str, range(1, len(texts) + 1)) if roles.id is None else texts_of(table.columns[roles.id])
    return Corpus(
        name=roles.where,
        kind=kind,
        texts=tuple(texts),
        labels=labels,
        ids=tuple(ids),
        table=table,
        task=fields.pop("task", roles.where),
        judges=judges,
        notes=(*table.notes, *unread_notes, *label_notes, *(() if public else roles.notes())),
        text_columns=text_columns,
        label_column=roles.label,
        id_column=roles.id,
        skipped=(*table.skipped, *unread),
        **fields,
    )


def _judges(roles: Roles) -> tuple[tuple[float, ...], ...]:
    graded = []
    for column in roles.judges:
        labels, _ = read_labels(roles.table.columns[column])
        grades = {label: as_number(label or "") for label in set(labels)}
        for number, label in enumerate(labels, 1):
            if label is not None and grades[label] is None:
                raise InputError(
                    f"{roles.where}, row {number}: the grade {label!r} in {column!r} is not a number."
                )
        graded.append([grades[label] for label in labels])
    return tuple(tuple(grade for grade in row if grade is not None) for row in zip(*graded, strict=True))
