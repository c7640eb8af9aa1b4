"""Texts as a learned labeller reads them: in which language, and cut into characters or words."""

import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import pairwise

import numpy as np
import regex
import wordfreq

from humourkit.arrays import Floats, Ints
from humourkit.models.local.states import LONGEST, CutText
from humourkit.text import simplified

CHINESE, ENGLISH, ANY = "zh", "en", "any"
LANGUAGE_NAMES = {CHINESE: "Chinese", ENGLISH: "English", ANY: "text"}
_HAN, _KANA_OR_HANGUL = regex.compile(r"\p{Han}"), regex.compile(r"[\p{Hiragana}\p{Katakana}\p{Hangul}]")
_WORD = regex.compile(r"(?V1)[\p{L}--\p{Han}]+")
_UNIT = regex.compile(r"(?V1)[\w--\p{Han}]+|\S")
# A long text is judged by its end, where the punchline is.
_MOST_CHARACTERS = {CHINESE: LONGEST - 2, ENGLISH: 1000, ANY: 1000}
# Languages in the same script that a text must not fit much better than it fits English.
_NEIGHBOURS = ("es", "fr", "de", "it", "pt", "nl", "id")
_COMMON_WORDS = 300


def language_of(text: str) -> str:
    """Return `zh`, `en`, or `any` for a text in another language or in none.

    >>> [language_of(text) for text in ("我不服！", "Thyme well spent.", "¿Qué hace el gato?", "42")]
    ['zh', 'en', 'any', 'any']
    """
    text = text[-_MOST_CHARACTERS[ANY] :]
    han, words = len(text) - len(_HAN.sub("", text)), _WORD.findall(text.lower())
    if han and han >= len(words):
        return CHINESE if 10 * len(_KANA_OR_HANGUL.findall(text)) < han else ANY
    known = sum(word in _commonest(ENGLISH, 50_000) for word in words)
    ours, *theirs = (sum(map(_commonest(code).__contains__, words)) for code in (ENGLISH, *_NEIGHBOURS))
    return (
        ENGLISH if words and 2 * known >= len(words) and max(theirs) <= ours + (known == len(words)) else ANY
    )


@cache
def _commonest(language: str, count: int = _COMMON_WORDS) -> frozenset[str]:
    return frozenset(wordfreq.top_n_list(language, count, "best" if count > _COMMON_WORDS else "small"))


class _Folding(dict[int, str]):
    """A table for `str.translate` that gives each character one plain form, so that no place moves."""

    def __init__(self, lower: bool) -> None:
        self._lower = lower

    def __missing__(self, code: int) -> str:
        plain = unicodedata.normalize("NFKC", chr(code))
        if unicodedata.category(chr(code))[0] in "CZ":
            plain = " "
        plain = simplified(plain.lower() if self._lower else plain)
        self[code] = plain if len(plain) == 1 else chr(code)
        return self[code]


_FOLDED = {CHINESE: _Folding(lower=True), ENGLISH: (_CASED := _Folding(lower=False)), ANY: _CASED}


def folded(text: str, language: str) -> str:
    """Return a text in Simplified Chinese and plain widths, with every character in its own place."""
    return text.translate(_FOLDED[language])


@dataclass(frozen=True)
class Units:
    """Some texts, cut into units: characters in Chinese, and otherwise words and marks."""

    language: str
    texts: Sequence[str]
    """The end of each text that is read, folded."""
    spans: Ints
    """For every unit of every text in turn, where it starts and ends in its text."""
    bounds: Ints
    """Where each text's units start among all of them, and then their number."""

    @classmethod
    def of(cls, texts: Sequence[str], language: str) -> "Units":
        """Return the units of texts in a language. Every text gets at least one."""
        ends = [folded(text.rstrip()[-_MOST_CHARACTERS[language] :], language) or " " for text in texts]
        if language == CHINESE:
            counts = np.array(list(map(len, ends)))
            starts = np.arange(counts.sum()) - np.repeat(np.cumsum(counts) - counts, counts)
            spans = np.column_stack([starts, starts + 1])
        else:
            found = [[unit.span() for unit in _UNIT.finditer(text)] or [(0, 1)] for text in ends]
            counts, spans = np.array(list(map(len, found))), np.array([s for own in found for s in own])
        return cls(language, ends, spans, np.r_[0, np.cumsum(counts)])

    @cached_property
    def owner(self) -> Ints:
        """For each unit, the place of its text."""
        return np.repeat(np.arange(len(self.texts)), np.diff(self.bounds))

    @cached_property
    def words(self) -> list[str]:
        """Each unit as a string."""
        return [
            self.texts[at][a:b] for at, (a, b) in zip(self.owner.tolist(), self.spans.tolist(), strict=True)
        ]

    @cached_property
    def spaced(self) -> list[str]:
        """Each text as its units with a space between them, so that a corpus's spacing cannot matter."""
        return [" ".join(self.words[start:end]) for start, end in pairwise(self.bounds.tolist())]

    def passages(self) -> list[CutText]:
        """Return each text with its own units, for an encoder."""
        spans = np.split(self.spans, self.bounds[1:-1])
        if self.language != ENGLISH:
            return list(map(CutText, self.texts, spans))
        ends = [np.cumsum(np.diff(own)[:, 0] + 1) - 1 for own in spans]
        moved = (
            np.column_stack([end - np.diff(own)[:, 0], end]) for end, own in zip(ends, spans, strict=True)
        )
        return list(map(CutText, self.spaced, moved))


def expectation_cues(logits: Floats, units: Units) -> Floats:
    """Return how far a masked model expects each unit, and its neighbours, and how far it prefers a rival."""
    logits = np.nan_to_num(logits.astype(np.float32), nan=-10)
    own, lead = logits[:, 0], logits[:, 1:].max(axis=1) - logits[:, 0]
    usual = (np.add.reduceat(own, units.bounds[:-1]) / np.diff(units.bounds))[units.owner]
    before, after = np.roll(own, 1), np.roll(own, -1)
    before[units.bounds[:-1]], after[units.bounds[1:] - 1] = (
        usual[units.bounds[:-1]],
        usual[units.bounds[1:] - 1],
    )
    return np.column_stack([own, lead, lead.clip(-5, 5), usual, before, after])
