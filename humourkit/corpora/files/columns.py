"""Finding the text, label and id columns of a table."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from humourkit.corpora.files.cells import could_be_name, holds_classes, is_code, is_prose, sample_of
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

    def take(names: Sequence[str]) -> None:
        free[:] = [name for name in free if name not in names]

    def asked(wanted: str | None, option: str) -> list[tuple[str, ...]]:
        choices = _asked(table, wanted, option, where)[: None if option == "--text-column" else 1]
        take([name for choice in choices for name in choice])
        return choices

    def single(wanted: str | None, option: str, usual: Sequence[str] = (), needed: bool = True) -> str | None:
        found = _usual(free, usual) if wanted is None else [name for (name,) in asked(wanted, option)]
        if len(found) > 1 and needed:
            raise InputError(f"{where}: choose one of the columns {listed(found)} with {option}.")
        take(found if len(found) == 1 else [])
        return found[0] if len(found) == 1 else None

    text = asked(options.text_column, "--text-column")
    split = single(options.split_column, "--split-column")
    judges = [name for wanted in options.judge_columns for (name,) in asked(wanted, "--judge-columns")]
    asked(options.id_column, "--id-column")
    label = single(options.label_column, "--label-column", LABEL, options.labels_needed)
    row_id = single(options.id_column, "--id-column", ID)
    if not text:
        text = [(_text_column(table, free, where),)]
        take(text[0])
    return Roles(tuple(text), label, row_id, split, tuple(judges), tuple(free))


def suggestion(names: Sequence[str]) -> str:
    """A value for --text-column that reads all of these columns, with a set-up joined to its punchline."""
    opening = next((name for name in names if has_name(name, OPENINGS)), None)
    ending = next((name for name in names if has_name(name, ENDINGS)), None)
    pair = [opening, ending] if opening and ending else []
    return ",".join([*(name for name in names if name not in pair), *filter(None, ["+".join(pair)])])


def _asked(table: Table, wanted: str | None, option: str, where: str) -> list[tuple[str, ...]]:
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


def _text_column(table: Table, free: Sequence[str], where: str) -> str:
    samples = {name: sample_of(table.columns[name]) for name in free}

    def share(name: str, test: Callable[[str], object]) -> float:
        cells = samples[name][:: 1 + len(samples[name]) // 20]
        return sum(bool(test(cell)) for cell in cells) / max(len(cells), 1)

    # A column named joke may well say whether the row is one, and one named tweet may hold its id.
    codes = {name: None for name in free if share(name, is_code) > 0.8}
    possible = [name for name in free if name not in codes]
    wordy = [name for name in possible if samples[name] and not holds_classes(samples[name])]
    found = _usual(wordy, TEXT) or ([] if wordy else _usual(possible, TEXT))
    if table.header_assumed:
        found = [name for name in found if share(name, is_prose) > 0.5 or len(free) == 1]
    openings = [name for name in wordy if has_name(name, OPENINGS)]
    if len(found) == 1 and openings and has_name(found[0], ENDINGS):
        found.append(f"{openings[0]}+{found[0]}")
    if len(found) > 1:
        rowwise = "" if "+" in found[-1] else f" To take whichever a row has, list them: {','.join(found)}."
        raise InputError(f"{where}: choose one of the columns {listed(found)} with --text-column.{rowwise}")
    if not found:
        halves = [name for name in possible if samples[name] and has_name(name, f"{OPENINGS} {ENDINGS}")]
        rivals = {*halves, *(name for name in wordy if share(name, is_prose) > 0.2)}
        found = [name for name in rivals if share(name, is_prose) > 0.5] if len(rivals) == 1 else []
        if len(free) == 1:  # With nothing to choose from, a few words are enough.
            found = [
                name for name in wordy if share(name, lambda cell: " " in cell or not cell.isascii()) > 0.5
            ]
        # A header that names no text column may be no header at all, but the first joke.
        if table.header_assumed and not (len(free) < len(table.columns) and all(map(could_be_name, found))):
            found = []
    if not found:
        raise InputError(
            f"{where}: which column holds the text? Choose one of {listed(table.columns)} with --text-column."
            + (f" The cells of {listed(codes)} are URLs, ids, paths or dates." if codes else "")
            + (
                " If the first row is data and not a header, pass --no-header."
                if table.header_assumed
                else ""
            )
        )
    return found[0]
