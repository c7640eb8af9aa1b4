"""A sheet's columns, and the words that its cells may hold.

Workbooks come back months later, so a heading or a word that was ever written must stay readable.
"""

import re
from collections.abc import Sequence

from humourkit.corpora.files.cells import unguarded
from humourkit.corpora.files.names import Headings
from humourkit.errors import InputError
from humourkit.labelling.answers import NO_MECHANISM
from humourkit.prompts import Taxonomy, TaxonomyEntry
from humourkit.text import normalise

HEADINGS = {
    "position": {"en": "No.", "zh": "序号"},
    "text": {"en": "Joke", "zh": "笑话"},
    "primary": {"en": "Primary mechanism", "zh": "主要机理"},
    "further": {"en": "Further mechanism", "zh": "其他机理"},
    "bonuses": {"en": "Language bonus", "zh": "语言加分"},
    "unsure": {"en": "Unsure", "zh": "不确定"},
    "note": {"en": "Note", "zh": "备注"},
    "code": {"en": "Code", "zh": "代码"},
    "run": {"en": "Run", "zh": "存放位置"},
}
NONE = {"en": "none", "zh": "无"}
YES = {"en": "yes", "zh": "是"}
_UNSURE = {
    **dict.fromkeys([*YES.values(), "y", "true", "1", "x", "√", "✓", "✔", "unsure", "不确定"], True),
    **dict.fromkeys(["no", "否", "n", "false", "0", "-", ""], False),
}
_SEPARATORS = re.compile(r"[,，、;；/|+\n]")
KNOWN_HEADINGS = Headings({role: (role, *names.values()) for role, names in HEADINGS.items()}, numbered=True)


class Vocabulary:
    """The words for a taxonomy's categories. Each is known by its id, its name or its English name."""

    def __init__(self, taxonomy: Taxonomy) -> None:
        self._taxonomy = taxonomy
        meanings: dict[str, set[str]] = {normalise(word): {NO_MECHANISM} for word in NONE.values()}
        for category in taxonomy.categories:
            for word in filter(None, (category.id, category.name, category.english)):
                meanings.setdefault(normalise(word), set()).add(category.id)
        self._ids = {word: min(ids) for word, ids in meanings.items() if len(ids) == 1}
        self._exact = {NO_MECHANISM, *(category.id for category in taxonomy.categories)}

    def word_for(self, name: str, language: str) -> str:
        """Return what a drop-down list offers for an id. Two categories with one name go by their ids."""
        names = {NO_MECHANISM: NONE["zh"], **{each.id: each.name for each in self._taxonomy.categories}}
        return names[name] if language == "zh" and self._meaning(names[name]) == name else name

    def read(self, cell: str, role: str) -> list[str]:
        """Return the ids that a cell names, or raise InputError. Only as the primary is "none" an id."""
        if role == "unsure":
            if (unsure := _UNSURE.get(normalise(unguarded(cell)))) is None:
                raise InputError(f"{cell[:40]!r} is not yes or no")
            return [role] if unsure else []
        bonuses = role == "bonuses"
        allowed: Sequence[TaxonomyEntry] = self._taxonomy.bonuses if bonuses else self._taxonomy.mechanisms
        found = []
        for word in self._words(cell):
            name = self._meaning(word)
            if name is None:
                offered = ", ".join(f"{category.name} ({category.id})" for category in allowed[:2])
                raise InputError(f"{word[:40]!r} is not in the drop-down list: {offered}, …")
            if name != NO_MECHANISM and name not in (category.id for category in allowed):
                kinds = ("mechanism", "language bonus") if bonuses else ("language bonus", "mechanism")
                raise InputError(f"{word!r} is a {kinds[0]}, not a {kinds[1]}")
            if name != NO_MECHANISM or role == "primary":
                found.append(name)
        return found

    def _meaning(self, word: str) -> str | None:
        return word if word in self._exact else self._ids.get(normalise(word))

    def _words(self, cell: str) -> list[str]:
        if self._meaning(cell):
            return [cell]
        pieces = filter(None, map(str.strip, _SEPARATORS.split(cell)))
        return [
            word
            for piece in pieces
            for word in (piece.split() if all(map(self._meaning, piece.split())) else [piece])
        ]
