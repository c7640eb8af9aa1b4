"""From a table to a corpus."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from humourkit.corpora.corpus import Corpus
from humourkit.corpora.files import FileOptions, as_number
from humourkit.corpora.files.cells import is_prose, read_labels, strings_in
from humourkit.corpora.files.columns import Roles, find_roles
from humourkit.corpora.files.names import ENDINGS, OPENINGS, TEXT, has_name
from humourkit.corpora.kinds import LabelKind
from humourkit.corpora.table import Skipped, Table, as_text, counted, listed
from humourkit.errors import InputError

LONGEST_ROW = 100_000


def build_corpus(
    table: Table, name: str, kind: LabelKind, options: FileOptions, *, public: bool = False
) -> tuple[Corpus[LabelKind], Roles]:
    """A `public` corpus's files are pinned, so its blank rows and its labels are taken as they are."""
    if not len(table):
        raise InputError(f"{name} has no rows.")
    roles = find_roles(table, options, name)
    texts, text_columns = _texts_by_row(table, roles.text, name)
    if not public:
        table = _checked_for_blanks(table, texts, roles, options, name)
    _check_lengths(texts, name)
    notes = list(table.notes)
    judges = _judges(table, roles.judges, name) if roles.judges else None
    if roles.label is not None:
        labels, label_notes = read_labels(table.columns[roles.label], sets=not public)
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
        text_columns=text_columns,
        label_column=roles.label,
        id_column=roles.id,
        skipped=table.skipped,
    )
    return corpus, roles


def _texts_by_row(
    table: Table, choices: Sequence[Sequence[str]], name: str
) -> tuple[list[str], tuple[str, ...]]:
    """Each row's text, from the first choice of columns that has any, and the columns that were used."""
    texts: list[str] = []
    used: list[str] = []
    for choice in choices:
        blank = [at for at, text in enumerate(texts) if not text.strip()]
        if texts and not blank:
            break
        pieces = [_texts(table.columns[column], column, name) for column in choice]
        joined = (
            pieces[0]
            if len(pieces) == 1
            else ["\n".join(filter(None, row)) for row in zip(*pieces, strict=True)]
        )
        filled = [at for at in blank if joined[at].strip()]
        used += choice if filled or not texts else ()
        texts = texts or joined
        for at in filled:
            texts[at] = joined[at]
    return texts, tuple(dict.fromkeys(used))


def _checked_for_blanks(
    table: Table, texts: Sequence[str], roles: Roles, options: FileOptions, name: str
) -> Table:
    """Stop if rows with no text may have it in another column. Past --text-column, a few count as skipped."""
    blank = [at for at, text in enumerate(texts) if not text.strip()]
    elsewhere: dict[str, list[int]] = {}
    for column in (
        (*roles.unused, *(column for column in table.columns if not column.strip())) if blank else ()
    ):
        is_text = str.strip if has_name(column, " ".join([*TEXT, OPENINGS, ENDINGS])) else is_prose
        if rows := [at for at in blank if any(map(is_text, strings_in(table.columns[column][at])))]:
            elsewhere[column] = rows
    chosen, mostly = list(map("+".join, roles.text)), 2 * len(blank) > len(texts)
    problem = f"{name}: {','.join(chosen)!r} is blank in {len(blank):,} of {counted(len(texts), 'row')}"
    if not elsewhere:
        # In a file this is a sign of damage. A DataFrame with no other column is plain to its owner.
        if mostly and not options.text_column and (table.index is None or roles.unused):
            raise InputError(f"{problem}. If it holds the text all the same, name it with --text-column.")
        return table
    stranded = sorted({at for rows in elsewhere.values() for at in rows})
    if mostly or not options.text_column:
        raise InputError(
            f"{problem}, and row {stranded[0] + 1} has text elsewhere: see {listed(elsewhere)}. "
            f"To take whichever each row has, pass --text-column {_suggestion([*chosen, *elsewhere])}."
            + ("" if mostly else f" To leave them blank, pass --text-column {chosen[0]}.")
        )
    cells = ([text for c in elsewhere for text in strings_in(table.columns[c][at])] for at in stranded)
    note = f"Did not read {listed(elsewhere)} in {counted(len(stranded), 'row')} whose text is blank."
    unread = Skipped.of(f"{listed(elsewhere)} in rows with no text", cells)
    return replace(table, notes=(*table.notes, note), skipped=(*table.skipped, unread))


def _suggestion(names: Sequence[str]) -> str:
    """A value for --text-column that reads all of these columns, with a set-up joined to its punchline."""
    opening = next((name for name in names if has_name(name, OPENINGS)), None)
    ending = next((name for name in names if has_name(name, ENDINGS)), None)
    pair = [opening, ending] if opening and ending else []
    return ",".join([*(name for name in names if name not in pair), *filter(None, ["+".join(pair)])])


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
