"""Synthetic texts that differ from real ones only in the pun, so that a model cannot go by their style."""

import random
import re
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import permutations

from humourkit.arrays import code_points
from humourkit.labelling.answers import PUNS
from humourkit.labelling.labellers.learned.pinyin import characters, rivals, words_by_length
from humourkit.labelling.labellers.learned.units import CHINESE, ENGLISH, folded, language_of
from humourkit.labelling.training.sources import LabelSource

UNDONE, MADE, PLAIN = "synthetic: puns undone", "synthetic: puns made", "synthetic: plain sentences"
_HOMOPHONE = PUNS[0]
_MOST_MADE = 3000
_SENTENCE = re.compile("[\u4e00-\u9fff]{4,16}(?:[，,][\u4e00-\u9fff]{3,12})?")
_ENGLISH_SENTENCE = re.compile(r"(?:^|(?<=[.!?] ))[A-Z][a-z']*(?:,? [A-Za-z']+){3,20}[.!?]")
_CLAUSE_END = re.compile(r"[.,;:]| (?:because|but|so|when|since|as|and (?:he|she|it|they|I)) ")
_PLAIN_WORDS = re.compile(r"[A-Z][a-z][\w ,'-]+")
# Mistaking one of these for another is a slip of the pen, and no pun.
_PARTICLES = frozenset("的地得了他她它是不一在再吗嘛么啊呀吧呢着个们这那我你妳")


def twins_of(sources: Sequence[LabelSource], seed: int) -> list[LabelSource]:
    """Return synthetic sources, made from the real ones.

    In Chinese they are real homophones beside themselves undone, and plain clauses beside themselves given
    one. In both languages, plain sentences show that a short text, or one in a pun's style, need hold none.
    """
    undone, lacking = dict[str, tuple[str, str]](), {name: set[str]() for name in PUNS}
    for source in sources:
        for label, name in (
            (label, ids[0]) for label, ids in source.mapping.items() if len(ids) == 1 and ids[0] in PUNS
        ):
            for at, (text, has) in enumerate(zip(source.texts, source.truth[label], strict=True)):
                if has is False:
                    lacking[name].add(text)
                elif (
                    has
                    and name == _HOMOPHONE
                    and source.pun_words
                    and (twin := _undone(text, source.pun_words[at]))
                ):
                    undone.setdefault(text, twin)
    draw, punless = random.Random(seed), set.intersection(*lacking.values())
    chinese = sorted(text for text in lacking[_HOMOPHONE] if language_of(text) == CHINESE)
    made = [
        (text, *twins)
        for text in draw.sample(chinese, min(_MOST_MADE, len(chinese)))
        if (twins := _made(text, draw))
    ]
    plain = {clause: parent for parent, _, clause, _ in made if parent in punless}
    english = [text for text in sorted(punless) if language_of(text) == ENGLISH]
    for parent in draw.sample(english, min(_MOST_MADE, len(english))):
        if sentences := [each for each in _ENGLISH_SENTENCE.findall(parent) if each != parent.strip()]:
            plain[draw.choice(sentences)] = parent
    plain |= {set_up: text for source in sources for text, set_up in _set_ups(source)}
    found = [
        _pairs(UNDONE, [(text, text, *twin) for text, twin in undone.items()]),
        _pairs(MADE, made),
        LabelSource(
            PLAIN,
            [*plain],
            dict.fromkeys(PUNS, [False] * len(plain)),
            {name: (name,) for name in PUNS},
            parents=[*plain.values()],
        ),
    ]
    return [source for source in found if source.texts]


def _set_ups(source: LabelSource) -> Iterator[tuple[str, str]]:
    """Each English pun whose words come after its first clause, and the clauses before them as a sentence."""
    for text, words in zip(source.texts, source.pun_words, strict=False):
        places = [text.lower().find(word.lower()) for word in words]
        if places and min(places) > 0 and language_of(text) == ENGLISH:
            ends = [found.start() for found in _CLAUSE_END.finditer(text[: min(places)])]
            if (
                ends
                and len(re.findall("[A-Za-z]{2,}", set_up := text[: ends[-1]].strip(" ,"))) > 4
                and _PLAIN_WORDS.fullmatch(set_up)
            ):
                yield text, f"{set_up}."


def _pairs(name: str, pairs: Sequence[tuple[str, str, str, str]]) -> LabelSource:
    """Each of `pairs` is a parent, a pun, its twin with no pun, and the pun's word."""
    return LabelSource(
        name,
        texts=[text for _, pun, twin, _ in pairs for text in (pun, twin)],
        truth={_HOMOPHONE: [True, False] * len(pairs)},
        mapping={_HOMOPHONE: (_HOMOPHONE,)},
        pun_words=[own for *_, word in pairs for own in ([word], [])],
        parents=[parent for parent, *_ in pairs for _ in range(2)],
    )


def _sounds(word: str) -> tuple[int, ...]:
    table = characters().sound
    return tuple(table[code_points(word).clip(max=len(table) - 1)].tolist())


@cache
def _zipf(size: int) -> dict[str, float]:
    words, zipf = words_by_length()[size]
    return dict(zip(words, zipf.tolist(), strict=True))


def _undone(text: str, words: Sequence[str]) -> tuple[str, str] | None:
    """The text with the rarer of two readings spelt as the commoner, and that rarer one."""
    text, readings = folded(text, CHINESE), sorted({folded(word, CHINESE) for word in words})
    if (
        language_of(text) != CHINESE
        or len(readings) != 2
        or len(readings[0]) != len(readings[1])
        or len(readings[0]) > 4
    ):
        return None
    for written, heard in sorted(
        permutations(readings), key=lambda pair: _zipf(len(pair[0])).get(pair[0], 0)
    ):
        alike = sum(a == b != 0 for a, b in zip(_sounds(written), _sounds(heard), strict=True))
        if written in text and 2 * alike >= len(written):
            gloss = rf"{written}\({heard}\)|{heard}\({written}\)|{written}"
            return re.sub(gloss, heard, text) if re.fullmatch(r"\w+", written + heard) else text, written
    return None


@cache
def _pairs_by_sound() -> dict[tuple[int, ...], list[str]]:
    found: dict[tuple[int, ...], list[str]] = {}
    for word in (word for word, zipf in _zipf(2).items() if zipf > 3):
        found.setdefault(_sounds(word), []).append(word)
    return found


def _words_in(sentence: str) -> Iterator[tuple[int, str]]:
    """Its words of two to four characters, the longest first from the left."""
    at = 0
    while at < len(sentence):
        runs = (sentence[at : at + size] for size in (4, 3, 2) if at + size <= len(sentence))
        word = next((run for run in runs if _zipf(len(run)).get(run, 0) > 2), "")
        if word and not _PARTICLES.issuperset(word):
            yield at, word
        at += len(word) or 1


def _made(text: str, draw: random.Random) -> tuple[str, str, str] | None:
    """One of the text's sentences with a word respelt, the sentence as it was, and the respelt word."""
    sentences = [s for s in _SENTENCE.findall(folded(text, CHINESE)) if any(_words_in(s))]
    if not sentences:
        return None
    words = list(_words_in(sentence := draw.choice(sentences)))
    # Puns favour rare words and idioms.
    ((at, word),) = draw.choices(words, [len(w) * (8 - _zipf(len(w))[w]) ** 2 for _, w in words])
    others = [other for other in _pairs_by_sound().get(_sounds(word), ()) if other != word]
    if not others or draw.random() < 0.6:
        place = draw.choice([n for n, character in enumerate(word) if character not in _PARTICLES])
        alike = [
            other
            for other in rivals(word[place])[:12]
            if other not in _PARTICLES and characters().zipf[ord(other)] > 4
        ]
        others = [word[:place] + other + word[place + 1 :] for other in alike]
    if not others:
        return None
    respelt = draw.choice(others)
    return sentence[:at] + respelt + sentence[at + len(word) :], sentence, respelt
