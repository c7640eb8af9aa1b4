"""Wordplay that can be heard in pinyin. Tones are ignored, and each character has its commonest reading."""

import re
from functools import cache, lru_cache
from itertools import pairwise

import pypinyin
from pypinyin.phrases_dict import phrases_dict

CLAUSE = re.compile(r"[\u4e00-\u9fff]+")
_QUOTED = re.compile(r"""[“"‘'「『]([\u4e00-\u9fff]{2,4})[”"’'」』]""")
# These sound like much else, and make pairs such as 他的 and 她的 that nobody hears as a pun.
_PARTICLE = re.compile("[的地得了他她它是不一在吗嘛么啊呀吧呢着个]")
_IDIOM, _LEAST_CLAUSE = 4, 4


@cache
def _sound(character: str, style: pypinyin.Style = pypinyin.Style.NORMAL) -> str:
    return pypinyin.lazy_pinyin(character, style)[0]


class _Syllables(dict[int, int]):
    """A table for `str.translate`, which gives characters that sound alike one number."""

    def __init__(self) -> None:
        self._numbers: dict[str, int] = {}

    def __missing__(self, code: int) -> int:
        self[code] = self._numbers.setdefault(_sound(chr(code)), len(self._numbers))
        return self[code]


_SYLLABLES = _Syllables()


@cache
def _words_by_sound() -> dict[str, set[str]]:
    words: dict[str, set[str]] = {}
    for word in phrases_dict:
        words.setdefault(word.translate(_SYLLABLES), set()).add(word)
    return words


def _respelt(word: str) -> bool:
    """It is no known word, but sounds like one with which it shares at least half of its characters."""
    alike = _words_by_sound().get(word.translate(_SYLLABLES), set())
    return word not in alike and any(2 * sum(map(str.__eq__, word, other)) >= len(word) for other in alike)


@lru_cache(maxsize=1)
def has_altered_idiom(text: str) -> bool:
    known = _words_by_sound()
    for clause in CLAUSE.findall(text):
        heard = clause.translate(_SYLLABLES)
        places = (at for at in range(len(clause) - _IDIOM + 1) if heard[at : at + _IDIOM] in known)
        if any(_respelt(clause[at : at + _IDIOM]) for at in places):
            return True
    return False


def has_homophone(text: str) -> bool:
    """Two spellings of one two-syllable sound, a respelt idiom, or a respelt word in quotation marks."""
    runs = [run for clause in CLAUSE.findall(text) for run in _PARTICLE.split(clause)]
    words = {word for run in runs for word in pairwise(run)}
    twice = len({heard for run in runs for heard in pairwise(run.translate(_SYLLABLES))}) < len(words)
    return twice or has_altered_idiom(text) or any(map(_respelt, _QUOTED.findall(text)))


def has_rhyme(text: str) -> bool:
    """Neighbouring clauses of one length, whose last characters differ and rhyme."""
    return any(
        len(a) == len(b) >= _LEAST_CLAUSE
        and a[-1] != b[-1]
        and _sound(a[-1], pypinyin.Style.FINALS) == _sound(b[-1], pypinyin.Style.FINALS)
        for a, b in pairwise(CLAUSE.findall(text))
    )
