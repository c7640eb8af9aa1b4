"""A sheet's columns, and the words that its cells may hold.

Workbooks come back months later, so a heading or a word that was ever written must stay readable.
"""

from collections.abc import Sequence
from functools import cache

from humourkit.corpora.files.cells import unguarded
from humourkit.corpora.files.names import Headings
from humourkit.errors import InputError
from humourkit.labelling.answers import NO_MECHANISM
from humourkit.labelling.category_cells import names_in
from humourkit.labelling.review.form import FIELDS, words_in
from humourkit.languages import LANGUAGES, detect_language
from humourkit.prompts import Taxonomy, TaxonomyEntry
from humourkit.prompts.wording import phrases_in
from humourkit.text import normalise

_ROLES = ("position", "text", *FIELDS, "code", "run")
_WORDS = {language.code: words_in(language.code) for language in LANGUAGES}
HEADINGS = {role: {code: words[f"{role}Heading"] for code, words in _WORDS.items()} for role in _ROLES}
_UNSURE = {
    **dict.fromkeys(["y", "true", "1", "x", "√", "✓", "✔"], True),
    **dict.fromkeys(["n", "false", "0", "-", ""], False),
    **{normalise(words[key]): key != "no" for words in _WORDS.values() for key in ("yes", "unsure", "no")},
}
KNOWN_HEADINGS = Headings({role: (role, *names.values()) for role, names in HEADINGS.items()}, numbered=True)


class Vocabulary:
    """The words for a taxonomy's categories. Each is known by its id, or its name in any language."""

    def __init__(self, taxonomy: Taxonomy) -> None:
        # A sheet repeats a few words in every row.
        self._taxonomy, self._meaning = taxonomy, cache(taxonomy.id_of)

    def word_for(self, name: str, language: str) -> str:
        """Return what a drop-down list offers for an id.

        That is the id itself if the category has no name in the language, or shares its name with another.
        """
        if name == NO_MECHANISM:
            word = phrases_in(language)["none"]
        else:
            wording = self._taxonomy.wordings.get(language)
            word = wording.categories[name].name if wording else name
        return word if self._meaning(word) == name else name

    def read(self, cell: str, role: str) -> list[str]:
        """Return the ids that a cell names, or raise InputError. Only as the primary is "none" an id."""
        if role == "unsure":
            if (unsure := _UNSURE.get(normalise(unguarded(cell)))) is None:
                raise InputError(f"{cell[:40]!r} is not yes or no")
            return [role] if unsure else []
        bonuses = role == "bonuses"
        allowed: Sequence[TaxonomyEntry] = self._taxonomy.bonuses if bonuses else self._taxonomy.mechanisms
        found = []
        for word in names_in(cell, self._meaning):
            name = self._meaning(word)
            if name is None:
                names = self._taxonomy.in_language(detect_language([word])[0].code).names
                offered = ", ".join(f"{names[category.id]} ({category.id})" for category in allowed[:2])
                raise InputError(f"{word[:40]!r} is not in the drop-down list: {offered}, …")
            if name != NO_MECHANISM and name not in (category.id for category in allowed):
                kinds = ("mechanism", "language bonus") if bonuses else ("language bonus", "mechanism")
                raise InputError(f"{word!r} is a {kinds[0]}, not a {kinds[1]}")
            if name != NO_MECHANISM or role == "primary":
                found.append(name)
        return found
