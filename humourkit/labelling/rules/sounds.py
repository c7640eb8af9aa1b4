"""Wordplay that can be heard in pinyin. Tones are ignored, and each character has its commonest reading."""

import re
from collections.abc import Iterator
from functools import cache
from itertools import pairwise

import pypinyin
from pypinyin.phrases_dict import phrases_dict

_CLAUSE = re.compile(r"[\u4e00-\u9fff]+")
_QUOTED = re.compile(r"""[“"‘'「『]([\u4e00-\u9fff]{2,4})[”"’'」』]""")
# These sound like much else, and make pairs such as 他的 and 她的 that nobody hears as a pun.
_PARTICLES = frozenset("的地得了他她它是不一在吗嘛么啊呀吧呢着个")
_IDIOM, _LEAST_CLAUSE = 4, 4


@cache
def _sound(character: str, style: pypinyin.Style = pypinyin.Style.NORMAL) -> str:
    return pypinyin.lazy_pinyin(character, style)[0]


def _sounds(word: str) -> tuple[str, ...]:
    return tuple(map(_sound, word))


@cache
def _words_by_sound() -> dict[tuple[str, ...], set[str]]:
    words: dict[tuple[str, ...], set[str]] = {}
    for word in phrases_dict:
        words.setdefault(_sounds(word), set()).add(word)
    return words


def _respelt(word: str) -> bool:
    """It is no known word, but sounds like one with which it shares at least half of its characters."""
    alike = _words_by_sound().get(_sounds(word), set())
    return word not in alike and any(2 * sum(map(str.__eq__, word, other)) >= len(word) for other in alike)


def _windows(text: str, size: int) -> Iterator[str]:
    for clause in _CLAUSE.findall(text):
        yield from (clause[at : at + size] for at in range(len(clause) - size + 1))


def has_altered_idiom(text: str) -> bool:
    return any(map(_respelt, _windows(text, _IDIOM)))


def has_homophone(text: str) -> bool:
    """Two spellings of one two-syllable sound, a respelt idiom, or a respelt word in quotation marks."""
    words = {word for word in _windows(text, 2) if _PARTICLES.isdisjoint(word)}
    twice = len(set(map(_sounds, words))) < len(words)
    return twice or has_altered_idiom(text) or any(map(_respelt, _QUOTED.findall(text)))


def has_rhyme(text: str) -> bool:
    """Neighbouring clauses of one length, whose last characters differ and rhyme."""
    return any(
        len(a) == len(b) >= _LEAST_CLAUSE
        and a[-1] != b[-1]
        and _sound(a[-1], pypinyin.Style.FINALS) == _sound(b[-1], pypinyin.Style.FINALS)
        for a, b in pairwise(_CLAUSE.findall(text))
    )
