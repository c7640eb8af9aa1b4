"""Storing a filled-in sheet: all of its answers, or none."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from humourkit.corpora.table import counted
from humourkit.errors import InputError
from humourkit.labelling.answers import Answer
from humourkit.labelling.review import ledger
from humourkit.labelling.review.exchange.sheet import BadCellsError, Line, LineReader, bad_cell, read_sheet
from humourkit.labelling.review.folders import (
    RUNS,
    check_taxonomy,
    configuration_for,
    default_folder,
    earlier_run,
    mixed,
)
from humourkit.labelling.review.form import FIELDS
from humourkit.labelling.review.summary import Review, open_review
from humourkit.labelling.runs.configuration import Configuration
from humourkit.labelling.runs.records import Run, open_run
from humourkit.results import result


@result
class Imported:
    file: Path
    added: int
    replaced: int
    unchanged: int
    blank: int
    """Rows left empty. They stay open, and never erase an answer."""
    review: Review
    notes: tuple[str, ...]
    signature: str


def import_answers(
    file: Path | str,
    *,
    annotator: str | None = None,
    out: Path | str | None = None,
    overwrite: bool = False,
    encoding: str | None = None,
    sheet: str | None = None,
) -> Imported:
    """Store a sheet's answers in the run that it was written from. Raises BadCellsError and stores nothing.

    With `annotator`, somebody else filled it in, and they get a run of their own with the same sample.
    An answer that differs from a stored one needs `overwrite`, and the earlier one stays as a revision.
    """
    file, out = Path(file), None if out is None else Path(out)
    table = read_sheet(file, encoding, sheet)
    source = _source_of(file, table.lines, out)
    queue = ledger.showings_in(source.folder)
    reader = LineReader(queue, source.taxonomy)
    for line in table.lines:
        reader.read(line)
    if reader.problems:
        raise BadCellsError(file, reader.problems, f"Correct {counted(len(reader.problems), 'cell')}:")
    if not reader.answers:
        raise InputError(f"{file} has no answers. Was it saved after it was filled in?")

    others = sorted({other for showing in queue for other in showing.others})
    folder, configuration = _destination(source, annotator, out, others)
    with ledger.writing(folder, configuration, source.taxonomy) as book:
        stored = {showing.key: showing.answer for showing in book.turns() if showing.answer}
        changes = {key: answer for key, (answer, _) in reader.answers.items() if stored.get(key) != answer}
        clashes = [
            bad_cell(reader.answers[key][1], _difference(stored[key], answer))
            for key, answer in changes.items()
            if key in stored
        ]
        if clashes and not overwrite:
            raise BadCellsError(
                file,
                clashes,
                f"{configuration.model} has answered {counted(len(clashes), 'row')} otherwise. "
                "Pass --overwrite to replace those answers, or --annotator if this is somebody else's copy.",
            )
        book.follow_sources_of(source)
        book.copy_rows(source.folder, [showing.key[0] for showing in queue])
        book.enqueue((showing.key, showing.others) for showing in queue)
        book.save([(s, changes[s.key]) for s in book.turns() if s.key in changes], f"sheet:{file.name}")
        stale = len(reader.answers.keys() - {showing.key for showing in book.showings()})
    review = open_review(folder)
    unread = ", ".join(repr(heading) for heading in table.unread if heading not in others)
    notes = [f"These columns were not read: {unread}."] if unread else []
    if stale:
        notes.append(
            f"Not counted, as the answers in the sheet have since changed: {counted(stale, 'ruling')}."
        )
    return Imported(
        file=file,
        added=len(changes) - len(clashes),
        replaced=len(clashes),
        unchanged=len(reader.answers) - len(changes),
        blank=len(reader.met - reader.answers.keys()),
        review=review,
        notes=tuple(notes),
        signature=review.signature,
    )


def _source_of(file: Path, lines: Sequence[Line], out: Path | None) -> Run:
    """The run that knows most of the sheet's codes. It may have moved since the sheet was written."""
    codes = {line["code"][0].text.upper() for line in lines}
    named = list(dict.fromkeys(cell.text for line in lines for cell in line["run"] if cell.text))[:3]

    def candidates() -> Iterator[Path]:
        yield from [out] if out else []
        yield from (base / name for name in named for base in (Path(), file.parent))
        yield from sorted(RUNS.glob("*"))

    best, most = None, 0
    for folder in candidates():
        with suppress(InputError, OSError, ValueError):  # A damaged run elsewhere is no reason to stop.
            known = len(codes.intersection(showing.code for showing in ledger.showings_in(folder)))
            best, most = (folder, known) if known > most else (best, most)
        if most == len(codes):
            break
    if best is None:
        where = f" It was in {named[0]}." if named else ""
        raise InputError(
            f"Cannot find the run that {file} was written from.{where} Name its folder with --out. "
            "If it is lost, the `label review` command that wrote the workbook makes it again."
            if lines
            else f"{file} has headings and no rows."
        )
    return open_run(best)


def _destination(
    source: Run, annotator: str | None, out: Path | None, adjudicated: Sequence[str]
) -> tuple[Path, Configuration]:
    """The run of whoever filled the sheet in, which may not exist yet."""
    made = source.configuration
    name = made.model if annotator is None else annotator
    configuration = configuration_for(name, made.labeller, made.sampling["seed"], source.taxonomy)
    own = configuration.model == made.model
    folder = out or (
        source.folder if own else default_folder(source.parts, configuration, source.taxonomy, adjudicated)
    )
    if earlier := earlier_run(folder, configuration):
        if not {part.fingerprint for part in earlier.parts} <= {part.fingerprint for part in source.parts}:
            raise mixed(folder, "a sample of another corpus")
        check_taxonomy(earlier, source.taxonomy)
        configuration = earlier.configuration
    return folder, configuration


def _difference(stored: Answer, new: Answer) -> str:
    name = next(name for name in FIELDS if getattr(stored, name) != getattr(new, name))
    was, now = (getattr(answer, name) for answer in (stored, new))
    was, now = (repr(" ".join(v) if isinstance(v, tuple) else str(v)[:40]) for v in (was, now))
    return f"{name} is {was} in the run, and {now} here"
