"""The baseline to beat: patterns, word lists and pinyin. It answers like a model, with no probabilities."""

import json
import re
import tomllib
import unicodedata
from collections.abc import Callable
from pathlib import Path

import pypinyin

from humourkit.errors import InputError
from humourkit.labelling.configuration import Configuration, Labeller
from humourkit.labelling.rules import sounds
from humourkit.models import Reply, Request
from humourkit.prompts import (
    MECHANISM_PLACES,
    MECHANISMS,
    NO_MECHANISM_CODE,
    Taxonomy,
    answer_schema,
    mechanism_codes,
)
from humourkit.text.normalising import simplified

_PATTERNS = Path(__file__).with_name("patterns.toml").read_text(encoding="utf-8")
_CUES = {name: [re.compile(cue) for cue in cues] for name, cues in tomllib.loads(_PATTERNS).items()}
_BY_SOUND: dict[str, Callable[[str], bool]] = {
    "homophone": sounds.has_homophone,
    "altered_idiom": sounds.has_altered_idiom,
    "rhyme": sounds.has_rhyme,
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
