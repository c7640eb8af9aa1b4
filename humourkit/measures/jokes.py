"""Texts as set-ups and punchlines, from two columns or by splitting one."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from humourkit.corpora import (
    Corpus,
    FileOptions,
    LabelKind,
    Missing,
    Row,
    Selection,
    Storage,
    Table,
    as_selection,
    load_parts,
)
from humourkit.corpora.loading import Corpora, identity_of, is_public
from humourkit.corpora.own import parts_of_table
from humourkit.corpora.table import table_of_frame
from humourkit.errors import InputError
from humourkit.measures.punchlines import check_split, joined, punchline_start
from humourkit.measures.rows import Sheet
from humourkit.measures.texts import as_read, language_of

_USUAL_PAIRS = (
    ("setup", "punchline"),
    ("setup", "punch"),
    ("setup", "delivery"),
    ("铺垫", "包袱"),
    ("铺垫", "笑点"),
)
Pairs = Sequence[tuple[str, str]]
_EXAMPLES = Path(__file__).parent / "data"


@dataclass(frozen=True)
class Joke:
    row: Row
    text: str
    start: int | None
    """The punchline's first character. None when the text has no set-up or no punchline."""

    @property
    def setup(self) -> str:
        return self.text[: self.start].rstrip()

    @property
    def punchline(self) -> str | None:
        return None if self.start is None else self.text[self.start :]


@dataclass(frozen=True)
class Jokes:
    sheet: Sheet
    items: tuple[Joke, ...]
    split: str

    @property
    def files(self) -> tuple[Path, ...]:
        return self.sheet.selection.files

    @property
    def no_punchline(self) -> str:
        more = "" if self.split == "clause" else " (--split clause also cuts at commas)"
        return f"the text does not divide into a set-up and a punchline{more}"

    @property
    def boundaries(self) -> list[tuple[str, int | None]]:
        return [(joke.text, joke.start) for joke in self.items]


def load_jokes(
    corpora: Corpora,
    *,
    setup_column: str | None = None,
    punchline_column: str | None = None,
    split: str = "sentence",
    limit: int | None = None,
    seed: int = 0,
    options: FileOptions | None = None,
    storage: Storage | None = None,
) -> Jokes:
    """Columns named like `setup` and `punchline` are used if there are any. Other texts are split."""
    check_split(split)
    options = replace(options or FileOptions(), labels_needed=False)
    if (setup_column is None) != (punchline_column is None):
        raise InputError("Give both --setup-column and --punchline-column, or neither.")
    pairs: Pairs = _USUAL_PAIRS
    if setup_column and punchline_column:
        pairs = [(setup_column, punchline_column)]
    elif options.text_column:
        pairs = re.findall(r"(?:^|,)([^+,]+)\+([^+,]+)(?=,|$)", options.text_column)
    sheet = Sheet.of(_selection(corpora, pairs, bool(setup_column), options, storage), limit, seed)
    setups = sheet.cells([setup for setup, _ in pairs], setup_column, "--setup-column")
    endings = sheet.cells([ending for _, ending in pairs], punchline_column, "--punchline-column")
    items = (
        _split(row, split)
        if setup is None or ending is None or not (setup + ending).strip()
        else _of_cells(row, setup, ending)
        for row, setup, ending in zip(sheet.rows(), setups, endings, strict=True)
    )
    return Jokes(sheet, tuple(items), split)


def one_joke(text: str, punchline: str | None = None, *, split: str = "sentence") -> Jokes:
    """A text to split or, with `punchline`, a set-up."""
    columns = {"text": [text]} if punchline is None else {"setup": [text], "punchline": [punchline]}
    parts = parts_of_table(Table(columns), "text", FileOptions("+".join(columns)))
    return load_jokes(parts, split=split)


def example_jokes(language: str | None = None) -> Jokes:
    """Model-written jokes with foils, and model-written prose as controls."""
    language, _ = language_of([], language)
    (part,) = load_jokes(_EXAMPLES / f"examples-{language}.csv").sheet.selection.parts
    note = "These examples are model-written, to show the method. They are no evidence about people's jokes."
    return load_jokes(replace(part, name=f"examples-{language}", notes=(note,)))


def as_jokes(jokes: Jokes | Corpora) -> Jokes:
    return jokes if isinstance(jokes, Jokes) else load_jokes(jokes)


def _split(row: Row, split: str) -> Joke:
    text = as_read(row.text)
    return Joke(row, text, punchline_start(text, split))


def _of_cells(row: Row, setup: str, punchline: str) -> Joke:
    """Stray spaces at a cell's edge change nothing, and a line break between the two is kept."""
    gap = setup[len(setup.rstrip()) :] + punchline[: len(punchline) - len(punchline.lstrip())]
    setup, punchline = as_read(setup), as_read(punchline)
    text = joined(setup + "\n" * ("\n" in gap), punchline).strip()
    return Joke(replace(row, text=text), text, len(text) - len(punchline) if setup and punchline else None)


def _selection(
    corpora: Corpora,
    pairs: Pairs,
    required: bool,
    options: FileOptions,
    storage: Storage | None,
) -> Selection:
    """A table of set-ups and punchlines has no text column, so the two together serve as one."""
    if isinstance(corpora, Selection):
        return corpora
    alone = (
        isinstance(corpora, Corpus | str | Path) or hasattr(corpora, "iloc") or hasattr(corpora, "features")
    )
    given: list[Any] = [corpora] if alone else list(corpora)  # type: ignore[arg-type]
    public = [isinstance(item, str) and is_public(item) for item in given]

    def read(item: Any, options: FileOptions) -> Selection:
        if isinstance(item, str | Path):
            return load_parts(item, options=options, storage=storage)
        return Selection(tuple(parts_of_table(table_of_frame(item), "data", options)))

    def read_own(item: Any) -> Selection:
        if options.text_column and not required:
            return read(item, options)
        try:
            return read(item, replace(options, text_column=",".join(map("+".join, pairs))))
        except InputError as error:
            if required:
                raise InputError(f"Cannot join --setup-column and --punchline-column. {error}") from None
            return read(item, options)

    parts: dict[object, Corpus[LabelKind]] = {}
    missing: list[Missing] = []
    for item, is_known in zip(given, public, strict=True):
        if isinstance(item, Corpus):
            parts[item] = item
            continue
        loaded = read(item, options if all(public) else FileOptions()) if is_known else read_own(item)
        # A name given twice is read once. Two DataFrames share a name, and neither may replace the other.
        parts |= {identity_of(part) if isinstance(item, str | Path) else part: part for part in loaded.parts}
        missing += loaded.missing
    return as_selection(Selection(tuple(parts.values()), tuple(missing)))
