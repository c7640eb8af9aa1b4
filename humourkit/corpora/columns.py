"""Which columns of a table hold a corpus's texts, labels, ids, splits and judges' grades."""

from collections.abc import Callable, Sequence

from humourkit.corpora.files import cells
from humourkit.corpora.files.account import FileOptions
from humourkit.corpora.files.content import SCAN_INSTEAD
from humourkit.corpora.files.names import (
    ENDINGS,
    ID,
    LABEL,
    NONE,
    OPENINGS,
    TEXT,
    column_named,
    has_name,
    without_repeats,
)
from humourkit.corpora.labels import read_labels
from humourkit.corpora.table import Skipped, Table, as_text, counted, listed
from humourkit.errors import InputError

_LONGEST_ROW = 100_000


class Roles:
    """The role of each column of `table`, as `options` ask or else by its name. Errors start with `where`.

    Attributes:
        text: Choices of columns to join. Each row takes the first choice that it has text in.
        label, id, split: The column that has this role, or None.
        judges: The columns of judges' grades.
        unused: The columns that have no role.
    """

    def __init__(self, table: Table, options: FileOptions, where: str) -> None:
        if not len(table):
            raise InputError(f"{where} has no rows.")
        self.table, self.options, self.where = table, options, where
        self.unused = [name for name in table.columns if name.strip()]
        self.text = self._choices(options.text_column, "--text-column")
        self._take([name for choice in self.text for name in choice])
        self.split = self._asked(options.split_column, "--split-column")
        self.judges = [n for wanted in options.judge_columns if (n := self._asked(wanted, "--judge-columns"))]
        self.label = self._asked(options.label_column, "--label-column")
        self.id = self._asked(options.id_column, "--id-column")
        if options.label_column is None:
            labels = without_repeats(table, _usual(self.unused, LABEL), lambda column: read_labels(column)[0])
            if len(labels) == 1 or options.labels_needed:
                self.label = self._take(labels, "--label-column")
        if options.id_column is None:
            self.id = self._take(_usual(self.unused, ID), "--id-column")
        self.text = self.text or [(str(self._take(self._text_candidates(), "--text-column")),)]

    def read_texts(self) -> tuple[list[str], tuple[str, ...]]:
        """Return each row's text, and the columns that any text came from."""
        first, *others = self.text
        texts, used = self._joined(first), first
        for choice in others:
            if not all(map(str.strip, texts)):
                pairs = zip(texts, self._joined(choice), strict=True)
                filled = [new if new.strip() and not old.strip() else old for old, new in pairs]
                texts, used = filled, used + choice if filled != texts else used
        if max(map(len, texts)) > _LONGEST_ROW:
            long = [number for number, text in enumerate(texts, 1) if len(text) > _LONGEST_ROW]
            raise InputError(
                f"{self.where} has {counted(len(long), 'row')} over the limit of {_LONGEST_ROW:,} characters."
                f" The first is row {long[0]}, with {len(texts[long[0] - 1]):,}. Split or remove it."
                f" {SCAN_INSTEAD}"
            )
        return texts, tuple(dict.fromkeys(used))

    def unread(self, texts: Sequence[str]) -> tuple[list[Skipped], list[str]]:
        """Return what the rows whose `texts` are blank hold in other columns, and a note on it.

        That is an error unless `--text-column` was given and such rows are few.
        """
        blank = [at for at, text in enumerate(texts) if not text.strip()]
        columns, elsewhere = self.table.columns, {}
        for name in [*self.unused, *(name for name in columns if not name.strip())]:
            is_text = str.strip if has_name(name, " ".join([*TEXT, OPENINGS, ENDINGS])) else cells.is_prose
            if rows := [at for at in blank if any(map(is_text, cells.strings_in(columns[name][at])))]:
                elsewhere[name] = rows
        chosen, mostly = list(map("+".join, self.text)), 2 * len(blank) > len(texts)
        share = f"{len(blank):,} of {counted(len(texts), 'row')}"
        problem = f"{self.where}: {','.join(chosen)!r} is blank in {share}"
        if not elsewhere:
            # In a file this is a sign of damage. A DataFrame with no other column is plain to its owner.
            if mostly and not self.options.text_column and (self.table.index is None or self.unused):
                raise InputError(f"{problem}. If it holds the text all the same, name it with --text-column.")
            return [], []
        stranded = sorted({at for rows in elsewhere.values() for at in rows})
        if mostly or not self.options.text_column:
            raise InputError(
                f"{problem}, and row {stranded[0] + 1} has text elsewhere: see {listed(elsewhere)}. "
                f"To take whichever each row has, pass --text-column {_suggestion([*chosen, *elsewhere])}."
                + ("" if mostly else f" To leave them blank, pass --text-column {chosen[0]}.")
            )
        held = (cells.strings_in([columns[name][at] for name in elsewhere]) for at in stranded)
        note = f"Did not read {listed(elsewhere)} in {counted(len(stranded), 'row')} whose text is blank."
        return [Skipped.of(f"{listed(elsewhere)} in rows with no text", held)], [note]

    def notes(self) -> list[str]:
        """Return notes that say which columns were chosen, wherever there were others to choose."""
        text, others = ",".join(map("+".join, self.text)), ", ".join(map(repr, self.unused[:12]))
        options, notes = self.options, []
        if not (options.text_column or has_name(text, TEXT[0])):
            notes.append(f"No column is named text, so it was taken from {text!r}.")
        if not others or (options.text_column and options.label_column):
            return notes
        if self.label is None and options.label_column is None and options.labels_needed and not self.judges:
            advice = f"To audit labels, choose one of {others} with --label-column."
            return [*notes, f"No column is named like a label. {advice}"]
        label = "" if self.label is None else f" The labels are from {self.label!r}."
        return [*notes, f"Took the text from {text!r}, and not from {others}.{label}"]

    def _take(self, names: Sequence[str], option: str = "") -> str | None:
        """Mark columns as used, and return the first. With `option`, the user must choose among several."""
        if len(names) > 1 and option:
            raise InputError(f"{self.where}: choose one of the columns {listed(names)} with {option}.")
        self.unused = [name for name in self.unused if name not in names]
        return names[0] if names else None

    def _asked(self, wanted: str | None, option: str) -> str | None:
        return self._take(next(iter(self._choices(wanted, option)), ()))

    def _choices(self, wanted: str | None, option: str) -> list[tuple[str, ...]]:
        """The choices in an option's value, such as `a,b+c`, whose columns are all in the table."""
        columns = self.table.columns
        if wanted is None or (wanted == NONE and wanted not in columns):
            return []
        if wanted in columns:
            return [(wanted,)]
        choices = (each.split("+") if option == "--text-column" else [each] for each in wanted.split(","))
        found = ([column_named(columns, name) for name in choice] for choice in choices)
        if whole := [tuple(filter(None, names)) for names in found if all(names)]:
            return whole
        raise InputError(
            f"{self.where} has no column {wanted!r} for {option}. Its columns are {listed(columns)}. "
            f"If your files differ, list a name for each, as in {option} a,b."
        )

    def _text_candidates(self) -> list[str]:
        """The columns with a usual name for the text, or else the only column of prose."""
        table, free = self.table, self.unused
        samples = {name: cells.sample_of(table.columns[name]) for name in free}

        def mostly(test: Callable[[str], bool], name: str) -> bool:
            return 2 * sum(map(test, samples[name][:20])) > len(samples[name][:20])

        # A column named joke may well say whether the row is one, and one named tweet may hold its id.
        possible = [name for name in free if not (samples[name] and all(map(cells.is_code, samples[name])))]
        wordy = [name for name in possible if samples[name] and not cells.holds_classes(samples[name])]
        found, openings = without_repeats(table, _usual(wordy or possible, TEXT)), _usual(wordy, [OPENINGS])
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
                f"{self.where}: which column holds the text? "
                f"Choose one of {listed(table.columns)} with --text-column."
                + " If the first row is data and not a header, pass --no-header."
                * table.header_assumed
            )
        return found

    def _joined(self, names: Sequence[str]) -> list[str]:
        first, *rest = map(self._texts_in, names)
        return ["\n".join(filter(None, row)) for row in zip(first, *rest, strict=True)] if rest else first

    def _texts_in(self, name: str) -> list[str]:
        column = self.table.columns[name]
        if not all(type(cell) is str for cell in column):
            for number, cell in enumerate(column, 1):
                if isinstance(cell, list | dict | bytes):
                    raise InputError(
                        f"{self.where}, row {number}: column {name!r} holds {type(cell).__name__}, not text. "
                        "For a field inside an object, write --text-column outer.inner."
                    )
            column = list(map(as_text, column))
        return [cell.replace("\r\n", "\n").replace("\r", "\n") if "\r" in cell else cell for cell in column]


def _usual(columns: Sequence[str], tiers: Sequence[str]) -> list[str]:
    """The columns that have a name from the first tier that any has a name from."""
    return next(filter(None, ([name for name in columns if has_name(name, tier)] for tier in tiers)), [])


def _suggestion(names: Sequence[str]) -> str:
    """A value for --text-column that reads all of these columns, with a set-up joined to its punchline."""
    opening = next((name for name in names if has_name(name, OPENINGS)), None)
    ending = next((name for name in names if has_name(name, ENDINGS)), None)
    pair = [opening, ending] if opening and ending else []
    return ",".join([*(name for name in names if name not in pair), *filter(None, ["+".join(pair)])])
