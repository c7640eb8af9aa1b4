"""Finding the text, label and id columns of a table."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from humourkit.corpora.files import cells
from humourkit.corpora.files.names import ENDINGS, ID, LABEL, OPENINGS, TEXT, column_named, has_name
from humourkit.corpora.files.options import NONE, FileOptions
from humourkit.corpora.table import Table, listed
from humourkit.errors import InputError


@dataclass(frozen=True)
class Roles:
    text: tuple[tuple[str, ...], ...]
    """Choices of columns to join. Each row takes the first that it has text in."""
    label: str | None
    id: str | None
    split: str | None
    judges: tuple[str, ...]
    unused: tuple[str, ...]


def find_roles(table: Table, options: FileOptions, where: str) -> Roles:
    """Each column gets at most one role, unless it is asked for by name."""
    free = [name for name in table.columns if name.strip()]

    def taken(names: Sequence[str], option: str = "") -> str | None:
        if len(names) > 1 and option:
            raise InputError(f"{where}: choose one of the columns {listed(names)} with {option}.")
        free[:] = [name for name in free if name not in names]
        return names[0] if names else None

    def asked(wanted: str | None, option: str) -> str | None:
        return taken([name for (name,) in _choices(table, wanted, option, where)[:1]])

    text = _choices(table, options.text_column, "--text-column", where)
    taken([name for choice in text for name in choice])
    split = asked(options.split_column, "--split-column")
    judges = tuple(filter(None, (asked(wanted, "--judge-columns") for wanted in options.judge_columns)))
    label, row_id = asked(options.label_column, "--label-column"), asked(options.id_column, "--id-column")
    if options.label_column is None and (len(labels := _usual(free, LABEL)) == 1 or options.labels_needed):
        label = taken(labels, "--label-column")
    if options.id_column is None:
        row_id = taken(_usual(free, ID), "--id-column")
    if not text:
        text = [(str(taken(_text_columns(table, free, where), "--text-column")),)]
    return Roles(tuple(text), label, row_id, split, judges, tuple(free))


def _choices(table: Table, wanted: str | None, option: str, where: str) -> list[tuple[str, ...]]:
    if wanted is None or wanted in table.columns or wanted == NONE:
        return [(wanted,)] if wanted is not None and wanted in table.columns else []
    choices = (choice.split("+") if option == "--text-column" else [choice] for choice in wanted.split(","))
    found = ([column_named(table.columns, name) for name in choice] for choice in choices)
    if whole := [tuple(filter(None, names)) for names in found if all(names)]:
        return whole
    raise InputError(
        f"{where} has no column {wanted!r} for {option}. Its columns are {listed(table.columns)}. "
        f"If your files differ, list a name for each, as in {option} a,b."
    )


def _usual(columns: Sequence[str], tiers: Sequence[str]) -> list[str]:
    return next(filter(None, ([name for name in columns if has_name(name, tier)] for tier in tiers)), [])


def _text_columns(table: Table, free: Sequence[str], where: str) -> list[str]:
    """The columns with a usual name for the text, or else the only column of prose."""
    samples = {name: cells.sample_of(table.columns[name]) for name in free}

    def mostly(test: Callable[[str], bool], name: str) -> bool:
        return 2 * sum(map(test, samples[name][:20])) > len(samples[name][:20])

    # A column named joke may well say whether the row is one, and one named tweet may hold its id.
    possible = [name for name in free if not (samples[name] and all(map(cells.is_code, samples[name])))]
    wordy = [name for name in possible if samples[name] and not cells.holds_classes(samples[name])]
    found, openings = _usual(wordy or possible, TEXT), _usual(wordy, [OPENINGS])
    if len(found) == 1 and openings and has_name(found[0], ENDINGS):
        return [found[0], f"{openings[0]}+{found[0]}"]
    # A first row that is no list of names may be a joke, even with a usual name in it.
    doubtful = table.header_assumed and not cells.could_be_name(*table.columns)
    if doubtful and len(wordy) > 1:
        found = [name for name in found if mostly(cells.is_prose, name)]
    headed = len(free) < len(table.columns) or any(map(cells.holds_numbers, samples.values()))
    if not (found or doubtful) and (headed or not table.header_assumed):
        # With nothing to choose from, a few words are enough.
        test = cells.is_prose if len(free) > 1 else lambda cell: " " in cell or not cell.isascii()
        prose = [name for name in wordy if mostly(test, name)]
        found = prose if len({*prose, *_usual(free, [f"{OPENINGS} {ENDINGS}"])}) == 1 else []
    if not found:
        raise InputError(
            f"{where}: which column holds the text? Choose one of {listed(table.columns)} with --text-column."
            + " If the first row is data and not a header, pass --no-header." * table.header_assumed
        )
    return found
