"""A file of predictions, as one cell for each row of a corpus, and those cells as classes or grades."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from humourkit.arrays import Floats, Ints
from humourkit.audit.copies import AnyCorpus
from humourkit.audit.scoring.keys import Key, keyed_table, keys_of, places_of
from humourkit.corpora import FileOptions, LabelKind
from humourkit.corpora.files.cells import as_number, is_missing, plain_numbers, unguarded
from humourkit.corpora.files.names import column_named
from humourkit.corpora.files.reader import RoleTable
from humourkit.corpora.labels import read_labels
from humourkit.corpora.table import counted, listed
from humourkit.errors import InputError

_USUAL = "prediction predictions pred predicted predictedlabel predlabel ypred 预测"
_TRUTHS = {"false": "0", "no": "0", "true": "1", "yes": "1"}
_CODE = re.compile(r"label_(\d+)", re.I)


@dataclass(frozen=True)
class Predictions:
    """A model's answer, as typed, for each row that has a label, and the `lines` of `name` that hold them."""

    name: str
    cells: Sequence[str]
    lines: Sequence[int]
    notes: tuple[str, ...]
    file: Path | None

    def named(self, classes: Sequence[str]) -> "Predictions":
        """Return these predictions with each code, from 0, replaced by the class at that place."""
        codes = {cell: _CODE.sub(r"\1", cell) for cell in set(self.cells)}
        names: dict[float | None, str] = dict(enumerate(classes))
        meant = {cell: names.get(as_number(code), cell) for cell, code in codes.items()}
        return replace(self, cells=[meant[cell] for cell in self.cells])

    def refusal(self, bad: Ints, expected: str, advice: str) -> InputError:
        """Return the error for the predictions at these places, which are not what was `expected`."""
        first = min(bad.tolist(), key=self.lines.__getitem__)
        cell = listed([self.cells[first]]) if self.cells[first] else "blank"
        more = f", like {len(bad) - 1:,} more" if len(bad) > 1 else ""
        where = f"{self.name}, row {self.lines[first] + 1}"
        return InputError(
            f"{where}: the prediction is {cell}, which is not {expected}{more}. {advice}".strip()
        )


def read_predictions(source: Any, corpus: AnyCorpus, column: str | None, options: FileOptions) -> Predictions:
    """Return a file's or a DataFrame's predictions. Each line needs a row, and each labelled row a line."""
    wanted = [column, *column.split(",")] if column else []
    table = keyed_table(source, corpus, options, *wanted, prediction=_USUAL)
    columns = table.table.columns
    name = column_named(columns, *wanted or ["prediction"]) or (
        None if column else table.column("prediction")
    )
    if name is None:
        raise InputError(
            f"{table.name} has no column {column or 'prediction'!r}. Its columns are {listed(columns)}. "
            "Name the one that holds the predictions with --prediction-column."
        )
    cells = table.texts(name)
    key, lines = _matched(table, corpus, cells)
    note = f"took {name!r}, and matched {counted(len(lines), 'row')} by {key}."
    notes = tuple(f"{table.name}: {each}" for each in (*table.table.notes, note))
    return Predictions(table.name, [cells[line] for line in lines], lines, notes, table.path)


def _matched(table: RoleTable, corpus: AnyCorpus, cells: Sequence[str]) -> tuple[str, list[int]]:
    """The first key that accounts for every line and row, and by it each labelled row's line."""
    matches, faults = [], []
    for key in keys_of(table, corpus):
        lines, count, fault = _lines_by(key, corpus, cells)
        if fault:
            faults.append((count, f"{table.name} does not fit {corpus.name}. By {key.name}, {fault}"))
        elif "text" in key.name:
            return key.name, lines
        else:
            matches.append((key.name, lines))
    if not matches:
        raise InputError(min(faults, key=lambda fault: fault[0])[1])
    if len({tuple(cells[line] for line in lines) for _, lines in matches}) > 1:
        raise InputError(f"{table.name}: its id and its row point to different rows. Remove the wrong one.")
    return matches[0]


def _lines_by(key: Key, corpus: AnyCorpus, cells: Sequence[str]) -> tuple[list[int], int, str]:
    """Each labelled row's line, and then how much does not fit, as a count and in words."""
    labelled = [row for row, label in enumerate(corpus.labels) if label is not None]
    # In the corpus's own order, even a key that repeats leaves no doubt.
    if list(key.lines) == list(key.rows):
        return labelled, 0, ""
    if list(key.lines) == [key.rows[row] for row in labelled]:
        return list(range(len(labelled))), 0, ""
    lines_of, rows_of = places_of(key.lines), places_of(key.rows)
    unknown = [line for line, value in enumerate(key.lines) if value not in rows_of]
    missing = [row for row in labelled if key.rows[row] not in lines_of]
    faults = []
    if missing:
        faults.append(f"it lacks {counted(len(missing), 'row')}, such as {corpus.row(missing[0]).name}")
    if unknown:
        faults.append(f"it has {counted(len(unknown), 'unknown row')}, such as its row {unknown[0] + 1}")
    if faults:
        hint = " Rows count from 1." if key.name == "row" and "0" in lines_of else ""
        if "text" in key.name and len(faults) > 1:
            hint = " If its texts were altered, remove their column, and match by id or row."
        return [], len(missing) + len(unknown), f"{', and '.join(faults)}.{hint}"
    line_of: dict[int, int] = {}
    for value, lines in lines_of.items():
        rows, differ = rows_of[value], len({cells[line] for line in lines}) > 1
        # One line may answer for every copy of a text, but not for two jokes that share an id.
        short = len(lines) < len(rows) and len({corpus.normalised[row] for row in rows}) > 1
        alike = len({(corpus.normalised[row], corpus.labels[row]) for row in rows}) == 1
        name = corpus.row(rows[0]).name
        if differ and len(lines) > len(rows):
            return [], 0, f"{name} has several different predictions."
        if short or (differ and not (alike and len(lines) == len(rows))):
            return [], 0, f"{name} cannot be told from another row. Give the file a column row, from 1."
        line_of |= {row: lines[min(at, len(lines) - 1)] for at, row in enumerate(rows)}
    return [line_of[row] for row in labelled], 0, ""


def class_codes(cells: Sequence[str], classes: Sequence[str], kind: LabelKind) -> Ints:
    """Return each cell's place among the `classes`, or -1. A class may be spelt as people spell it.

    >>> from humourkit.corpora import Humorous
    >>> class_codes(["1.0", "Plain", "TRUE", "LABEL_0", "2"], ["0", "1"], Humorous({"0": "plain"})).tolist()
    [1, 0, 1, 0, -1]
    """
    exact = {name: code for code, name in enumerate(classes)}
    names: dict[str, str] = {}
    if set(classes) <= {"0", "1"}:
        names |= _TRUTHS
    elif {name.casefold() for name in classes} <= {"false", "true"}:
        names |= {_TRUTHS[name.casefold()]: name for name in classes}
    if list(classes) == list(map(str, range(len(classes)))):
        names |= {f"label_{name}": name for name in classes}
    for label, meaning in kind.meanings.items():
        names |= dict.fromkeys([meaning, *meaning.split(", ")], label)
    loose = {_spelling(name): exact[label] for name, label in names.items() if label in exact}
    spellings = places_of([_spelling(name) for name in classes])
    loose |= {spelling: codes[0] for spelling, codes in spellings.items() if len(codes) == 1}
    code_of = {cell: exact[cell] if cell in exact else loose.get(_spelling(cell), -1) for cell in set(cells)}
    return np.array([code_of[cell] for cell in cells], np.int64)


def grades_in(cells: Sequence[str], kind: LabelKind) -> Floats:
    """Return each cell as a grade, or NaN. A grade's name, such as weak, stands for it."""
    named = {_spelling(meaning): label for label, meaning in kind.meanings.items()}
    typed = zip(plain_numbers(cells), cells, strict=True)
    return np.array([number or named.get(_spelling(cell)) for number, cell in typed], float)


def _spelling(cell: str) -> object:
    if (number := as_number(cell)) is not None:
        return number
    (label,), _ = ([cell], []) if is_missing(cell) else read_labels([unguarded(cell)])
    return (label or "").casefold().replace("_", " ")
