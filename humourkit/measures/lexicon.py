"""Content words and word frequencies, in English and Chinese."""

import math

import regex

from humourkit.models.loading import check_installed
from humourkit.text import normalise

_RAREST = 1e-8
_HAN = regex.compile(r"\p{Han}")
_WORD = regex.compile(r"[\p{L}\p{N}]+(?:['’]\p{L}+)?")
# scikit-learn's stop words would drop bill, fire and interest, which puns lean on.
_FUNCTION_WORDS = frozenset(
    """a about after again all also am an and another any are aren as at be because been before being both but
    by can cannot could couldn did didn do does doesn doing don down during each even ever every for from
    had hadn has hasn have haven having he her here hers herself him himself his how i if in into is isn it
    its itself just may me might more most much must my myself no nor not now of off on once only onto or
    other our ours out over own shall she should shouldn so some such than that the their theirs them
    themselves then there these they this those though through to too under until up upon us very was wasn
    we were weren what when where whether which while who whom whose why will with within without would
    wouldn yet you your yours yourself 是 有 没 没有 说 道 要 会 能 去 来 到 让 问
    """.split()  # noqa: SIM905
)
# Of jieba's tags: nouns, verbs, adjectives, idioms, set phrases, abbreviations, places, states and English.
_CONTENT_TAGS = ("n", "v", "a", "i", "l", "j", "s", "z", "eng")


def check_lexicon() -> None:
    check_installed("Scoring puns with no ratings", "wordfreq", "rjieba")


def content_words(text: str) -> list[str]:
    """In lower case, and Chinese in Simplified script."""
    import rjieba

    words = []
    for word in _WORD.findall(text):
        if _HAN.search(word):
            words += [piece for piece, tag in rjieba.tag(normalise(word)) if tag.startswith(_CONTENT_TAGS)]
        else:
            words.append(word.lower().replace("’", "'"))
    return [word for word in words if word.split("'")[0] not in _FUNCTION_WORDS]


def log_frequency(word: str) -> float:
    """A Chinese string that is no listed word gets the product of its parts' frequencies."""
    import rjieba
    import wordfreq

    if not _HAN.search(word):
        return math.log(wordfreq.word_frequency(word, "en", minimum=_RAREST))
    listed, word = wordfreq.get_frequency_dict("zh"), normalise(word)
    if word in listed:
        return math.log(listed[word])
    parts = [part for piece in rjieba.cut(word) for part in ([piece] if piece in listed else piece)]
    return math.log(max(_RAREST, math.prod(listed.get(part, _RAREST) for part in parts)))


def common_words(language: str) -> list[str]:
    """A fixed sample of everyday words, against which one word's likeness to another is judged."""
    import wordfreq

    return [word for word in wordfreq.top_n_list(language, 6000)[200::20] if word.isalpha()]
