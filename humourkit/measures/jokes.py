"""Texts as set-ups and punchlines, from two columns or by splitting one."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import regex

from humourkit.corpora import (
    Corpora,
    Corpus,
    FileOptions,
    LabelKind,
    Row,
    Selection,
    Storage,
    Table,
    as_selection,
    parts_of_table,
)
from humourkit.corpora.loader import load_own
from humourkit.errors import InputError
from humourkit.languages import find_language
from humourkit.measures.rows import RowSample, as_read
from humourkit.models.tokens import Tokenised, UnscorableError
from humourkit.results import result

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
_SPLITS = {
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
_USUAL_PAIRS = "setup+punchline,setup+punch,setup+delivery,铺垫+包袱,铺垫+笑点"


def _boundary(split: str) -> regex.Pattern[str]:
    if split not in _SPLITS:
        raise InputError(f"--split must be one of {', '.join(_SPLITS)}, not {split!r}.")
    return _SPLITS[split]


def punchline_start(text: str, split: str = "sentence") -> int | None:
    """Where the last `sentence`, `turn` or `clause` of `text` begins. None unless both sides have words.

    >>> punchline_start("I sorted my spices. Thyme well spent.")
    20
    """
    marks = _boundary(split).finditer(text)
    first, last = _WORD.search(text), _LAST_WORD.search(text)
    if first is None or last is None:
        return None
    return max((mark.end() for mark in marks if first.start() < mark.end() <= last.start()), default=None)


def joined(before: str, after: str) -> str:
    """Two texts with a space between them, unless there is one already or they are Chinese."""
    touching = before.rstrip("”’…")[-1:] + after.lstrip("“‘")[:1]
    return before + ("" if not before or not after or _UNSPACED.search(touching) else " ") + after


def punchline_piece(text: Tokenised, start: int) -> tuple[int, str]:
    """The piece that holds the punchline's first character, `start`, and any of the set-up's punctuation.

    The text is tokenised whole, as the model would meet it: cut in two, it could give tokens that the model
    never sees together. A piece that holds words of both sides has a cost that belongs to neither.
    """
    piece = text.piece_at(start)
    borrowed = text.text[text.character_edges[piece] : start].strip()
    if _WORD.search(borrowed) or piece == 0:
        raise UnscorableError(f"one token, {text.piece_text(piece)!r}, spans the set-up and the punchline")
    return piece, borrowed


@dataclass(frozen=True)
class Joke:
    """A row, its text as the model reads it, and where its punchline starts: None if it does not divide."""

    row: Row
    text: str
    start: int | None

    @property
    def punchline(self) -> str | None:
        """The text from `start` on, if it divides."""
        return None if self.start is None else self.text[self.start :]


@result
class Jokes:
    """A `Joke` for each row of a sample, and the rule that split those with no punchline column."""

    sample: RowSample = field(repr=False)
    items: tuple[Joke, ...]
    split: str

    @property
    def files(self) -> tuple[Path, ...]:
        """The files that were read, which no output may overwrite."""
        return self.sample.selection.files

    @property
    def texts(self) -> list[str]:
        """Each joke's whole text."""
        return [joke.text for joke in self.items]

    @property
    def boundaries(self) -> list[tuple[str, int | None]]:
        """Each text and where its punchline starts, for a signature."""
        return [(joke.text, joke.start) for joke in self.items]

    @property
    def no_punchline(self) -> str:
        """What to say of a row that does not divide."""
        more = "" if self.split == "clause" else " (--split clause also cuts at commas)"
        return f"the text does not divide into a set-up and a punchline{more}"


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
    """Read texts as set-ups and punchlines, for `measure_surprisal` and `measure_frames`.

    Args:
        corpora: A name, a path, a corpus or a DataFrame, or several.
        setup_column, punchline_column: The defaults are columns named like `setup` and `punchline`.
        split: Without such columns, the punchline is the last `sentence`, `turn` or `clause`.
        limit, seed: Take only this many rows, drawn by this seed.
        options, storage: How to read your own files, and where the public corpora are kept.

    >>> load_jokes("demo", limit=5)
    Jokes(items=<5 items>, split='sentence')
    """
    _boundary(split)
    options = replace(options or FileOptions(), labels_needed=False)
    if (setup_column is None) != (punchline_column is None):
        raise InputError("Give both --setup-column and --punchline-column, or neither.")
    pairs = re.findall(r"(?:^|,)([^+,]+)\+([^+,]+)(?=,|$)", options.text_column or _USUAL_PAIRS)
    if setup_column and punchline_column:
        pairs = [(setup_column, punchline_column)]
    sample = RowSample(_selection(corpora, pairs, bool(setup_column), options, storage), limit, seed)
    setups = sample.cells([setup for setup, _ in pairs], setup_column, "--setup-column")
    endings = sample.cells([ending for _, ending in pairs], punchline_column, "--punchline-column")
    items = (_joke(*cells, split) for cells in zip(sample.rows, setups, endings, strict=True))
    return Jokes(sample, tuple(items), split)


def one_joke(text: str, punchline: str | None = None, *, split: str = "sentence") -> Jokes:
    """A single joke: `text` to `split` as `load_jokes` does or, with `punchline`, its set-up.

    >>> one_joke("老师问：“作业呢？”小明说：“在路上。”").items[0].punchline
    '在路上。”'
    """
    columns = {"text": [text]} if punchline is None else {"setup": [text], "punchline": [punchline]}
    parts = parts_of_table(Table(columns), "text", FileOptions("+".join(columns)))
    return load_jokes(parts, split=split)


def example_jokes(language: str | None = None) -> Jokes:
    """Model-written jokes with foils, and prose as controls, for a language's code. The default is `en`."""
    name = f"examples-{find_language('en' if language is None else language).code}"
    (part,) = load_jokes(Path(__file__).parent / "data" / f"{name}.csv").sample.parts
    note = "These examples are model-written, to show the method. They are no evidence about people's jokes."
    return load_jokes(replace(part, name=name, notes=(note,)))


def _joke(row: Row, setup: str | None, punchline: str | None, split: str) -> Joke:
    if setup is None or punchline is None or not (setup + punchline).strip():
        text = as_read(row.text)
        return Joke(row, text, punchline_start(text, split))
    # Stray spaces at a cell's edge change nothing, and a line break between the two is kept.
    gap = setup[len(setup.rstrip()) :] + punchline[: len(punchline) - len(punchline.lstrip())]
    setup, punchline = as_read(setup), as_read(punchline)
    text = joined(setup + "\n" * ("\n" in gap), punchline).strip()
    return Joke(replace(row, text=text), text, len(text) - len(punchline) if setup and punchline else None)


def _selection(
    corpora: Corpora,
    pairs: Sequence[tuple[str, str]],
    required: bool,
    options: FileOptions,
    storage: Storage | None,
) -> Selection:
    """A table of set-ups and punchlines has no text column, so the two together serve as one."""

    def read(source: Any, options: FileOptions, storage: Storage) -> list[Corpus[LabelKind]]:
        if required or not options.text_column:
            try:
                return load_own(source, replace(options, text_column=",".join(map("+".join, pairs))), storage)
            except InputError as error:
                if required:
                    raise InputError(f"Cannot join --setup-column and --punchline-column. {error}") from None
        return load_own(source, options, storage)

    return as_selection(corpora, options=options, storage=storage, read=read)
