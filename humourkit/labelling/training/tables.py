"""The labels of a user's table, in any of its shapes, as a taxonomy's categories or as classes of its own."""

import json
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from humourkit.corpora import Corpus, LabelKind
from humourkit.corpora.table import as_text, listed
from humourkit.errors import InputError
from humourkit.labelling.answers import NO_MECHANISM
from humourkit.prompts import Taxonomy
from humourkit.prompts.taxonomy import parse_taxonomy
from humourkit.text import normalise

OWN_CLASSES = "own-classes"
"""The name of a taxonomy that was made from a table's labels."""
_MOST_CLASSES = 19
_SEPARATOR = re.compile(r"[+,;/|，；、]")
_EXPORTED = ("primary", "further", "bonuses")
_FLAGS = (
    {"": None}
    | dict.fromkeys(("1", "true", "yes", "是"), True)
    | dict.fromkeys(("0", "false", "no", "否"), False)
)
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
    return bool(_flag_columns(corpus, taxonomy)) or _any_named(label_sets(corpus), taxonomy)


def _any_named(cells: Iterable[set[str]], taxonomy: Taxonomy) -> bool:
    known = _ids_by_name(taxonomy)
    names = (name for cell in set[str]().union(*cells) for name in _names_in(cell, known))
    return any(known.get(normalise(name), NO_MECHANISM) != NO_MECHANISM for name in names)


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
    flagged = {} if taxonomy.name == OWN_CLASSES else _flag_columns(corpus, taxonomy)
    flags: dict[str, Truth] = {category: _flags(corpus, column) for category, column in flagged.items()}
    if flags and (corpus.label_column in flagged.values() or not _any_named(cells, taxonomy)):
        return flags
    known, exact = _ids_by_name(taxonomy), {category.name: category.id for category in taxonomy.categories}

    def id_of(name: str, row: int) -> str:
        if found := exact.get(name) or known.get(normalise(name)):
            return found
        raise InputError(
            f"{corpus.name}, row {row}: {name[:40]!r} is not a category of {taxonomy.title}. "
            "Correct it, or pass --classes to learn the file's own labels."
        )

    given = [
        {id_of(name, row) for cell in own for name in ([cell] if cell in exact else _names_in(cell, known))}
        for row, own in enumerate(cells, 1)
    ]
    unseen = [as_text(cell).split() for cell in columns.get("not_assessed", [""] * len(given))]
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


def _names_in(cell: str, known: Mapping[str, str]) -> Iterator[str]:
    """Spaces part names too, but an English name may hold them."""
    for piece in [cell] if normalise(cell) in known else _SEPARATOR.split(cell):
        yield from [piece] if normalise(piece) in known else piece.split()


def _ids_by_name(taxonomy: Taxonomy) -> dict[str, str]:
    names = ((normalise(n), c.id) for c in taxonomy.categories for n in taxonomy.names_of(c))
    return {NO_MECHANISM: NO_MECHANISM, "无": NO_MECHANISM} | {name: own for name, own in names if name}


def _flag_columns(corpus: Corpus[LabelKind], taxonomy: Taxonomy) -> dict[str, str]:
    known = _ids_by_name(taxonomy)
    named = {known.get(normalise(column), NO_MECHANISM): column for column in corpus.table.columns}
    return {category: column for category, column in named.items() if category != NO_MECHANISM}


def _flags(corpus: Corpus[LabelKind], column: str) -> Truth:
    cells = [as_text(cell).strip().lower().removesuffix(".0") for cell in corpus.table.columns[column]]
    for row, cell in enumerate(cells, 1):
        if cell not in _FLAGS:
            raise InputError(
                f"{corpus.name}, row {row}: {column} is {cell[:40]!r}. Use 1, 0 or an empty cell."
            )
    flags = [_FLAGS[cell] for cell in cells]
    if set(flags) == {True, None}:
        raise InputError(
            f"{corpus.name}: {column} has no 0, and an empty cell means not labelled. Put 0 for no."
        )
    return flags
