"""Reading a filled-in sheet, and storing its answers: all of them, or none."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from humourkit.corpora.files import FileOptions
from humourkit.corpora.files.cells import texts_of, unguarded
from humourkit.corpora.files.grid import Header
from humourkit.corpora.files.reader import read_rows
from humourkit.corpora.table import counted
from humourkit.errors import InputError
from humourkit.labelling.answers import NO_MECHANISM, Answer
from humourkit.labelling.review import ledger, rulings
from humourkit.labelling.review.exchange.columns import HEADINGS, KNOWN_HEADINGS, Vocabulary
from humourkit.labelling.review.exchange.faults import BadCell, BadCellsError, difference
from humourkit.labelling.review.form import FIELDS, LONGEST_NOTE, answer_from
from humourkit.labelling.review.preparation import (
    RUNS,
    PersonalRun,
    checked_name,
)
from humourkit.labelling.review.summary import Review, open_review
from humourkit.labelling.runs.records import Run, open_run
from humourkit.labelling.runs.store import Key
from humourkit.prompts import Taxonomy
from humourkit.results import result
from humourkit.text import normalise


@result
class Imported:
    """How many of a sheet's answers were new, replaced a stored one, or were stored already."""

    file: Path
    added: int
    replaced: int
    unchanged: int
    blank: int
    """Rows left empty. They stay open, and never erase an answer."""
    review: Review
    notes: tuple[str, ...]
    signature: str


class _Cell(NamedTuple):
    place: tuple[int, str, str]
    text: str


# A row's cells by role. Further mechanisms and bonuses have several each.
_Line = dict[str, list[_Cell]]


def import_answers(
    file: Path | str,
    *,
    annotator: str | None = None,
    out: Path | str | None = None,
    overwrite: bool = False,
    encoding: str | None = None,
    sheet: str | None = None,
) -> Imported:
    """Store a sheet's answers in the run that it was written from, or raise BadCellsError and store none.

    Args:
        file: A workbook from `export_workbook`, filled in, or its sheet as CSV.
        annotator: Who filled it in, if it was written for somebody else. They get a run of their own.
        out: The run's folder, if it has moved or is to be another.
        overwrite: Lets an answer replace a different stored one, which stays as a revision.
        encoding: A CSV file's encoding. By default it is detected.
        sheet: The sheet's name, if several have answers.

    Returns:
        What was stored, and where the review now stands.
    """
    file, out = Path(file), None if out is None else Path(out)
    lines, unread = _read_sheet(file, encoding, sheet)
    source, queue = _source_of(file, lines, out)
    given = _Answers(lines, queue, source.taxonomy)
    if given.problems:
        raise BadCellsError(file, given.problems, f"Correct {counted(len(given.problems), 'cell')}:")
    if not given.answers:
        raise InputError(f"{file} has no answers. Was it saved after it was filled in?")

    made, others = source.configuration, sorted({other for showing in queue for other in showing.others})
    name = checked_name(made.model if annotator is None else annotator)
    out = out or (source.folder if name == made.model else None)
    run = PersonalRun(name, made.labeller, made.sampling["seed"], source.taxonomy, source.parts, out, others)
    run.check_sample(source)
    run.check_taxonomy()
    with run.writing() as book:
        stored = {showing.key: showing.answer for showing in book.turns() if showing.answer}
        changes = {key: answer for key, (answer, _) in given.answers.items() if stored.get(key) != answer}
        clashes = [
            BadCell(*cell.place, difference(stored[key], answer))
            for key, (answer, cell) in given.answers.items()
            if stored.get(key, answer) != answer
        ]
        if clashes and not overwrite:
            raise BadCellsError(
                file,
                clashes,
                f"{name} has answered {counted(len(clashes), 'row')} otherwise. "
                "Pass --overwrite to replace those answers, or --annotator if this is somebody else's copy.",
            )
        # A copy of somebody else's adjudication compares the same runs, unless it has its own.
        follows = not (book.blind or book.run.meta(rulings.SOURCES) or run.folder.samefile(source.folder))
        if follows and not (theirs := rulings.Watcher(source).standing()).missing:
            book.follow(theirs.sources)
        book.copy_rows(source.folder, [showing.key[0] for showing in queue])
        book.enqueue((showing.key, showing.others) for showing in queue)
        book.save([(s, changes[s.key]) for s in book.turns() if s.key in changes], f"sheet:{file.name}")
        stale = len(given.answers.keys() - {showing.key for showing in book.showings()})
    review, notes = open_review(run.folder), []
    if unread := [repr(heading) for heading in unread if heading not in others]:
        notes.append(f"These columns were not read: {', '.join(unread)}.")
    if stale:
        notes.append(
            f"Not counted, as the answers in the sheet have since changed: {counted(stale, 'ruling')}."
        )
    return Imported(
        file=file,
        added=len(changes) - len(clashes),
        replaced=len(clashes),
        unchanged=len(given.answers) - len(changes),
        blank=len(given.met - given.answers.keys()),
        review=review,
        notes=tuple(notes),
        signature=review.signature,
    )


def _read_sheet(path: Path, encoding: str | None, sheet: str | None) -> tuple[list[_Line], list[str]]:
    """A sheet's lines, and the headings, or else the letters, of any other columns that hold something."""
    from xlsxwriter.utility import xl_col_to_name

    rows = read_rows(path, FileOptions(encoding=encoding, sheet=sheet), KNOWN_HEADINGS)
    header = Header(rows, KNOWN_HEADINGS)
    names, roles = header.names, header.roles
    _check_columns(path, names, roles)
    below = {number: texts_of(rows[line]) for number, line in enumerate(rows, 1) if line > header.line}
    lines = []
    for number, cells in below.items():
        if any(cells[len(names) :]):
            raise InputError(
                f"{path}, row {number}: there are more cells than headings. Save the sheet again."
            )
        if any(cells) and cells != names:
            line: _Line = {role: [] for role in HEADINGS}
            for at, (role, text) in enumerate(zip(roles, cells + [""] * len(roles), strict=False)):
                if role:
                    line[role].append(_Cell((number, xl_col_to_name(at), names[at]), text))
            lines.append(line)
    used = {at for cells in below.values() for at, text in enumerate(cells) if text}
    return lines, [names[at] or xl_col_to_name(at) for at in sorted(used) if not roles[at]]


def _check_columns(path: Path, names: Sequence[str], roles: Sequence[str | None]) -> None:
    shown = {role: "{en!r} ({zh})".format(**HEADINGS[role]) for role in HEADINGS}
    if "code" not in roles or "primary" not in roles:
        raise InputError(
            f"{path}{'' if names else ' is empty, and'} has no columns {shown['code']} and "
            f"{shown['primary']}. "
            "A sheet from `humourkit label review` must keep its headings. A CSV file may need --encoding."
        )
    for role in HEADINGS:
        if roles.count(role) > 1 and role not in ("further", "bonuses"):
            raise InputError(f"{path} has two columns named {names[roles.index(role)]!r}. Remove one.")
        # A heading that was retyped must not take its column's answers with it unnoticed.
        if role in FIELDS and role not in roles:
            raise InputError(f"{path} has no column {shown[role]}. Put its heading back, even if empty.")


def _source_of(file: Path, lines: Sequence[_Line], out: Path | None) -> tuple[Run, list[ledger.Showing]]:
    if not lines:
        raise InputError(f"{file} has headings and no rows.")
    named = (cell.text for line in lines for cell in line["run"])
    return sample_behind(file, {line["code"][0].text.upper() for line in lines}, named, out, "--out")


def sample_behind(
    file: Path, codes: set[str], said: Iterable[str], chosen: Path | None, option: str
) -> tuple[Run, list[ledger.Showing]]:
    """Return the review that knows most of a file's `codes`, and its turns. It may have moved since.

    It is looked for in the folder `chosen` with `option`, then where the file `said` that it was.
    """
    named = list(dict.fromkeys(filter(None, said)))[:3]
    places = [*filter(None, [chosen]), *(base / name for name in named for base in (Path(), file.parent))]
    best, most = None, 0
    for folder in places + sorted(RUNS.glob("*")):
        with suppress(InputError, OSError, ValueError):  # A damaged run elsewhere is no reason to stop.
            queue = ledger.showings_in(folder)
            if (known := len(codes.intersection(showing.code for showing in queue))) > most:
                best, most = (open_run(folder), queue), known
        if most == len(codes):
            break
    if best is None:
        where = f" It was in {named[0]}." if named else ""
        raise InputError(
            f"Cannot find the run that {file} was written from.{where} Name its folder with {option}. "
            "If it is lost, the `label review` command that wrote the jokes out makes it again."
        )
    return best


class _Answers:
    """The answers in a sheet's lines, each with its first cell, and every bad cell among them."""

    def __init__(self, lines: Sequence[_Line], queue: Sequence[ledger.Showing], taxonomy: Taxonomy) -> None:
        self._taxonomy, self._vocabulary = taxonomy, Vocabulary(taxonomy)
        self.answers: dict[Key, tuple[Answer, _Cell]] = {}
        self.met: set[Key] = set()
        self.problems: list[BadCell] = []
        by_code, texts = {turn.code: turn for turn in queue}, {_compared(turn.text) for turn in queue}
        for line in lines:
            (code,), answer = line["code"], self._answer(line)
            if showing := by_code.get(code.text.upper()):
                self.met.add(showing.key)
            if answer and not showing:
                unknown = f"{code.text[:40]!r} is not a code of this sample"
                self._refuse(code, unknown if code.text else "the code is missing")
            elif answer and showing:
                # Saving can mangle a joke, but only a sort of some columns puts another joke in its place.
                if texts & {_compared(cell.text) for cell in line["text"]} - {_compared(showing.text)}:
                    self._refuse(
                        code, "this is the code of another joke. Were only some of the columns sorted?"
                    )
                first, where = self.answers.setdefault(showing.key, (answer, line["primary"][0]))
                if first != answer:
                    self._refuse(code, f"row {where.place[0]} has the same code and another answer")

    def _answer(self, line: _Line) -> Answer | None:
        before, (primary,), (note,) = len(self.problems), line["primary"], line["note"]
        chosen, further, bonuses, unsure = (self._read(line[role], role) for role in FIELDS[:-1])
        if len(note.text) > LONGEST_NOTE:
            self._refuse(note, f"a note may have {LONGEST_NOTE:,} characters at most")
        if len(chosen) > 1:
            self._refuse(primary, "choose one, and put the others under further mechanisms")
        elif not primary.text and (further or bonuses or unsure or note.text):
            self._refuse(primary, "this is empty. Choose a mechanism or none (无), or clear the row")
        elif further and chosen and chosen[0][0] == NO_MECHANISM:
            self._refuse(further[0][1], "the primary mechanism is none, so this must be empty")
        if not chosen or len(self.problems) > before:
            return None
        values = chosen[0][0], dict(further), dict(bonuses), bool(unsure), note.text
        return answer_from(dict(zip(FIELDS, values, strict=True)), self._taxonomy)

    def _read(self, cells: Sequence[_Cell], role: str) -> list[tuple[str, _Cell]]:
        found = []
        for cell in cells:
            try:
                found += [(name, cell) for name in self._vocabulary.read(cell.text, role)]
            except InputError as error:
                self._refuse(cell, str(error))
        return found

    def _refuse(self, cell: _Cell, problem: str) -> None:
        self.problems.append(BadCell(*cell.place, problem))


def _compared(text: str) -> str:
    """A spreadsheet may add a leading apostrophe or take one away."""
    return normalise(unguarded(text.strip()))
