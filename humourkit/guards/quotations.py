"""Finding where prompts quote normalised texts: whole, buried in a passage, or in part."""

import logging
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Literal

import numpy as np
import regex

from humourkit.arrays import batches, lengths_of
from humourkit.errors import InputError
from humourkit.guards.readings import Passage, Reading, Section, cells_in, examples_in, sections_of
from humourkit.text import (
    SLACK,
    Found,
    Templates,
    excerpts_in,
    is_cjk,
    letters_of,
    normalise_all,
    quoted_in,
    similar_between,
)


@dataclass(frozen=True)
class Rules:
    """How a row's length, in normalised characters, decides what leaks. docs/leakage.md has the rates."""

    buried: int
    """A shorter row matches only a whole line or example, and only very closely."""
    edited: int
    """A shorter row inside a passage must match very closely too."""
    ordinary: int
    """A shorter row must pass the threshold by `margin`, and by more than stock phrases."""
    margin: float
    excerpt: int
    """This much of a row gives it away."""
    phrase: int
    """A shorter row must be a whole example, exactly. A longer one may be a clause, word for word."""
    verbatim: int
    """From this length, a row is found word for word anywhere."""


CJK_RULES = Rules(buried=10, edited=10, ordinary=25, margin=0.02, excerpt=30, phrase=4, verbatim=7)
OTHER_RULES = Rules(buried=30, edited=40, ordinary=100, margin=0.05, excerpt=90, phrase=12, verbatim=20)
_EXCERPT_MARGIN, _VERY_CLOSE_MARGIN = 0.05, 0.15
_MOST_PIECES = 4
# A short row that lies inside this many others is a saying or a set-up.
_COMMON = 4
# Chinese has no spaces between words, so there a space is a mark too.
_PUNCTUATION = regex.compile(r"(?!(?<=\w)['’-]\w)[\p{P}\p{S}\n\t]+|(?<=\p{Han})\p{Zs}|\p{Zs}(?=\p{Han})")
# Rows on one template all match each other, so these bound the pairs that are held and judged.
_EXAMPLES_AT_ONCE, _LETTERS_AT_ONCE, _CLOSEST = 1 << 10, 1 << 18, 16
# The letters searched, times the letters sought. Time grows with this.
MOST_WORK, _LONG_WORK = 2e13, 2e12

# Each normalised example, and where each prompt has it.
_Examples = dict[str, dict[int, Passage]]


@dataclass(frozen=True)
class Quotation:
    """One place where the prompt at index `prompt` quotes a normalised `text`."""

    text: str
    prompt: int
    line: int
    passage: str
    similarity: float
    kind: Literal["whole", "buried", "excerpt"]


class QuotationSearch:
    """Normalised `rows` and `more` texts, ready to be sought in prompts at a least similarity.

    `typed` are the rows before they were normalised. Stock set-ups are learnt from `rows` alone.
    """

    def __init__(
        self, rows: Iterable[str], more: Iterable[str], typed: Iterable[str], threshold: float
    ) -> None:
        distinct = dict.fromkeys(rows)
        self._templates = Templates(list(distinct))
        texts = [text for text in distinct | dict.fromkeys(more) if text]
        self._texts, self._threshold = texts, threshold
        self._lengths, self._cjk = lengths_of(texts), is_cjk(texts)
        short = self._lengths < np.where(self._cjk, CJK_RULES.buried, OTHER_RULES.buried)
        self._short = {texts[text]: text for text in np.flatnonzero(short).tolist()}
        self._ordered = sorted(self._short)
        self._common: dict[int, bool] = {}
        self._punctuated = self._punctuated_phrases(typed)

    def _punctuated_phrases(self, typed: Iterable[str]) -> dict[str, int]:
        """Phrases of several clauses, as typed. With their own marks in them, they are no chance wording."""
        brief = [text.strip() for text in typed if len(text) < 2 * OTHER_RULES.verbatim]
        marked = [text for text in brief if sum(map(bool, map(str.strip, _PUNCTUATION.split(text)))) > 1]
        places = zip(marked, map(self._short.get, normalise_all(marked)), strict=True)
        return {
            text: at
            for text, at in places
            if at is not None and self._rules(at).phrase <= self._lengths[at] < self._rules(at).verbatim
        }

    def quotations(self, prompts: Sequence[Sequence[Reading]]) -> Iterator[Quotation]:
        """Yield every quotation in the readings of some prompts, a batch at a time."""
        sections = self._sections(prompts)
        examples: _Examples = defaultdict(dict)
        for prompt, readings in enumerate(prompts):
            passages = list(dict.fromkeys(unit for reading in readings for unit in examples_in(reading)))
            for unit, passage in zip(normalise_all([text for _, text in passages]), passages, strict=True):
                examples[unit].setdefault(prompt, passage)
        for text in filter(examples.__contains__, self._texts):
            for prompt, passage in examples[text].items():
                yield Quotation(text, prompt, *passage, 1.0, "whole")
        units = list(examples)
        for at in range(0, len(units), _EXAMPLES_AT_ONCE):
            yield from self._whole(units[at : at + _EXAMPLES_AT_ONCE], examples)
        yield from self._in_pieces(examples)
        for prompt, readings in enumerate(prompts):
            for reading in readings:
                yield from self._between_breaks(prompt, reading)
                yield from self._as_typed(prompt, reading)
        for batch in batches(lengths_of([section.letters for section in sections]), _LETTERS_AT_ONCE):
            yield from self._buried(sections[batch])

    def _sections(self, prompts: Sequence[Sequence[Reading]]) -> list[Section]:
        """All that is to be searched, or a refusal as soon as it is too much."""
        sections, work, sought = [], 0, int(self._lengths.sum())
        for prompt, readings in enumerate(prompts):
            for section in sections_of(prompt, readings):
                sections.append(section)
                if (work := work + len(section.letters) * sought) > MOST_WORK:
                    raise InputError(
                        f"The prompts are over the limit of {MOST_WORK // sought:,.0f} letters to search, "
                        f"for corpora of {sought:,} letters. Check fewer at a time, name only the evaluated "
                        "parts, or compare a file of examples with `humourkit audit overlap`."
                    )
        if work > _LONG_WORK:
            logging.getLogger("humourkit").info(
                "The prompts and corpora are large, so this may take minutes."
            )
        return sections

    def _whole(self, units: Sequence[str], examples: _Examples) -> Iterator[Quotation]:
        """Rows that are close to an example, and not the same."""
        matched = similar_between(self._texts, units, self._threshold, below=1)
        order = np.lexsort((-matched.score, matched.left))
        texts = matched.left[order]
        closest = order[np.arange(len(order)) - np.searchsorted(texts, texts) < _CLOSEST]
        self._learn(matched.left[closest].tolist())
        for text, unit, score in zip(*(side[closest].tolist() for side in matched), strict=True):
            if self._counts(text, score, units[unit], whole=True):
                for prompt, passage in examples[units[unit]].items():
                    yield Quotation(self._texts[text], prompt, *passage, score, "whole")

    def _in_pieces(self, examples: _Examples) -> Iterator[Quotation]:
        """Rows that are a few of one prompt's examples put together, however far apart those lie."""
        sizes: dict[str, set[int]] = defaultdict(set)
        for unit in examples:
            sizes[_opening(unit)].add(len(unit))

        starts = {opening[:2] for opening in sizes}

        def completed(rest: str, prompts: set[int] | None, least: int, pieces: int) -> Iterator[int]:
            for size in sizes.get(_opening(rest), ()) if pieces else ():
                if least <= size <= len(rest) and (places := examples.get(rest[:size])):
                    having = set(places) if prompts is None else prompts.intersection(places)
                    yield from completed(rest[size:], having, least, pieces - 1) if rest[size:] else having

        for text, row in enumerate(self._texts):
            if row[:2] in starts and _opening(row) in sizes and row not in examples:
                for prompt in set(completed(row, None, self._rules(text).phrase // 2, _MOST_PIECES)):
                    heads = (examples.get(row[:size], {}).get(prompt) for size in range(len(row), 0, -1))
                    yield Quotation(self._texts[text], prompt, *next(filter(None, heads)), 1.0, "buried")

    def _between_breaks(self, prompt: int, reading: Reading) -> Iterator[Quotation]:
        """Short rows, word for word, that fill some neighbouring cells or clauses."""
        for cut in (cells_in, _PUNCTUATION.split):
            pieces = [(line, piece) for line, text in reading for piece in cut(text) if piece]
            letters = letters_of([piece for _, piece in pieces])
            filled = [(*piece, kept) for piece, kept in zip(pieces, letters, strict=True) if kept]
            for first, last, text in self._short_rows_in([kept for _, _, kept in filled]):
                row = self._texts[text]
                passage = filled[first][0], " ".join(piece for _, piece, _ in filled[first : last + 1])
                if cut is cells_in:
                    yield Quotation(row, prompt, *passage, 1.0, "whole")
                elif len(row) >= self._rules(text).phrase and not self._is_common(text):
                    yield Quotation(row, prompt, *passage, 1.0, "buried")

    def _as_typed(self, prompt: int, reading: Reading) -> Iterator[Quotation]:
        """Punctuated phrases that are there exactly, whatever stands round them."""
        whole = "\0".join(text for _, text in reading)
        for typed, text in self._punctuated.items():
            if typed in whole and not self._is_common(text):
                passage = next(passage for passage in reading if typed in passage[1])
                yield Quotation(self._texts[text], prompt, *passage, 1.0, "buried")

    def _short_rows_in(self, pieces: Sequence[str]) -> Iterator[tuple[int, int, int]]:
        """The first and last of each run of pieces that spells a short row, and that row."""
        for first, run in enumerate(pieces):
            for last in range(first, len(pieces)):
                run += pieces[last] if last > first else ""
                at = bisect_left(self._ordered, run)
                if at == len(self._ordered) or not self._ordered[at].startswith(run):
                    break
                if run in self._short:
                    yield first, last, self._short[run]

    def _buried(self, batch: Sequence[Section]) -> Iterator[Quotation]:
        for script, rules in ((self._cjk, CJK_RULES), (~self._cjk, OTHER_RULES)):
            sections = [section for section in batch if rules is CJK_RULES or not section.ideographs_only]
            letters = [section.letters for section in sections]
            long = self._lengths >= rules.buried
            rows = np.flatnonzero(script & long).tolist()
            brief = np.flatnonzero(script & ~long & (self._lengths >= rules.verbatim)).tolist()
            chosen, close = [self._texts[row] for row in rows], min(1.0, self._threshold + _EXCERPT_MARGIN)
            searches: list[tuple[list[int], list[Found], Literal["buried", "excerpt"]]] = [
                (rows, quoted_in(chosen, letters, self._threshold), "buried"),
                (brief, quoted_in([self._texts[row] for row in brief], letters, 1.0), "buried"),
                (rows, excerpts_in(chosen, letters, rules.excerpt, close), "excerpt"),
            ]
            self._learn(rows[found.text] for found in searches[0][1] if found.score < 1)
            for sought, matches, kind in searches:
                for found in matches:
                    text, section = sought[found.text], sections[found.document]
                    window = section.letters[found.start : found.stop]
                    if not section.holds(found) or (sought is brief and self._is_common(text)):
                        continue
                    if kind == "excerpt" or self._counts(text, found.score, window, whole=False):
                        passage = section.passage(self._texts[text], found)
                        yield Quotation(self._texts[text], section.prompt, *passage, found.score, kind)

    def _learn(self, texts: Iterable[int]) -> None:
        """Learn at once the templates that `_counts` may ask about."""
        doubtful = (t for t in texts if self._rules(t).buried <= self._lengths[t] < self._rules(t).ordinary)
        self._templates.learn(self._texts[text] for text in doubtful)

    def _rules(self, text: int) -> Rules:
        return CJK_RULES if self._cjk[text] else OTHER_RULES

    def _counts(self, text: int, score: float, passage: str, whole: bool) -> bool:
        rules, length = self._rules(text), self._lengths[text]
        if length >= rules.ordinary or score == 1:
            return True
        if length < rules.phrase:  # One word that is nearly another is another word.
            return False
        tiny = length < (rules.buried if whole else rules.edited)
        if score + SLACK < self._threshold + (_VERY_CLOSE_MARGIN if tiny else rules.margin):
            return False
        row = self._texts[text]
        return length < rules.buried or not self._templates.explain(row, passage, score + SLACK)

    def _is_common(self, text: int) -> bool:
        if text not in self._common:
            holders = (row for row in self._texts if self._texts[text] in row)
            self._common[text] = len(list(islice(holders, _COMMON + 1))) > _COMMON
        return self._common[text]


def _opening(letters: str) -> str:
    """As much as every piece of a row has."""
    start = letters[: OTHER_RULES.phrase // 2]
    return start if start[:2].isascii() else start[: CJK_RULES.phrase // 2]
