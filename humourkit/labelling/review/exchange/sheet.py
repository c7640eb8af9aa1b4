"""A filled-in sheet's cells, each with the row and column in which a spreadsheet shows it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TypeVar

from humourkit.corpora.files import FileOptions, format_of, read_bytes
from humourkit.corpora.files.binary import WORKBOOKS, sheet_in
from humourkit.corpora.files.cells import texts_of, unguarded
from humourkit.corpora.files.content import read_text
from humourkit.corpora.files.grid import Account, Header
from humourkit.corpora.files.text import rows_in
from humourkit.errors import InputError
from humourkit.labelling.answers import NO_MECHANISM, Answer
from humourkit.labelling.review import ledger
from humourkit.labelling.review.exchange.columns import HEADINGS, KNOWN_HEADINGS, Vocabulary, is_unsure
from humourkit.labelling.review.form import FIELDS, LONGEST_NOTE, answer_from
from humourkit.labelling.runs.store import Key
from humourkit.prompts import Taxonomy
from humourkit.text import normalise


@dataclass(frozen=True)
class Cell:
    row: int
    column: str
    heading: str
    text: str


# A row's cells by role. Further mechanisms and bonuses have several each.
Line = dict[str, list[Cell]]


@dataclass(frozen=True)
class Sheet:
    lines: list[Line]
    unread: list[str]
    """The headings, or else the letters, of other columns that hold something."""


def read_sheet(path: Path, encoding: str | None, sheet: str | None) -> Sheet:
    from xlsxwriter.utility import xl_col_to_name

    if format_of(path) in WORKBOOKS:
        rows = sheet_in(read_bytes(path), Account(str(path), FileOptions(sheet=sheet), KNOWN_HEADINGS))
    else:
        rows, _ = rows_in(read_text(path, encoding)[0], KNOWN_HEADINGS, str(path))
    found = Header(rows, KNOWN_HEADINGS)
    if not found.named >= {"code", "primary"}:
        raise InputError(
            f"{path} has no columns {_headings('code')} and {_headings('primary')}. Import a sheet that "
            "`humourkit label review --workbook` wrote, with its headings. A CSV file may need --encoding."
        )
    header, roles = found.names, found.roles
    below = {number: texts_of(rows[line]) for number, line in enumerate(rows, 1) if line > found.line}
    for single in HEADINGS.keys() - {"further", "bonuses"}:
        if roles.count(single) > 1:
            raise InputError(f"{path} has two columns named {header[roles.index(single)]!r}. Remove one.")
    lines = []
    for number, cells in below.items():
        if any(cells[len(header) :]):
            raise InputError(
                f"{path}, row {number}: there are more cells than headings. Save the sheet again."
            )
        if any(cells) and cells != header:
            line: Line = {role: [] for role in HEADINGS}
            for at, role in enumerate(roles):
                if role:
                    text = cells[at] if at < len(cells) else ""
                    line[role].append(Cell(number, xl_col_to_name(at), header[at], text))
            lines.append(line)
    # A heading that was retyped must not take its column's answers with it unnoticed.
    if absent := [role for role in ("further", "bonuses", "unsure", "note") if role not in roles]:
        raise InputError(f"{path} has no column {_headings(absent[0])}. Put its heading back, even if empty.")
    used = {at for cells in below.values() for at, text in enumerate(cells) if text}
    return Sheet(lines, [header[at] or xl_col_to_name(at) for at in sorted(used) if not roles[at]])


def _headings(role: str) -> str:
    return "{en!r} ({zh})".format(**HEADINGS[role])


_MOST_NAMED = 50
Value = TypeVar("Value")


@dataclass(frozen=True)
class BadCell:
    row: int
    column: str
    heading: str
    problem: str


class BadCellsError(InputError):
    def __init__(self, file: Path, cells: Sequence[BadCell], remedy: str) -> None:
        self.cells = tuple(cells)
        lines = [f"  row {c.row}, column {c.column} ({c.heading}): {c.problem}" for c in cells[:_MOST_NAMED]]
        lines += [f"  and {len(cells) - _MOST_NAMED:,} more"] if len(cells) > _MOST_NAMED else []
        super().__init__("\n".join([f"Nothing was imported from {file}. {remedy}", *lines]))


def bad_cell(cell: Cell, problem: str) -> BadCell:
    return BadCell(cell.row, cell.column, cell.heading, problem)


def _compared(text: str) -> str:
    """A spreadsheet may add a leading apostrophe or take one away."""
    return normalise(unguarded(text.strip()))


class LineReader:
    """Turns lines into answers, and gathers every bad cell instead of stopping at the first."""

    def __init__(self, queue: Sequence[ledger.Showing], taxonomy: Taxonomy) -> None:
        self._taxonomy, self._vocabulary = taxonomy, Vocabulary(taxonomy)
        self._by_code = {showing.code: showing for showing in queue}
        self._texts = {_compared(showing.text) for showing in queue}
        self.answers: dict[Key, tuple[Answer, Cell]] = {}
        self.met: set[Key] = set()
        self.problems: list[BadCell] = []

    def read(self, line: Line) -> None:
        (code,), (primary,) = line["code"], line["primary"]
        showing = self._by_code.get(code.text.upper())
        if showing:
            self.met.add(showing.key)
        answer = self._answer(line)
        if answer is None:
            return
        if showing is None:
            problem = (
                f"{code.text[:40]!r} is not a code of this sample" if code.text else "the code is missing"
            )
            self.problems.append(bad_cell(code, problem))
            return
        # Saving can mangle a joke, but only a sort of some columns puts another joke in its place.
        if self._texts & {_compared(cell.text) for cell in line["text"]} - {_compared(showing.text)}:
            problem = "this is the code of another joke. Were only some of the columns sorted?"
            self.problems.append(bad_cell(code, problem))
        first, where = self.answers.setdefault(showing.key, (answer, primary))
        if first != answer:
            self.problems.append(bad_cell(code, f"row {where.row} has the same code and another answer"))

    def _answer(self, line: Line) -> Answer | None:
        before, (primary,), (note,) = len(self.problems), line["primary"], line["note"]
        chosen, further, bonuses = (
            [
                (name, cell)
                for cell in line[role]
                for name in self._checked(cell, partial(self._vocabulary.read, role=role)) or ()
            ]
            for role in ("primary", "further", "bonuses")
        )
        unsure = self._checked(line["unsure"][0], is_unsure)
        if len(note.text) > LONGEST_NOTE:
            self.problems.append(bad_cell(note, f"a note may have {LONGEST_NOTE:,} characters at most"))
        if len(chosen) > 1:
            self.problems.append(bad_cell(primary, "choose one, and put the others under further mechanisms"))
        elif not primary.text and (further or bonuses or unsure or note.text):
            self.problems.append(
                bad_cell(primary, "this is empty. Choose a mechanism or none (无), or clear the row")
            )
        elif further and chosen and chosen[0][0] == NO_MECHANISM:
            self.problems.append(
                bad_cell(further[0][1], "the primary mechanism is none, so this must be empty")
            )
        if not chosen or len(self.problems) > before:
            return None
        names = ([name for name, _ in found] for found in (further, bonuses))
        fields = dict(zip(FIELDS, (chosen[0][0], *names, unsure, note.text), strict=True))
        return answer_from(fields, self._taxonomy)

    def _checked(self, cell: Cell, reading: Callable[[str], Value]) -> Value | None:
        try:
            return reading(cell.text)
        except InputError as error:
            self.problems.append(bad_cell(cell, str(error)))
            return None
