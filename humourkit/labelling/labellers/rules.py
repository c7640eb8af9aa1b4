"""The baseline to beat: cue words for the mechanisms, and pinyin for three of the bonuses.

Tones are ignored, and each character has its commonest reading.
"""

import re
import tomllib
import unicodedata
from collections.abc import Callable, Sequence
from functools import cache, cached_property, lru_cache
from itertools import pairwise
from pathlib import Path

import pypinyin
from pypinyin.phrases_dict import phrases_dict

from humourkit.errors import InputError
from humourkit.labelling.answers import NO_MECHANISM, Answer, left_unassessed
from humourkit.labelling.labellers.interface import Configuration, Labeller, texts_in
from humourkit.prompts import MECHANISM_PLACES, answer_schema
from humourkit.text import simplified

# Raise this with any change to the logic, so that a run never mixes two versions' answers.
_VERSION = 1
_PATTERNS = Path(__file__).with_suffix(".toml").read_text(encoding="utf-8")
_CUES = {name: [re.compile(cue) for cue in cues] for name, cues in tomllib.loads(_PATTERNS).items()}
_CLAUSE = re.compile(r"[\u4e00-\u9fff]+")
_QUOTED = re.compile(r"""[“"‘'「『]([\u4e00-\u9fff]{2,4})[”"’'」』]""")
# These sound like much else, and make pairs such as 他的 and 她的 that nobody hears as a pun.
_PARTICLE = re.compile("[的地得了他她它是不一在吗嘛么啊呀吧呢着个]")
_IDIOM, _LEAST_CLAUSE = 4, 4


class RulesLabeller(Labeller):
    """Labels Chinese with patterns, word lists and pinyin. It gives no probabilities."""

    language, code = "Chinese", "zh"
    gives_probabilities = False

    @cached_property
    def assesses(self) -> tuple[str, ...]:
        """The mechanisms that have cue words, and the bonuses that can be heard."""
        mechanisms = (mechanism.id for mechanism in self.taxonomy.mechanisms if mechanism.id in _CUES)
        return (*mechanisms, *(bonus.id for bonus in self.taxonomy.bonuses if bonus.id in _BY_SOUND))

    @cached_property
    def configuration(self) -> Configuration:
        """The rules' version and cue words. Raises InputError if they know no category of the taxonomy."""
        if not self.assesses:
            raise InputError(
                f"The rules can detect no category of {self.taxonomy.title}. "
                f"They know the ids {', '.join(_CUES | _BY_SOUND)}."
            )
        description = f"# Rules, version {_VERSION}, with pypinyin {pypinyin.__version__}\n{_PATTERNS}"
        unseen = [name for name in self.taxonomy.ids if name not in self.assesses]
        schema = {**answer_schema(self.taxonomy), "undetectable": unseen}
        return Configuration("rules", description, schema, labeller="rules")

    def reads(self, text: str) -> bool:
        """Return whether a text has any Chinese."""
        return bool(_CLAUSE.search(text))

    def label(self, texts: Sequence[str]) -> list[Answer]:
        """Return an answer for each text. Nothing is assessed in one that has no Chinese."""
        unseen = left_unassessed(self.taxonomy, self.assesses)
        unread = Answer(NO_MECHANISM, (), (), not_assessed=left_unassessed(self.taxonomy, ()))
        return [self._answer(text, unseen) if self.reads(text) else unread for text in texts_in(texts)]

    def _answer(self, text: str, unseen: tuple[str, ...]) -> Answer:
        text = _plain(text)
        ids = [mechanism.id for mechanism in self.taxonomy.mechanisms]
        ends = [[found.end() for cue in _CUES.get(name, ()) for found in cue.finditer(text)] for name in ids]
        # Mechanisms rank by their number of cues, and then by how near the punchline the last one is.
        cued = sorted(((len(own), max(own), at) for at, own in enumerate(ends) if own), reverse=True)
        places = [at for *_, at in cued[:MECHANISM_PLACES]]
        return Answer(
            primary=ids[places[0]] if places else NO_MECHANISM,
            further=tuple(ids[at] for at in sorted(places[1:])),
            bonuses=tuple(b.id for b in self.taxonomy.bonuses if b.id in _BY_SOUND and _BY_SOUND[b.id](text)),
            not_assessed=unseen,
        )


def heard_in(text: str, bonuses: Sequence[str]) -> list[str]:
    """Return which of some bonuses, by their ids, the rules hear in a text."""
    text = _plain(text)
    return [name for name in bonuses if _BY_SOUND[name](text)]


def _plain(text: str) -> str:
    return simplified(re.sub("[\0\ud800-\udfff]", " ", unicodedata.normalize("NFKC", text)))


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
def _has_altered_idiom(text: str) -> bool:
    known = _words_by_sound()
    for clause in _CLAUSE.findall(text):
        heard = clause.translate(_SYLLABLES)
        places = (at for at in range(len(clause) - _IDIOM + 1) if heard[at : at + _IDIOM] in known)
        if any(_respelt(clause[at : at + _IDIOM]) for at in places):
            return True
    return False


def _has_homophone(text: str) -> bool:
    """Two spellings of one two-syllable sound, a respelt idiom, or a respelt word in quotation marks."""
    runs = [run for clause in _CLAUSE.findall(text) for run in _PARTICLE.split(clause)]
    words = {word for run in runs for word in pairwise(run)}
    twice = len({heard for run in runs for heard in pairwise(run.translate(_SYLLABLES))}) < len(words)
    return twice or _has_altered_idiom(text) or any(map(_respelt, _QUOTED.findall(text)))


def _has_rhyme(text: str) -> bool:
    """Neighbouring clauses of one length, whose last characters differ and rhyme."""
    return any(
        len(a) == len(b) >= _LEAST_CLAUSE
        and a[-1] != b[-1]
        and _sound(a[-1], pypinyin.Style.FINALS) == _sound(b[-1], pypinyin.Style.FINALS)
        for a, b in pairwise(_CLAUSE.findall(text))
    )


_BY_SOUND: dict[str, Callable[[str], bool]] = {
    "homophone": _has_homophone,
    "altered_idiom": _has_altered_idiom,
    "rhyme": _has_rhyme,
}
