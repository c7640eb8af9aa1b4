"""The answer in each row of anybody's table, whichever of the usual shapes it has."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache, cached_property, partial
from typing import Any, TypeVar

from humourkit.corpora.files.cells import is_missing, plain_numbers, unguarded
from humourkit.corpora.files.names import column_named
from humourkit.corpora.files.reader import RoleTable
from humourkit.corpora.table import counted, listed
from humourkit.errors import InputError
from humourkit.labelling.answers import NO_MECHANISM, PRIMARY, Answer, left_unassessed
from humourkit.labelling.category_cells import flag_columns, flag_of, names_in
from humourkit.labelling.review.exchange.columns import HEADINGS, Vocabulary
from humourkit.labelling.review.exchange.faults import BadCell, BadCellsError
from humourkit.labelling.review.form import LONGEST_NOTE
from humourkit.prompts import Taxonomy

_Value = TypeVar("_Value")
_OTHER_NAMES = {
    "text": "texts jokes content sentence 文本 内容 句子 段子",
    "primary": "mechanism 机理 搞笑机理",
    "further": "further_mechanisms secondary secondary_mechanism 次要机理",
    "bonuses": "bonus language_bonuses 加分",
    "unsure": "",
    "note": "notes comment comments",
}
# The last few are what `label export` and a consensus add.
_AS_NAMED = "labelled_by sample not_assessed unsettled part row corpus_label corpus_label_kind evidence"
_UNNEEDED = "primary_name status failure signature votes primary_votes disagreement unnamed0"
ROLES = {
    **{
        role: " ".join([role, names, *("".join(heading.split()) for heading in HEADINGS[role].values())])
        for role, names in _OTHER_NAMES.items()
    },
    "label": "label labels category categories class mechanisms 标签 类别",
    "annotator": "annotator rater coder labeller labeler 标注者 标注人 标注员",
    "id": "id 编号",
    **{role: role for role in (*_AS_NAMED.split(), "sounds_like", "taxonomy")},
    "unneeded": _UNNEEDED,
}


class LabelTable:
    """A table whose rows give labels by id or by name, and the bad cells found in it so far.

    The labels are under `primary`, `further` and `bonuses`, or together in one label column, or in a column
    of 1s and 0s for each category. What the table has no way to say is not assessed, and is never a no.

    Args:
        sheet: The table, opened with `ROLES`.
        taxonomy: The categories that it names.
        label_column: The one column to read labels from, if not the usual ones.
        numbers: What to call each row in a message, if not its number.
    """

    def __init__(
        self,
        sheet: RoleTable,
        taxonomy: Taxonomy,
        label_column: str | None = None,
        numbers: Sequence[int] = (),
    ) -> None:
        self.sheet, self.taxonomy = sheet, taxonomy
        self.numbers = numbers or sheet.table.row_numbers or range(1, len(sheet.table) + 1)
        self.problems: list[BadCell] = []
        self._bad: set[int] = set()
        self.read_columns = set(sheet.columns("unneeded"))
        self._id_of, self._mechanisms = cache(taxonomy.id_of), [each.id for each in taxonomy.mechanisms]
        self._named = label_column and column_named(sheet.table.columns, label_column)
        if label_column and not self._named:
            raise InputError(f"{sheet.name} has no column {label_column!r}. {self._has_columns()}")
        self._flagged = {} if self._named else flag_columns(sheet.table, taxonomy, sheet.name)
        self._primary = None if self._named else sheet.column("primary")
        self.never_assessed: tuple[str, ...] = ()
        """The categories that the table has no way to give, once `answers` has been read."""

    def refuse(self, at: int, column: str, problem: str) -> None:
        """Record that the cell in the row at this place, from 0, is bad."""
        self.problems.append(BadCell(self.numbers[at], "", column, problem))
        self._bad.add(at)

    def is_bad(self, at: int) -> bool:
        """Return whether the row at this place has a bad cell."""
        return at in self._bad

    @cached_property
    def heading(self) -> str:
        """The column that stands for a row's answer in a message."""
        others = [*self._flagged.values(), *self.sheet.columns("bonuses")]
        return self._primary or self._label_column() or others[0]

    def check(self, unit: str = "row") -> None:
        """Raise BadCellsError if any cell was bad."""
        if self.problems:
            in_order = sorted(self.problems, key=lambda cell: cell.row)
            raise BadCellsError(self.sheet.name, in_order, f"Correct {counted(len(in_order), 'cell')}:", unit)

    def values(self, column: str | None, read: Callable[[str], _Value]) -> list[_Value]:
        """Return a column's cells through `read`. One that it refuses is bad, and is then read as empty."""
        if column is None:
            return [read("")] * len(self.numbers)
        self.read_columns.add(column)
        values, read = [], cache(read)
        for at, cell in enumerate(self.sheet.texts(column)):
            try:
                values.append(read(cell))
            except InputError as error:
                self.refuse(at, column, str(error))
                values.append(read(""))
        return values

    def cells(self, role: str) -> list[str]:
        """Return the texts in the column that has a role, which are all empty if there is none."""
        return self.values(self.sheet.column(role), str)

    @cached_property
    def answers(self) -> list[Answer | None]:
        """Each row's answer, or None if it is blank or has a bad cell."""
        sheet, label = self.sheet, self._label_column()
        primaries = self.values(self._primary, partial(self._ids, role="primary"))
        lists = {label: "label"} if label else {}
        if not self._named:
            lists |= {column: role for role in ("further", "bonuses") for column in sheet.columns(role)}
        named = [self.values(column, partial(self._ids, role=role)) for column, role in lists.items()]
        flags = {name: self._flags(column) for name, column in self._flagged.items()}
        # One that a label column never gives may never have been asked about.
        asked = {name for column in named for names in column for name in names} if label else set()
        asked.update(self._mechanisms if self._primary else ())
        asked.update(each.id for each in self.taxonomy.bonuses if "bonuses" in lists.values())
        self.never_assessed = tuple(n for n in self.taxonomy.ids if n not in asked and n not in flags)
        unseen, tied = (
            self.values(sheet.column(role), self._unknown) for role in ("not_assessed", "unsettled")
        )
        vocabulary = Vocabulary(self.taxonomy)
        doubts = self.values(sheet.column("unsure"), lambda cell: bool(vocabulary.read(cell, "unsure")))
        notes = self.values(sheet.column("note"), _note)
        answers: list[Answer | None] = []
        for at, primary in enumerate(primaries):
            given = [name for column in named for name in column[at]]
            flagged = {name: flag for name, column in flags.items() if (flag := column[at]) is not None}
            assessed = (asked | flagged.keys()) - unseen[at]
            answer = None
            if not self.is_bad(at):
                answer = self._answer(at, primary, given, flagged, assessed, tied[at], bool(unseen[at]))
            answers.append(answer and replace(answer, unsure=doubts[at], note=notes[at]))
        return answers

    def with_probabilities(self) -> list[Answer | None]:
        """Return `answers`, each with the probabilities and the evidence that a model's export gives it."""
        ids, primaries = self.taxonomy.ids, [*self._mechanisms, NO_MECHANISM]
        tables = [
            {
                name: self.values(c, _probability)
                for name in names
                if (c := prefix + name) in self.sheet.table.columns
            }
            for prefix, names in (("p_primary_", primaries), ("p_", ids))
        ]
        evidence, sounds = (list(map(unguarded, self.cells(role))) for role in ("evidence", "sounds_like"))

        def completed(at: int, answer: Answer) -> Answer:
            first, present = ({n: p[at] for n, p in table.items() if p[at] is not None} for table in tables)
            more: dict[str, Any] = {"primary_probabilities": first or None, "probabilities": present or None}
            return replace(answer, **more, evidence=evidence[at], sounds_like=sounds[at])

        return [answer and completed(at, answer) for at, answer in enumerate(self.answers)]

    def _answer(
        self,
        at: int,
        primary: Sequence[str],
        given: Sequence[str],
        flagged: dict[str, bool],
        assessed: set[str],
        tied: set[str],
        says_unseen: bool,
    ) -> Answer | None:
        present = dict.fromkeys([*primary, *given, *(name for name, flag in flagged.items() if flag)])
        mechanisms = [name for name in present if name in self._mechanisms]
        # An export leaves the primary mechanism empty where it is tied, or none was assessed.
        unknown = PRIMARY in tied or (says_unseen and assessed.isdisjoint(self._mechanisms))
        if denied := next((name for name in present if flagged.get(name) is False), None):
            self.refuse(
                at, self._flagged[denied], f"this says no, but another cell of the row gives {denied}"
            )
        elif self._primary and len(primary) > 1:
            self.refuse(at, self._primary, "choose one, and put the others under further")
        elif self._primary and not primary and not unknown and present:
            self.refuse(at, self._primary, "this is empty. Give a mechanism or none (无), or clear the row")
        elif self._primary and NO_MECHANISM in primary and mechanisms:
            self.refuse(at, self._primary, f"this is none, but the row has the mechanism {mechanisms[0]}")
        elif present or unknown or (flagged and not self._primary):
            unseen = left_unassessed(self.taxonomy, assessed | present.keys())
            # Columns of 1s do not say which of several mechanisms comes first.
            if len(mechanisms) > 1 and mechanisms[0] not in (*primary, *given):
                tied = tied | {PRIMARY}
            first = NO_MECHANISM if PRIMARY in tied or not mechanisms else mechanisms[0]
            return Answer(
                first,
                further=tuple(name for name in self._mechanisms if name in present and name != first),
                bonuses=tuple(each.id for each in self.taxonomy.bonuses if each.id in present),
                not_assessed=unseen,
                unsettled=tuple(name for name in (PRIMARY, *self.taxonomy.ids) if name in tied - {*present}),
            )
        return None

    def _label_column(self) -> str | None:
        """Beside other columns of labels, `label` is likely to be the corpus's own grade."""
        if self._named or self._primary:
            return self._named or None
        columns = self.sheet.columns("label")
        naming = [c for c in columns if any(map(self._names_a_category, set(self.sheet.texts(c))))]
        if len(naming) > 1:
            raise InputError(f"{self.sheet.name}: choose one of {listed(naming)} with --label-column.")
        if naming or self._flagged or self.sheet.columns("bonuses"):
            return naming[0] if naming else None
        if not columns:
            raise InputError(
                f"{self.sheet.name} has no labels. It needs a column primary (主要机理), and may have "
                "further and bonuses, or a column of 1s and 0s for each category. If one column holds all "
                f"the labels, name it with --label-column. {self._has_columns()}"
            )
        return columns[0]

    def _names_a_category(self, cell: str) -> bool:
        return any(map(self._id_of, names_in(cell, self._id_of)))

    def _has_columns(self) -> str:
        return f"Its columns are {listed(self.sheet.table.columns)}."

    def _ids(self, cell: str, role: str) -> list[str]:
        cell, found = unguarded(cell), []
        if not self._id_of(cell) and (is_missing(cell) or cell in ("[]", "—", "–")):
            return [NO_MECHANISM] if cell == "[]" and role == "label" else []
        for word in names_in(cell, self._id_of):
            if (name := self._id_of(word)) is None:
                raise InputError(f"{word[:40]!r} is not a category. `humourkit label taxonomy` lists them")
            if name != NO_MECHANISM and role != "label" and (name in self._mechanisms) == (role == "bonuses"):
                kinds = ("mechanism", "language bonus")[:: 1 if role == "bonuses" else -1]
                raise InputError(f"{word!r} is a {kinds[0]}, not a {kinds[1]}")
            found += [name] if name != NO_MECHANISM or role in ("primary", "label") else []
        return list(dict.fromkeys(found))

    def _unknown(self, cell: str) -> set[str]:
        names = cell.split()
        rest = self._ids(", ".join(name for name in names if name != "primary"), "label")
        return {*rest, *[PRIMARY] * ("primary" in names)}

    def _flags(self, column: str) -> list[bool | None]:
        flags = self.values(column, flag_of)
        if set(flags) == {True, None} and not any(cell.heading == column for cell in self.problems):
            self.refuse(flags.index(None), column, "empty means not labelled, and no cell is 0. Put 0 for no")
        return flags


def _note(cell: str) -> str:
    if len(cell) > LONGEST_NOTE:
        raise InputError(f"a note may have {LONGEST_NOTE:,} characters at most")
    return unguarded(cell)


def _probability(cell: str) -> float | None:
    if is_missing(cell):
        return None
    # Nobody writes a probability with a separator for thousands.
    (number,) = plain_numbers([cell.replace(",", ".")])
    if number is None or not 0 <= float(number) <= 1:
        raise InputError(f"{cell[:40]!r} is not a probability")
    return float(number)
