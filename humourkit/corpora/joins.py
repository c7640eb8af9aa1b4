"""A user's own scores, joined to a run's rows by id, row number or text."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from humourkit.corpora.corpus import Row
from humourkit.corpora.files.cells import plain_numbers, unguarded
from humourkit.corpora.files.names import column_named
from humourkit.corpora.files.reader import RoleTable
from humourkit.corpora.table import counted, listed, unique_names
from humourkit.errors import InputError
from humourkit.results import result
from humourkit.text import normalise

_ROLES = {
    "score": "score 分数 得分",
    "text": "text joke 文本 笑话",
    "id": "id 编号",
    "row": "row",
    "part": "part",
    # The grade itself, and other numbers that are nobody's score.
    "other": "label corpus_label source_label grade 标签 sample index unnamed0",
}
_MOST_UNASKED = 4
_Place = tuple[str, int]  # A row of the run, by its part and number.


@result
class Scores:
    """Each score's value by a row's part and number, with `notes` on how the `files` were matched."""

    columns: Mapping[str, Mapping[_Place, float]]
    notes: tuple[str, ...]
    files: tuple[Path, ...]

    def cover(self, row: Row) -> bool:
        """Return whether a row has a value for every score."""
        return all((row.part, row.number) in column for column in self.columns.values())


def read_scores(
    sources: Sequence[Any],
    wanted: Sequence[str],
    rows: Sequence[Row],
    encoding: str | None,
    sheet: str | None,
) -> Scores:
    """Return the scores that `sources`, which are files or DataFrames, give to these `rows`.

    `wanted` names the score columns, or is empty for the default. The rest are as in `FileOptions`.
    """
    tables = [RoleTable(source, _ROLES, encoding, sheet, wanted) for source in sources]
    offered = [name for table in tables for name in table.table.columns]
    if absent := [name for name in wanted if not any(column_named(t.table.columns, name) for t in tables)]:
        there = f"The columns are {listed(offered)}." if tables else "Name their file with --scores."
        raise InputError(f"There are no scores in a column {absent[0]!r}. {there}")
    names, columns, notes = [], [], []
    for table in tables:
        asked = {column_named(table.table.columns, name) for name in wanted}
        chosen = [name for name in table.table.columns if name in asked] or _score_columns(table)
        values = {name: table.numbers(name) for name in chosen}
        key, places = _join(table, list(zip(*values.values(), strict=True)), rows)
        for name, numbers in values.items():
            column = {place: number for place, at in places.items() if (number := numbers[at]) is not None}
            if not column:
                raise InputError(f"{table.name} has no number in {name!r} for any row of the run.")
            names.append(f"{table.path.stem} {name}" if table.path and offered.count(name) > 1 else name)
            columns.append(column)
        notes += [f"{table.name}: {note}" for note in table.table.notes]
        notes.append(
            f"{table.name}: took {listed(chosen)}, and matched {counted(len(places), 'row')} by {key}."
        )
    files = tuple(table.path for table in tables if table.path)
    return Scores(dict(zip(unique_names(names), columns, strict=True)), tuple(notes), files)


def _score_columns(table: RoleTable) -> list[str]:
    if named := table.column("score"):
        return [named]
    taken = {name for role in _ROLES for name in table.columns(role)}
    numeric = []
    for name in table.table.columns:
        cells = list(filter(None, table.texts(name)))
        if name and name not in taken and 2 * plain_numbers(cells).count(None) < len(cells):
            numeric.append(name)
    if not 0 < len(numeric) <= _MOST_UNASKED:
        raise InputError(
            f"{table.name}: which column holds the scores? Choose among "
            f"{listed(numeric or table.table.columns)} with --score-column."
        )
    return numeric


def _join(table: RoleTable, values: Sequence[object], rows: Sequence[Row]) -> tuple[str, dict[_Place, int]]:
    """Each row's place in the table, by the key that matches most rows and gives none a wrong score."""
    own_texts = [row.text.strip() for row in rows]
    keys, theirs, ours = list(_id_keys(table, rows)), [], []
    if texts := _keys_in(table, "text", own_texts):
        theirs, ours = list(map(normalise, texts)), [normalise(row.text) for row in rows]
        keys += [("text", texts, own_texts), ("normalised text", theirs, ours)]
    joins, faults = [], []
    for key, table_keys, row_keys in keys:
        first: dict[object, int] = {}
        # A key may repeat only for one text with one score.
        clashes = {k for at, k in enumerate(table_keys) if values[first.setdefault(k, at)] != values[at]}
        holders = Counter(k for k, _ in {(k, row.text) for k, row in zip(row_keys, rows, strict=True)})
        found = {at: first[k] for at, k in enumerate(row_keys) if k in first}
        if clash := next((rows[at] for at in found if row_keys[at] in clashes), None):
            faults.append(f"By {key}, {clash.name} has several different scores.")
        elif "text" not in key and (shared := [at for at in found if holders[row_keys[at]] > 1]):
            faults.append(f"By {key}, {rows[shared[0]].name} cannot be told from another joke.")
        elif texts and (wrong := [at for at, place in found.items() if ours[at] != theirs[place]]):
            faults.append(f"By {key}, {rows[wrong[0]].name} meets another text.")
        elif found:
            joins.append((key, {(rows[at].part, rows[at].number): place for at, place in found.items()}))
    if not joins:
        raise InputError(
            f"The scores in {table.name} cannot be matched to the run's rows. "
            f"{' '.join(faults) or 'No row is in both.'} Give it a column text, or part and id, or part and "
            f"row (from 1), as in `humourkit label export`. Its columns are {listed(table.table.columns)}."
        )
    return max(joins, key=lambda join: len(join[1]))


def _id_keys(table: RoleTable, rows: Sequence[Row]) -> Iterator[tuple[str, Sequence[Any], Sequence[Any]]]:
    """Each key by id or row that the table offers, with its values for the table's rows and the run's."""
    parts = _keys_in(table, "part", [row.part for row in rows])
    for role, own in (("id", [row.id for row in rows]), ("row", [str(row.number) for row in rows])):
        cells = _keys_in(table, role, own)
        # Rows counted from 0 would each take the next row's score.
        if cells is None or ("0" in cells and "0" not in own and (role == "row" or "1" in own)):
            continue
        if parts:
            # A user's file is named by its path, which differs from one folder to the next.
            for name in (str, _file_name):
                named = [(name(part), cell) for part, cell in zip(parts, cells, strict=True)]
                yield f"part and {role}", named, [(name(r.part), k) for r, k in zip(rows, own, strict=True)]
        else:
            yield role, cells, own


def _keys_in(table: RoleTable, role: str, own: Sequence[str]) -> list[str] | None:
    """A column as typed or, if more of the run's keys are then found, without a spreadsheet's apostrophes."""
    if (cells := table.cells(role)) is None:
        return None
    bare, known = [unguarded(cell).strip() for cell in cells], set(own)
    return max(cells, bare, key=lambda keys: len(known.intersection(keys)))


def _file_name(part: str) -> str:
    return Path(part).name if Path(part).suffix else part
