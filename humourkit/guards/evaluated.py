"""What the gate checks against: which corpora, and every text in their files."""

import logging
import os
from collections import Counter, defaultdict
from collections.abc import Container, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from humourkit.corpora import (
    Corpus,
    FileOptions,
    LabelKind,
    Row,
    Selection,
    Storage,
    as_selection,
    load_parts,
)
from humourkit.corpora.files import as_number, format_of, read_bytes
from humourkit.corpora.files.cells import could_be_name, is_code, is_prose, strings_in
from humourkit.corpora.files.names import ID, LABEL, TEXT, has_name
from humourkit.corpora.files.reader import WORKBOOKS
from humourkit.corpora.loader import Corpora, is_public
from humourkit.corpora.public.manifest import part_specs
from humourkit.errors import CorpusUnavailableError, InputError
from humourkit.guards.encodings import encodings_of, unescaped
from humourkit.guards.paths import Files, is_pattern
from humourkit.settings import Settings
from humourkit.text import normalise_all

DEFAULT_CORPORA = ("ccl2019", "chinesepun")
# A word or two in this many rows is a label.
_LABEL_USES = 3


def evaluated_corpora(
    settings: Settings, storage: Storage | None = None, options: FileOptions | None = None
) -> Selection | None:
    """Load every part of the corpora that `settings` say are evaluated. Return None if they name none.

    `storage` says where public corpora are kept. `options` apply to files, unless the settings say otherwise.
    """
    if settings.evaluated is None:
        return None
    parts: dict[str, Corpus[LabelKind]] = {}
    for entry in settings.evaluated:
        given = options if options and not is_public(entry.name) else FileOptions()
        for part in load_whole([entry.name], replace(given, **entry.options), storage).parts:
            # Two entries may read two columns or sheets of one file.
            name, copy = part.name, 1
            while name in parts and parts[name].texts != part.texts:
                name = f"{part.name} ({(copy := copy + 1)})"
            parts[name] = replace(part, name=name)
    return Selection(tuple(parts.values()))


def load_whole(
    names: Iterable[str | Path], options: FileOptions, storage: Storage | None = None
) -> Selection:
    """Load every part that `names` cover, or raise. If `options` name a sheet, no other is evaluated."""
    files = [file for name in names for file in _files_of(name)]
    parts = load_parts(
        *files, options=replace(options, labels_needed=False), storage=storage, whole=True
    ).parts
    return Selection(tuple(_without_other_sheets(part) if options.sheet else part for part in parts))


def selected(against: Corpora | None) -> Selection:
    """Load the corpora that a caller names, or else the default ones. Only a training part may be missing."""
    if isinstance(against, str | Path):
        against = [against]
    if isinstance(against, list | tuple):
        against = [
            file for item in against for file in ([item] if isinstance(item, Corpus) else _files_of(item))
        ]
    selection = as_selection(DEFAULT_CORPORA) if against is None else as_selection(against, whole=True)
    training = {spec.name for spec in part_specs() if spec.split == "train"}
    if needed := [part for part in selection.missing if part.name not in training]:
        raise CorpusUnavailableError(
            "\n".join(
                f"{part.name} is evaluated, so the leak check needs it. {part.reason}" for part in needed
            )
        )
    return selection


def _files_of(name: str | Path) -> Sequence[str | Path]:
    if is_public(name) or str(name).startswith("hf:") or os.path.lexists(name) or not is_pattern(str(name)):
        return [name]
    files = Files([name], "file or corpus named")
    for skipped in files.unchecked:
        logging.getLogger("humourkit").info("Skipped %r: %s.", skipped.name, skipped.reason)
    return files.found


def _without_other_sheets(part: Corpus[LabelKind]) -> Corpus[LabelKind]:
    others = [skipped for skipped in part.skipped if skipped.place.startswith("sheet ")]
    notes = (f"Did not check {other.place}, because another sheet was named." for other in others)
    kept = tuple(replace(skipped, rows=()) if skipped in others else skipped for skipped in part.skipped)
    return replace(part, skipped=kept, notes=(*part.notes, *notes))


class Sought:
    """One part, with the further texts that would give a row of its files away, and counts of both."""

    def __init__(self, part: Corpus[LabelKind]) -> None:
        if not any(part.normalised):
            raise InputError(f"{part.name} has no text to check against.")
        blank = _blank_rows(part)
        known = {texts[0] for _, texts in blank}  # The reader lists some of these as skipped.
        others = [(row, texts) for row, texts in _skipped_rows(part) if texts[0] not in known]
        rows = [row for row, texts in blank + others for _ in texts]
        cells = [text for _, texts in blank + others for text in texts]
        more = [*enumerate(cells, len(part)), *_other_spellings(part, [*part.texts, *cells])]
        self.part, self.other_rows = part, len(others)
        self.more = [
            (part.row(at) if at < len(part) else rows[at - len(part)], text)
            for (at, _), text in zip(more, normalise_all([text for _, text in more]), strict=True)
        ]
        self.unsought = sum(text.isascii() and not text[:1].isalnum() for text in part.normalised) - len(
            blank
        )
        checked = [bool(skipped.rows) for skipped in part.skipped if skipped.place.startswith("sheet ")]
        self.sheets = sum(format_of(file) in WORKBOOKS for file in part.files) + sum(checked)
        self.sheets_skipped = checked.count(False)

    def rows_of(self, texts: Container[str]) -> dict[Row, list[str]]:
        """Return the rows that any of these normalised `texts` give away, each with the texts that do."""
        rows = [(self.part.row(at), text) for at, text in enumerate(self.part.normalised) if text in texts]
        found = defaultdict(list)
        for row, text in rows + [(row, text) for row, text in self.more if text in texts]:
            found[row].append(text)
        return found


def _blank_rows(part: Corpus[LabelKind]) -> list[tuple[Row, list[str]]]:
    """The rows whose text is blank while other cells hold some, each with those texts."""
    roles = {*part.text_columns, part.label_column, part.id_column}
    columns = [cells for name, cells in part.table.columns.items() if name not in roles]
    blank = [index for index, text in enumerate(part.normalised) if not text]
    held = zip(blank, _texts([[cells[index] for cells in columns] for index in blank], part), strict=True)
    return [(replace(part.row(index), text=texts[0]), texts) for index, texts in held if texts]


def _skipped_rows(part: Corpus[LabelKind]) -> Iterator[tuple[Row, list[str]]]:
    """The rows of its file that the reader left out, each with the texts that it holds."""
    for skipped in part.skipped:
        for number, texts in enumerate(_texts(skipped.rows, part), 1):
            place = f"{skipped.place}, row {number}" if len(skipped.rows) > 1 else skipped.place
            if texts:
                yield Row(part.name, number, place, texts[0], None), texts


def _texts(rows: Sequence[Sequence[Any]], part: Corpus[LabelKind]) -> Iterator[list[str]]:
    """Each row's prose, joined and cell by cell. With none, its longest word, unless that is a label."""
    names, labels = " ".join([*TEXT, *LABEL, *ID]), set(part.labels if rows else ())

    def may_be_text(cell: str) -> bool:
        is_name = could_be_name(cell) and (cell in part.table.columns or has_name(cell, names))
        return not (is_name or cell in labels or is_code(cell) or as_number(cell) is not None)

    filled = [[cell for cell in strings_in(list(row)) if cell.strip() and may_be_text(cell)] for row in rows]
    uses = Counter(cell for row in filled for cell in row)
    for row in filled:
        longest = max(row, key=len, default="")
        texts = [cell for cell in row if is_prose(cell)] or [longest] * (0 < uses[longest] < _LABEL_USES)
        yield ["\n".join(texts), *texts] if len(texts) > 1 else texts


def _other_spellings(part: Corpus[LabelKind], texts: Sequence[str]) -> Iterator[tuple[int, str]]:
    """What else a part's texts may say, unescaped or in another encoding, each with its place."""
    for at, text in enumerate(texts):
        if (plain := unescaped(text)) != text:
            yield at, plain
    for file in () if is_public(part.name) else part.files:
        if file.is_file():
            yield from _in_other_encodings(read_bytes(file), texts)


def _in_other_encodings(content: bytes, texts: Sequence[str]) -> Iterator[tuple[int, str]]:
    possible = encodings_of(content)
    if possible in ([], ["utf-8"]):
        return
    wide = [(at, text) for at, text in enumerate(texts) if not text.isascii()]
    # The reader took the encoding that gives the texts' own characters.
    characters = set("".join(text for _, text in wide[:100]))
    for taken in (name for name in possible if characters <= set(content.decode(name))):
        for other in {*possible, "utf-8"} - {taken}:
            for at, text in wide:
                with suppress(UnicodeError):
                    yield at, text.encode(taken).decode(other)
