"""Texts as set-ups and punchlines, from two columns or by splitting one."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import regex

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
from humourkit.corpora.loader import Corpora, identity_of, is_public
from humourkit.corpora.table import table_of_frame
from humourkit.corpora.user_data import parts_of_table
from humourkit.errors import InputError
from humourkit.languages import find_language
from humourkit.measures.rows import RowSample
from humourkit.measures.texts import as_read
from humourkit.models.tokens import Tokenised, UnscorableError

_CLOSE, _OPEN = r"""["'”’」』）)\]]""", r"""["'“‘「『]"""
_NOT_AN_END = r"(?<!\b(?:Mrs?|Ms|Dr|Prof|St|Jr|Sr|vs|[A-HJ-Z]|[a-z]\.[a-z])\.)"
# What follows speech and only says who spoke: `"Why?" he asked.` or `“好。”他说。`
_NOT_A_TAG = (
    rf"(?!(?<={_CLOSE}\s*)(?:[a-z]|\p{{Han}}{{0,12}}[说說问問][。.]?\s*$)"
    r"|\p{Han}{0,12}(?:[说說问問答]道|回答[说說])[。.]?\s*$)"
)
_TURN = rf"\n|：|:(?=\s|{_OPEN}|\p{{Han}})|[,，](?=\s*[\"“「『])|[”」』](?=\s*[“「『])"
_SENTENCE = rf"(?:[。！？…]++{_CLOSE}*+|[.!?]++{_NOT_AN_END}{_CLOSE}*+(?=\s|\p{{Han}}|[“「]))\s*+{_NOT_A_TAG}"
_CLAUSE = r"[，；]|[,;](?=\s|\p{Han})|—+|\s-+\s|\.{3,}"
# A quotation mark that opens the punchline stays with the set-up.
SPLITS = {
    name: regex.compile(rf"(?:{'|'.join(marks)})\s*{_OPEN}?")
    for name, marks in {
        "sentence": (_TURN, _SENTENCE),
        "turn": (_TURN,),
        "clause": (_TURN, _SENTENCE, _CLAUSE),
    }.items()
}
_WORD = regex.compile(r"[\p{L}\p{N}]")
_LAST_WORD = regex.compile(r"(?r)[\p{L}\p{N}]")
_UNSPACED = regex.compile(r"[\s\p{Han}\u3000-\u303f\uff00-\uffef]")


def check_split(split: str) -> None:
    if split not in SPLITS:
        raise InputError(f"--split must be one of {', '.join(SPLITS)}, not {split!r}.")


def punchline_start(text: str, split: str = "sentence") -> int | None:
    """Where the last sentence, turn or clause begins. None unless there are words on both sides."""
    check_split(split)
    first, last = _WORD.search(text), _LAST_WORD.search(text)
    if first is None or last is None:
        return None
    ends = (mark.end() for mark in SPLITS[split].finditer(text))
    return max((end for end in ends if first.start() < end <= last.start()), default=None)


def joined(before: str, after: str) -> str:
    """With a space between them, unless there is one already or they are Chinese."""
    touching = before.rstrip("”’…")[-1:] + after.lstrip("“‘")[:1]
    return before + ("" if not before or not after or _UNSPACED.search(touching) else " ") + after


def punchline_piece(text: Tokenised, start: int) -> tuple[int, str]:
    """The punchline's first piece, and any punctuation that this piece takes from the set-up.

    The text is tokenised whole, as the model would meet it: cut in two, it could give tokens that the model
    never sees together. A piece that holds words of both sides has a cost that belongs to neither.
    """
    piece = text.piece_at(start)
    begins, ends = text.character_edges[piece : piece + 2]
    borrowed = text.text[begins:start].strip()
    if _WORD.search(borrowed) or piece == 0:
        raise UnscorableError(f"one token, {text.text[begins:ends]!r}, spans the set-up and the punchline")
    return piece, borrowed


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
    sheet: RowSample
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
    sheet = RowSample.of(_selection(corpora, pairs, bool(setup_column), options, storage), limit, seed)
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
    language = "en" if language is None else find_language(language).code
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
