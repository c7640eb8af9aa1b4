"""A split's tables with one type in each column, so that `datasets` reads every side alike."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from humourkit.audit.copies import AnyCorpus
from humourkit.audit.labels import exact_classes
from humourkit.corpora import Table, Unspecified
from humourkit.corpora.files import guarded
from humourkit.corpora.table import as_text, unique_names

DELIMITED = (".csv", ".tsv")
LOADABLE = (*DELIMITED, ".jsonl", ".json", ".parquet")
_MOST_CLASSES = 1000


@dataclass(frozen=True)
class Feature:
    """A column as `datasets` will see it: its `dtype`, or that of a list's items, or its class `names`."""

    name: str
    dtype: str
    is_list: bool = False
    names: tuple[str, ...] = ()


def typed(corpus: AnyCorpus, ending: str) -> tuple[Table, list[Feature]]:
    """Return a corpus's table as it should be written to files with this `ending`, and its features.

    `datasets` takes a number in a column of classes for a class's place, so other labels are written as text.
    """
    flat, columns, names = ending in DELIMITED, dict(corpus.table.columns), {}
    if any(corpus.labels):
        label = corpus.label_column or "label"
        classes, cells = _labels(corpus, flat)
        columns[label], names[label] = cells, classes
        meanings = corpus.kind.meanings
        if classes and set(classes) <= set(meanings):
            meant = unique_names([*columns, f"{label}_name"])[-1]
            columns[meant] = [each and meanings[each] for each in corpus.labels]
            names[meant] = tuple(meanings[each] for each in classes)
    headings = unique_names(name if name.strip() else "unnamed" for name in columns)
    as_saved: Callable[[str], str] = guarded if flat else str
    table, features = {}, []
    for heading, (name, cells) in zip(headings, columns.items(), strict=True):
        dtype, is_list, table[heading] = (
            ("string", False, cells) if names.get(name) else _of_one_type(cells, flat)
        )
        features.append(Feature(as_saved(heading), dtype, is_list, tuple(map(as_saved, names.get(name, ())))))
    return Table(table), features


def _labels(corpus: AnyCorpus, flat: bool) -> tuple[tuple[str, ...], Sequence[Any]]:
    """The names of the classes, or none for grades, and each row's cell."""
    exact, meanings = exact_classes(corpus), corpus.kind.meanings
    named = set(exact.names) <= set(meanings)
    if exact.values is not None:
        whole = not (exact.values % 1).any()
        codes = whole and isinstance(corpus.kind, Unspecified) and not exact.is_fine_scale
        if not (codes or (named and len(meanings) > 2)):
            # pandas, which reads CSV for `datasets`, has no whole numbers in a column with gaps.
            number = int if whole and not (flat and None in corpus.labels) else float
            return (), [None if code < 0 else number(exact.values[code]) for code in exact.codes]
    classes = tuple(meanings) if named else exact.names
    if classes == tuple(map(str, range(len(classes)))):
        return tuple(meanings.get(each, each) for each in classes), [
            None if label is None else int(label) for label in corpus.labels
        ]
    return classes if len(classes) <= _MOST_CLASSES else (), corpus.labels


def _of_one_type(cells: Sequence[Any], flat: bool) -> tuple[str, bool, Sequence[Any]]:
    """The column's type, whether it holds lists of that, and its cells, as text if they are mixed."""
    given = [cell for cell in cells if cell is not None]
    is_list = not flat and {type(cell) for cell in given} == {list}
    items = [item for cell in given for item in cell] if is_list else given
    types, gaps = set(map(type, items)), flat and len(given) < len(cells)
    if types == {bool} and not gaps:
        return "bool", is_list, cells
    if types == {int} and not gaps and max(map(abs, items)) < 1 << 63:
        return "int64", is_list, cells
    if float in types and types <= {int, float}:
        return "float64", is_list, cells
    if types <= {str}:
        return "string", is_list, cells
    return "string", False, [None if cell is None else as_text(cell) for cell in cells]
