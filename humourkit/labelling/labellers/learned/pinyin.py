"""The sounds of Chinese: which characters sound alike, and which words a run of characters sounds like."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from functools import cache
from typing import Any, NamedTuple

import numpy as np
import wordfreq
from numpy.typing import NDArray
from pypinyin.pinyin_dict import pinyin_dict

from humourkit.arrays import Floats, Ints, code_points
from humourkit.labelling.labellers.learned.units import Units, expectation_cues

_FIRST, _LAST = 0x4E00, 0x9FFF
_HAN_WORD = re.compile(f"[{chr(_FIRST)}-{chr(_LAST)}]+")
# Many speakers merge these, and puns do too.
_MERGERS = re.compile(r"(?<=^[zcs])h|(?<=n)g$")


class Characters(NamedTuple):
    """Tables by code point, whose last place stands for every later character. 0 means no sound."""

    syllable: Ints
    """A number for the commonest reading, without its tone."""
    sound: Ints
    """The same, with zh and z, ch and c, sh and s, n and l, and final ng and n as one."""
    zipf: NDArray[np.float32]
    """How common the character is, on the Zipf scale, where 3 is once in a million words."""


@cache
def words_by_length() -> dict[int, tuple[list[str], NDArray[np.float32]]]:
    """Return the words of one to four characters, commonest first, each with its Zipf frequency."""
    found: dict[int, list[tuple[str, float]]] = {size: [] for size in range(1, 5)}
    for rarity, words in enumerate(wordfreq.get_frequency_list("zh", "large")):
        for word in filter(_HAN_WORD.fullmatch, words):
            if len(word) in found:
                found[len(word)].append((word, 9 - rarity / 100))
    return {n: ([w for w, _ in own], np.array([z for _, z in own], np.float32)) for n, own in found.items()}


@cache
def characters() -> Characters:
    """Return each character's sound and frequency."""
    syllable, sound, uses = np.zeros(_LAST + 2, np.int64), np.zeros(_LAST + 2, np.int64), np.ones(_LAST + 2)
    syllables, sounds = {"": 0}, {"": 0}

    @cache
    def numbers(reading: str) -> tuple[int, int]:
        plain = (
            unicodedata.normalize("NFD", reading).replace("u\u0308", "v").encode("ascii", "ignore").decode()
        )
        merged = re.sub("^n", "l", _MERGERS.sub("", plain))
        return syllables.setdefault(plain, len(syllables)), sounds.setdefault(merged, len(sounds))

    for code in range(_FIRST, _LAST + 1):
        syllable[code], sound[code] = numbers(pinyin_dict.get(code, "").partition(",")[0])
    for size, (words, zipf) in words_by_length().items():
        uses += np.bincount(code_points("".join(words)), np.repeat(10.0**zipf, size), len(uses))
    return Characters(syllable, sound, np.log10(uses).astype(np.float32))


@cache
def _by_sound() -> dict[int, str]:
    table, found = characters(), dict[int, str]()
    for code in np.argsort(-table.zipf, kind="stable")[: np.count_nonzero(table.zipf > 2)].tolist():
        found[table.sound[code]] = found.get(table.sound[code], "") + chr(code)
    return found | {0: ""}


def rivals(character: str) -> list[str]:
    """Return the other characters that sound like one, commonest first."""
    sound = characters().sound[min(ord(character[0]), _LAST + 1)]
    return [other for other in _by_sound().get(sound, "") if other != character]


_SIZES = (2, 3, 4)
_MIXER = np.uint64(0x9E3779B97F4A7C15)
_OPENING, _CLOSING, _STOPS = "“‘「『《(【[", "”’」』》)】]", ",.!?;:。、~ "
_NO_GAIN = -4.0
# In saying what a pun sounds like, a word that keeps more of its characters is the better guess.
_SHARED_CHARACTER = 0.5


def _keys(columns: Sequence[Ints]) -> Ints:
    """One number for each row of some columns."""
    keys = np.zeros(len(columns[0]), np.uint64)
    for column in columns:
        keys = (keys + column.astype(np.uint64)) * _MIXER
    return keys.view(np.int64)


def _patterns(size: int) -> list[tuple[int, ...]]:
    """Which characters of a run go by their sound alone: none, each in turn, and all."""
    return [(), *((at,) for at in range(size)), tuple(range(size))]


def _spelling(codes: Ints, sounds: Ints, by_sound: tuple[int, ...]) -> Ints:
    return _keys([sounds[at] if at in by_sound else codes[at] for at in range(len(codes))])


@cache
def _lexicon(size: int) -> tuple[Ints, dict[tuple[int, ...], tuple[Ints, Ints]]]:
    """The words' characters and, for each pattern, its sorted keys with the commonest word of each."""
    codes = code_points("".join(words_by_length()[size][0])).reshape(-1, size).T
    sounds = characters().sound[codes]
    keys = {pattern: _spelling(codes, sounds, pattern) for pattern in _patterns(size)}
    return codes, {pattern: np.unique(own, return_index=True) for pattern, own in keys.items()}


def _shifted(values: NDArray[Any], by: int) -> NDArray[Any]:
    """Each place takes the value `by` places later. A gap between texts keeps them apart."""
    return np.roll(values, -by)


def _spread(values: Floats, size: int) -> Floats:
    """From a value for the run that starts at each place, the greatest over the runs that cover it."""
    return np.asarray(np.max([_shifted(values, -at) for at in range(size)], axis=0))


def _occurrences(keys: Ints) -> Ints:
    _, place, counts = np.unique(keys, return_inverse=True, return_counts=True)
    return counts[place]


class ChineseEar:
    """Listens to Chinese for a run that sounds like a likelier word, and for two spellings of one sound.

    `cues` has a row for each character. `logits`, from a masked model, adds what it expects in each place.
    """

    rivals = staticmethod(rivals)

    def __init__(self, units: Units, logits: Floats | None) -> None:
        self._units, self._logits, table = units, logits, characters()
        # A gap after each text keeps a run from reaching into the next.
        self._places = np.arange(len(units.owner)) + units.owner
        self._raw = code_points("\n".join([*units.texts, ""]))
        self._owner = np.repeat(np.arange(len(units.texts)), np.diff(units.bounds) + 1)
        self._codes = np.minimum(self._raw, _LAST + 1)
        self._sounds, self._syllables = table.sound[self._codes], table.syllable[self._codes]
        self._zipf = table.zipf[self._codes]
        # For each character, the likeliest word heard over it: its rank, start, length and place in the list.
        self._heard = np.zeros((4, len(self._raw)))
        columns = [*self._word_cues(), *self._echo_cues(), *self._layout_cues()]
        self.cues: Floats = np.array([column[self._places] for column in columns], np.float32).T
        if logits is not None:
            self.cues = np.column_stack([self.cues, expectation_cues(logits, units)])

    @property
    def spellings_and_sounds(self) -> tuple[Ints, Ints]:
        """For each unit, a number for how it is written, and one for how it sounds, or 0."""
        return self._raw[self._places], self._sounds[self._places]

    def _runs(self, size: int, pattern: tuple[int, ...]) -> tuple[Ints, Ints]:
        """Where a run matches a word under a pattern, and which is the commonest such word."""
        starts = np.flatnonzero(np.all([_shifted(self._sounds, at) for at in range(size)], axis=0))
        places, (known, words) = starts + np.arange(size)[:, None], _lexicon(size)[1][pattern]
        keys = _spelling(self._codes[places], self._sounds[places], pattern)
        nearest = np.searchsorted(known, keys).clip(max=len(known) - 1)
        found = known[nearest] == keys
        return starts[found], words[nearest[found]]

    def _word_cues(self) -> Iterator[Floats]:
        # A character costs its share of the surprise of the likeliest word that covers it.
        alone = np.zeros(_LAST + 2, np.float32)
        alone[code_points("".join(words_by_length()[1][0]))] = words_by_length()[1][1]
        cost = np.where(self._sounds > 0, 9 - alone[self._codes], 0)
        self._word_at = {}
        for size in _SIZES:
            starts, words = self._runs(size, ())
            self._word_at[size] = own = np.zeros(len(cost), np.float32)
            own[starts] = words_by_length()[size][1][words]
            yield (covering := _spread(own, size))
            cost = np.where(covering > 0, np.minimum(cost, (9 - covering) / size), cost)
        yield from (_shifted(cost, by) for by in (-1, 0, 1))
        yield from (self._zipf, alone[self._codes], self._word_at[2])
        best = np.zeros(len(cost))
        for size in _SIZES:
            spelt, run_cost = _lexicon(size)[0], np.sum([_shifted(cost, at) for at in range(size)], axis=0)
            gains = np.full((2, len(cost)), _NO_GAIN, np.float32)
            for pattern in _patterns(size)[1:]:
                starts, words = self._runs(size, pattern)
                changed = np.array([spelt[at, words] != self._codes[starts + at] for at in range(size)])
                syllables = characters().syllable[spelt[:, words]]
                blurred = sum(syllables[at] != self._syllables[starts + at] for at in range(size))
                # Each character that must be misheard makes the other word less likely.
                gain = run_cost[starts] - 9 + words_by_length()[size][1][words] - changed.sum(0) - blurred
                rank = gain - _NO_GAIN + _SHARED_CHARACTER * (size - changed.sum(0))
                found = np.array([rank, starts, np.full(len(starts), size), words])
                for at in pattern:
                    where, kind = starts[changed[at]] + at, int(len(pattern) > 1)
                    gains[kind, where] = np.maximum(gains[kind, where], gain[changed[at]])
                    better = changed[at] & (found[0] > self._heard[0, starts + at])
                    self._heard[:, starts[better] + at] = found[:, better]
            best = np.maximum(best, gains.max(axis=0) - _NO_GAIN)
            yield from gains
        yield from (_shifted(best, by) for by in (-1, 0, 1))

    def _echo_cues(self) -> Iterator[Floats]:
        rarity = np.where(self._sounds > 0, 7.5 - self._zipf, 0)
        for size in (1, 2, 3):
            sounds = self._syllables if size == 1 else self._sounds
            starts = np.flatnonzero(np.all([_shifted(sounds, at) for at in range(size)], axis=0))
            runs = (
                [self._owner[starts], *(v[starts + at] for at in range(size))] for v in (self._codes, sounds)
            )
            spelt, heard = (_occurrences(_keys(columns)) for columns in runs)
            repeats, echoes = np.zeros((2, len(rarity)), np.float32)
            repeats[starts] = np.log(spelt)
            echoes[starts] = (heard > spelt) * np.min([rarity[starts + at] for at in range(size)], axis=0)
            yield from (_spread(repeats, size), _spread(echoes, size))
            if size == 2:
                yield _spread((echoes > 0) * self._word_at[2], size)

    def _layout_cues(self) -> Iterator[NDArray[Any]]:
        opening, closing, stop = (
            np.isin(self._raw, code_points(marks)) for marks in (_OPENING, _CLOSING, _STOPS)
        )
        quote, edge, place = self._raw == ord('"'), self._raw == ord("\n"), np.arange(len(self._raw))
        for before, after in ((opening | quote, closing | quote), (stop, stop)):
            since = place - np.maximum.accumulate(np.where(before | _shifted(edge, -1), place, 0))
            until = np.minimum.accumulate(np.where(after | edge, place, len(place))[::-1])[::-1] - place
            yield from (np.log1p(since.clip(max=12)), np.log1p(until.clip(max=12)))
        yield from (_shifted(self._raw == ord("("), by) for by in (1, 2, -1))
        yield from (
            self._sounds > 0,
            (self._raw < 128) & (self._raw > 96),
            (self._raw > 47) & (self._raw < 58),
        )
        ends = (self._units.bounds[1:] + np.arange(len(self._units.texts)))[self._owner]
        yield from (np.log1p(ends - place), np.log(np.diff(self._units.bounds))[self._owner])

    def span_at(self, unit: int, scores: Floats) -> tuple[int, int]:
        """Return the first and last unit of the words round `unit`, the best by its text's `scores`."""
        text = int(self._units.owner[unit])
        place, (first, end) = unit + text, self._units.bounds[text : text + 2]
        gain, start, size, _ = self._heard[:, place]
        if gain > 1 - _NO_GAIN:
            return int(start) - text, int(start + size) - text - 1
        left = right = unit
        while left > max(first, unit - 3) and scores[left - 1 - first] > scores.max() / 2:
            left -= 1
        while right < min(end - 1, unit + 3) and scores[right + 1 - first] > scores.max() / 2:
            right += 1
        if left == right and (words := self._word_at[2][[place - 1, place]]).any():
            return (unit - 1, unit) if words.argmax() == 0 else (unit, unit + 1)
        return left, right

    def sounds_like(self, unit: int, first: int, last: int) -> str:
        """Return what the units from `first` to `last` may be heard as, when `unit` carries the pun."""
        text = int(self._units.owner[unit])
        whole, offset = self._units.texts[text], int(self._units.bounds[text])
        written, sounds = (
            whole[first - offset : last - offset + 1],
            self._sounds[offset + text :][: len(whole)],
        )
        wanted, size = sounds[first - offset :][: len(written)], len(written)
        if wanted.all() and size > 1:
            echoes = np.flatnonzero((np.lib.stride_tricks.sliding_window_view(sounds, size) == wanted).all(1))
            if others := [other for at in echoes if (other := whole[at : at + size]) != written]:
                return others[0]
        gain, start, length, word = self._heard[:, unit + text]
        if gain and (start - text, length) == (first, size):
            return words_by_length()[size][0][int(word)]
        if not (options := rivals(whole[unit - offset])):
            return ""
        best = 0 if self._logits is None else int(np.nan_to_num(self._logits[unit, 1:], nan=-99).argmax())
        return written[: unit - first] + options[best] + written[unit - first + 1 :]
