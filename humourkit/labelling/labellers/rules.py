"""The baseline to beat: patterns, word lists and pinyin. It answers like a model, with no probabilities."""

import json
import re
import tomllib
import unicodedata
from collections.abc import Callable
from functools import cache, lru_cache
from itertools import pairwise
from pathlib import Path

import pypinyin
from pypinyin.phrases_dict import phrases_dict

from humourkit.errors import InputError
from humourkit.labelling.runs.configuration import Configuration, Labeller
from humourkit.models import Reply, Request
from humourkit.prompts import (
    MECHANISM_PLACES,
    MECHANISMS,
    NO_MECHANISM_CODE,
    Taxonomy,
    answer_schema,
    mechanism_codes,
)
from humourkit.text import simplified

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


_PATTERNS = Path(__file__).with_suffix(".toml").read_text(encoding="utf-8")
_CUES = {name: [re.compile(cue) for cue in cues] for name, cues in tomllib.loads(_PATTERNS).items()}
_BY_SOUND: dict[str, Callable[[str], bool]] = {
    "homophone": has_homophone,
    "altered_idiom": has_altered_idiom,
    "rhyme": has_rhyme,
}
# Raise this with any change to the logic, so that a run never mixes two versions' answers.
_VERSION = 1


def rules_configuration(taxonomy: Taxonomy) -> Configuration:
    undetectable = [mechanism.id for mechanism in taxonomy.mechanisms if mechanism.id not in _CUES]
    undetectable += [bonus.id for bonus in taxonomy.bonuses if bonus.id not in _BY_SOUND]
    if len(undetectable) == len(taxonomy.categories):
        raise InputError(
            f"The rules can detect no category of {taxonomy.title}. "
            f"They know the ids {', '.join(_CUES | _BY_SOUND)}."
        )
    description = f"# Rules, version {_VERSION}, with pypinyin {pypinyin.__version__}\n{_PATTERNS}"
    schema = {**answer_schema(taxonomy), "undetectable": undetectable}
    return Configuration("rules", description, schema, {}, Labeller.RULES)


class RulesEngine:
    def __init__(self, taxonomy: Taxonomy) -> None:
        self._taxonomy = taxonomy
        self._codes = mechanism_codes(taxonomy)

    async def answer(self, request: Request) -> Reply:
        text = simplified(unicodedata.normalize("NFKC", request.messages[-1]["content"]).replace("\0", " "))
        ends = {
            name: [found.end() for cue in cues for found in cue.finditer(text)]
            for name, cues in _CUES.items()
        }
        # Mechanisms rank by their number of cues, and then by how near the punchline the last one is.
        cued = [
            (len(ends[name]), max(ends[name]), code) for code, name in self._codes.items() if ends.get(name)
        ]
        codes = [code for *_, code in sorted(cued, reverse=True)] + [NO_MECHANISM_CODE] * MECHANISM_PLACES
        bonuses = {b.id: b.id in _BY_SOUND and _BY_SOUND[b.id](text) for b in self._taxonomy.bonuses}
        return Reply(json.dumps({**bonuses, MECHANISMS: codes[:MECHANISM_PLACES]}), "stop", None)

    async def close(self) -> None:
        pass
