"""The labels of a user's table, in any of its shapes, as a taxonomy's categories or as classes of its own."""

import json
import re
from collections.abc import Iterable, Sequence
from functools import cache
from pathlib import Path
from typing import Any

from humourkit.corpora import Corpus, LabelKind
from humourkit.corpora.table import as_text, listed
from humourkit.errors import InputError
from humourkit.labelling.answers import NO_MECHANISM
from humourkit.labelling.category_cells import flag_columns, flag_of, holds_flags, names_in
from humourkit.prompts import Taxonomy
from humourkit.prompts.taxonomy import parse_taxonomy

OWN_CLASSES = "own-classes"
"""The name of a taxonomy that was made from a table's labels."""
_MOST_CLASSES = 19
_EXPORTED = ("primary", "further", "bonuses")
_HEAD = f"""name = "{OWN_CLASSES}"
origin = "custom"
bonuses = []
guidance = {{ task = "Choose the class of the text.", mechanisms = "The classes follow.", bonuses = "None." }}
"""
_CLASS = """
[[mechanisms]]
id = "{id}"
name = {name}
group = "other"
definition = {name}
provenance = {{ name = "reconstructed", group = "reconstructed", definition = "reconstructed" }}
"""

Truth = Sequence[bool | None]
"""For each row, whether it has a label, or None if that is not known."""


def label_sets(corpus: Corpus[LabelKind]) -> list[set[str]]:
    """Return each row's labels. Raises InputError if they are grades or scores, and not classes."""
    if corpus.kind.numeric:
        raise InputError(
            f"The labels of {corpus.name} record {corpus.kind.measures}, and a labeller learns classes."
        )
    columns = corpus.table.columns
    if _EXPORTED[0] in columns:
        cells = zip(*(map(as_text, columns[name]) for name in _EXPORTED if name in columns), strict=True)
        return [{cell.strip() for cell in row} - {""} for row in cells]
    return [_joined_in(label) if label not in (None, "[]") else set() for label in corpus.labels]


def _joined_in(label: Any) -> set[str]:
    """A plus joins labels, unless it is part of one, as in A+."""
    names = {name.strip() for name in label.split("+")}
    return {label} if "" in names else names


def models_behind(corpus: Corpus[LabelKind]) -> list[str]:
    """Return the labellers other than people that a table names, as our export does in `labelled_by`."""
    cells = set(map(as_text, corpus.table.columns.get("labelled_by", ())))
    makers = sorted({n for cell in cells for n in cell.split(" + ") if n and not n.startswith("human")})
    if learned := [name for name in makers if name.startswith("learned:")]:
        raise InputError(
            f"{corpus.name} was labelled by {learned[0]}, and does not say which rows that learnt from. "
            "Train on the run's folder, which does."
        )
    return makers


def names_a_category(corpus: Corpus[LabelKind], taxonomy: Taxonomy) -> bool:
    """Return whether any column or label of a table names one of a taxonomy's categories."""
    return bool(flag_columns(corpus.table, taxonomy, corpus.name)) or _any_named(label_sets(corpus), taxonomy)


def _any_named(cells: Iterable[set[str]], taxonomy: Taxonomy) -> bool:
    names = (name for cell in set[str]().union(*cells) for name in names_in(cell, taxonomy.id_of))
    return any(taxonomy.id_of(name) not in (None, NO_MECHANISM) for name in names)


def unread_flags(corpus: Corpus[LabelKind], taxonomy: Taxonomy) -> list[str]:
    """Return a note on any columns of 1s and 0s that name no category, in a table where others do."""
    columns = corpus.table.columns
    flagged = (
        () if taxonomy.name == OWN_CLASSES else flag_columns(corpus.table, taxonomy, corpus.name).values()
    )
    unread = [name for name in columns if flagged and name not in flagged and holds_flags(columns[name])]
    return [f"{corpus.name}: did not read {listed(unread)}, which no category is called."] if unread else []


def taxonomy_of_classes(corpora: Iterable[Corpus[LabelKind]]) -> Taxonomy:
    """Return a taxonomy whose mechanisms are the labels of some tables."""
    classes = sorted({name for corpus in corpora for own in label_sets(corpus) for name in own})
    if not 2 <= len(classes) <= _MOST_CLASSES:
        raise InputError(
            f"A labeller learns 2 to {_MOST_CLASSES} classes, and the labels hold {len(classes):,}: "
            f"{listed(classes) or 'none'}. If another column holds them, name it with --label-column."
        )
    # An id must be a plain word. Any other class goes by its number, or else by its place.
    words = [re.sub(r"[\s-]+", "_", re.sub("^-(?=[0-9])", "minus_", name.lower())) for name in classes]
    words = [f"class_{word}" if re.match("[0-9]|minus_|(primary|none)$", word) else word for word in words]
    ids = [
        word
        if re.fullmatch("(?!type_)[a-z][a-z0-9_]*", word) and words.count(word) == 1
        else f"type_{at + 1}"
        for at, word in enumerate(words)
    ]
    names = (json.dumps(name, ensure_ascii=False).replace("\x7f", r"\u007f") for name in classes)
    entries = (_CLASS.format(id=own, name=name) for own, name in zip(ids, names, strict=True))
    return parse_taxonomy(_HEAD + "".join(entries), Path("the sources' classes"))


def categories_in(corpus: Corpus[LabelKind], taxonomy: Taxonomy) -> dict[str, Truth]:
    """Return each category's truth: from a column of its own, our export's columns, or the label column."""
    columns, cells = corpus.table.columns, label_sets(corpus)
    flagged = {} if taxonomy.name == OWN_CLASSES else flag_columns(corpus.table, taxonomy, corpus.name)
    flags: dict[str, Truth] = {category: _flags(corpus, column) for category, column in flagged.items()}
    if flags and (corpus.label_column in flagged.values() or not _any_named(cells, taxonomy)):
        return flags
    meaning = cache(taxonomy.id_of)

    def id_of(name: str, row: int) -> str:
        if found := meaning(name):
            return found
        raise InputError(
            f"{corpus.name}, row {row}: {name[:40]!r} is not a category of {taxonomy.title}. "
            "Correct it, or pass --classes to learn the file's own labels."
        )

    given = [
        {id_of(name, row) for cell in own for name in names_in(cell, meaning)}
        for row, own in enumerate(cells, 1)
    ]
    unknown = (columns.get(name, [""] * len(given)) for name in ("not_assessed", "unsettled"))
    unseen = [" ".join(map(as_text, row)).split() for row in zip(*unknown, strict=True)]
    # An export's row with no label at all was still answered, if it says what was not assessed.
    answered = [bool(own or blind) for own, blind in zip(given, unseen, strict=True)]
    return {
        name: [
            name in own if said and name not in blind else None
            for own, blind, said in zip(given, unseen, answered, strict=True)
        ]
        for name in taxonomy.ids
        if any(name in own for own in given)  # One that a table never gives may never have been asked about.
    } | flags


def _flags(corpus: Corpus[LabelKind], column: str) -> Truth:
    flags = []
    for row, cell in enumerate(map(as_text, corpus.table.columns[column]), 1):
        try:
            flags.append(flag_of(cell))
        except InputError:
            raise InputError(
                f"{corpus.name}, row {row}: {column} is {cell[:40]!r}. Use 1, 0 or an empty cell."
            ) from None
    if set(flags) == {True, None}:
        raise InputError(
            f"{corpus.name}: {column} has no 0, and an empty cell means not labelled. Put 0 for no."
        )
    return flags
