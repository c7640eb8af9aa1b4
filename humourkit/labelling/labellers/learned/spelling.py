"""The sounds of English, as far as its spelling tells them: which words sound alike, and which are odd."""

from collections import Counter
from functools import cache, lru_cache

import jellyfish
import numpy as np
import wordfreq
from rapidfuzz.fuzz import ratio

from humourkit.arrays import Floats, Ints, numbered
from humourkit.labelling.labellers.learned.units import Units, expectation_cues

_RAREST_RIVAL, _CONTENT_WORD = 2.7, 5.6


@cache
def _zipf() -> dict[str, float]:
    """Each word's frequency on the Zipf scale, commonest first."""
    return {
        w: 9 - rarity / 100 for rarity, words in enumerate(wordfreq.get_frequency_list("en")) for w in words
    }


@cache
def _by_sound() -> dict[str, list[str]]:
    found: dict[str, list[str]] = {}
    for word, zipf in _zipf().items():
        if zipf < _RAREST_RIVAL:
            break
        if word.isalpha():
            found.setdefault(jellyfish.metaphone(word), []).append(word)
    return found | {"": []}


@lru_cache(1 << 16)
def rivals(word: str) -> list[str]:
    """Return the other words with one word's Metaphone key, the commonest and likest in spelling first."""
    word = word.lower()
    alike = [other for other in _by_sound().get(jellyfish.metaphone(word), ()) if other != word]
    return sorted(alike, key=lambda other: -_zipf()[other] - ratio(word, other) / 10)


@lru_cache(1 << 16)
def _word_cues(word: str) -> tuple[float, ...]:
    zipf, rival = _zipf().get(word.lower(), 0), next(iter(rivals(word)), "")
    heard = _zipf().get(rival, 0), ratio(word.lower(), rival) / 100
    shape = word.isalpha(), word.istitle(), word.isupper(), word.endswith("ly"), word.endswith(("ed", "ing"))
    return zipf, word.isalpha() and zipf < _CONTENT_WORD, not zipf, *heard, np.log(len(word)), *shape


class EnglishEar:
    """Listens to English for a rare word that sounds like a common one, and for two spellings of one sound.

    `cues` has a row for each word. `logits`, from a masked model, adds what it expects in each place.
    """

    rivals = staticmethod(rivals)

    def __init__(self, units: Units, logits: Floats | None) -> None:
        self._units, self._logits, rows = units, logits, list[tuple[float, ...]]()
        for start, end in zip(units.bounds[:-1], units.bounds[1:], strict=True):
            own = list(map(_word_cues, words := units.words[start:end]))
            counts, content = Counter(map(str.lower, words)), sum(cues[1] for cues in own)
            for at, (word, cues) in enumerate(zip(words, own, strict=True)):
                content -= cues[1]
                echo = bool(cues[1]) and any(rival in counts for rival in rivals(word)[:5])
                neighbours = own[max(at - 1, 0)][0], own[min(at + 1, len(own) - 1)][0]
                place = np.log1p([content, len(words) - at, len(words)]).tolist()
                rows.append((*cues, *neighbours, counts[word.lower()] > 1, echo, not content, *place))
        self.cues: Floats = np.array(rows, np.float32)
        if logits is not None:
            self.cues = np.column_stack([self.cues, expectation_cues(logits, units)])

    @property
    def spellings_and_sounds(self) -> tuple[Ints, Ints]:
        """For each unit, a number for how it is written, and one for how it sounds, or 0."""
        words = ["", *map(str.lower, self._units.words)]
        return numbered(words)[1:], numbered(list(map(jellyfish.metaphone, words)))[1:]

    def span_at(self, unit: int, scores: Floats) -> tuple[int, int]:
        """Return the first and last unit of the evidence, which is the one word at `unit`."""
        return unit, unit

    def sounds_like(self, unit: int, first: int, last: int) -> str:
        """Return what the word at `unit` may be heard as, or nothing."""
        options = rivals(self._units.words[unit])[:5]
        if self._logits is None or not options:
            return next(iter(options), "")
        return options[int(np.nan_to_num(self._logits[unit, 1:][: len(options)], nan=-99).argmax())]
