"""A taxonomy of mechanisms and language bonuses, read from a TOML file."""

import os
import tomllib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import takewhile
from pathlib import Path

from humourkit.errors import HumourkitError, InputError
from humourkit.languages import LANGUAGES, detect_language, find_language
from humourkit.prompts.validation import validate
from humourkit.prompts.wording import DATA, Wording, phrases_in, shipped_wordings
from humourkit.results import result
from humourkit.settings import read_toml_text

BOOK_LANGUAGE = "zh"
RECONSTRUCTION = DATA / BOOK_LANGUAGE / "reconstruction.toml"
BOOK_TEMPLATE = DATA / BOOK_LANGUAGE / "book-template.toml"
NO_MECHANISM = "none"
"""What stands for a mechanism's id where a text has none. No category may take it."""


class BookValuesError(HumourkitError):
    """The book's own values were asked for, and nobody has supplied them."""

    def __init__(self) -> None:
        super().__init__(
            "The values of 《相声的有限元》 are not shipped, and the reconstruction is no stand-in. "
            "If you own the book, write a blank file with `humourkit label taxonomy --template book.toml`, "
            "fill it in, and pass it as --taxonomy."
        )


@dataclass(frozen=True)
class TaxonomyEntry:
    """One category of a taxonomy: a mechanism, or a language bonus."""

    id: str
    name: str
    definition: str
    provenance: Mapping[str, str]
    """For each field, `attested`, `reconstructed` or, for a translation of attested words, `translated`."""
    group: str | None = None
    """`logical` or `imagistic`. A bonus has none."""
    g: float | None = None
    """A mechanism's seconds of laughter in the formula."""
    y: float | None = None
    """A bonus's multiplier in the formula."""
    english: str = ""
    """A gloss of the name, for an English reader of a taxonomy that has no English wording."""
    example: str = ""


@result
class Taxonomy:
    """The categories that jokes are labelled with, and the guidance that a model gets with them.

    A category is its id. Its name, definition and example, and the guidance, are those of `language`.
    """

    name: str
    origin: str
    """`reconstruction`, `book` or `custom`."""
    mechanisms: tuple[TaxonomyEntry, ...]
    bonuses: tuple[TaxonomyEntry, ...]
    guidance: Mapping[str, str]
    path: Path = field(compare=False)
    toml: str = field(repr=False)
    human_labels: Mapping[str, Mapping[str, Sequence[str]]]
    """For some public corpora, the categories that answer to each label, in place of the manifest's."""
    language: str
    """The code of the language that these categories and this guidance are in."""
    wordings: Mapping[str, Wording] = field(repr=False)
    """Its text in each language, by the language's code. The file's own comes first."""

    @property
    def title(self) -> str:
        """The name for every output. A reconstruction always says that it is one."""
        unsaid = self.origin == "reconstruction" and "reconstruction" not in self.name.lower()
        return f"{self.name} (reconstruction)" if unsaid else self.name

    @property
    def categories(self) -> tuple[TaxonomyEntry, ...]:
        """The mechanisms, and then the bonuses."""
        return self.mechanisms + self.bonuses

    @cached_property
    def ids(self) -> tuple[str, ...]:
        """The ids of the mechanisms, and then of the bonuses."""
        return tuple(category.id for category in self.categories)

    @property
    def names(self) -> dict[str, str]:
        """Each category's name, by its id."""
        return {category.id: category.name for category in self.categories}

    @property
    def languages(self) -> tuple[str, ...]:
        """The codes of the languages that it is worded in. The file's own comes first."""
        return tuple(self.wordings)

    def in_language(self, code: str) -> "Taxonomy":
        """Return the same taxonomy in a language's words, or as it is if it has no wording in that language.

        >>> english = load_taxonomy().in_language("en")
        >>> english.language, english.names["fallacy"], english.difference(load_taxonomy())
        ('en', 'Faulty logic', None)
        """
        if find_language(code).code == self.language or code not in self.wordings:
            return self
        # Back to the file, since only that knows which words are attested.
        written, wording = _as_written(self.toml, self.path, self.languages[0]), self.wordings[code]
        if code == written.language:
            return replace(written, wordings=self.wordings)

        def translated(category: TaxonomyEntry) -> TaxonomyEntry:
            provenance = {
                name: "translated" if how == "attested" and name in ("name", "definition") else how
                for name, how in category.provenance.items()
            }
            return replace(category, provenance=provenance, **vars(wording.categories[category.id]))

        return replace(
            self,
            mechanisms=tuple(map(translated, written.mechanisms)),
            bonuses=tuple(map(translated, written.bonuses)),
            guidance=wording.guidance,
            language=code,
        )

    def editable_toml(self) -> str:
        """Return a file for this taxonomy as it is worded now. A translation's has that language alone."""
        if self.language == self.languages[0]:
            return self.toml
        import tomlkit

        file = tomllib.loads(self.toml)
        file.pop("wording", None)
        file |= {"language": self.language, "guidance": dict(self.guidance)}
        for entry, category in zip(file["mechanisms"] + file["bonuses"], self.categories, strict=True):
            entry.pop("english", None)
            entry |= vars(self.wordings[self.language].categories[category.id])
            entry["provenance"] = tomlkit.inline_table()
            entry["provenance"].update(category.provenance)
        # The opening comment says whose the words are.
        credit = takewhile(lambda line: line.startswith("#"), self.toml.splitlines(keepends=True))
        return "".join(credit) + tomlkit.dumps(file)

    def names_of(self, category: TaxonomyEntry) -> tuple[str, ...]:
        """Return all that a category goes by: its gloss, its name in each language, and last its id."""
        names = (wording.categories[category.id].name for wording in self.wordings.values())
        return tuple(filter(None, (category.english, *names, category.id)))

    def id_of(self, name: str) -> str | None:
        """Return the id of the category that has this id, or this name in any language.

        Case, spaces, punctuation and Traditional characters make no difference. Any language's word for no
        mechanism gives `none`. A name that no category has, or that two share, gives None.

        >>> [load_taxonomy().id_of(name) for name in ("fallacy", "歪理", "faulty logic", "无", "satire")]
        ['fallacy', 'fallacy', 'fallacy', 'none', None]
        """
        from humourkit.text import normalise  # Here, so that showing a taxonomy does not wait for numpy.

        if name == NO_MECHANISM or name in self.ids:
            return name
        as_typed, normalised = self._ids_by_name
        found = as_typed.get(name) or normalised.get(normalise(name), set())
        return min(found) if len(found) == 1 else None

    @cached_property
    def _ids_by_name(self) -> tuple[dict[str, set[str]], dict[str, set[str]]]:
        from humourkit.text import normalise_all

        named = [(phrases_in(language.code)["none"], NO_MECHANISM) for language in LANGUAGES]
        named += [(name, category.id) for category in self.categories for name in self.names_of(category)]
        as_typed: dict[str, set[str]] = {}
        normalised: dict[str, set[str]] = {}
        for (name, own), plain in zip(named, normalise_all([name for name, _ in named]), strict=True):
            as_typed.setdefault(name, set()).add(own)
            normalised.setdefault(plain, set()).add(own)
        return as_typed, normalised

    def difference(self, other: "Taxonomy") -> str | None:
        """Return why labels under `other` mean something else, or None.

        Two taxonomies are the same if they have one title, the same ids in the same groups, and the same
        names and definitions in each language that both are worded in. Examples and values do not count.
        """
        if self.title != other.title:
            return f"one is {self.title} and the other {other.title}"
        shared = [code for code in self.wordings if code in other.wordings]
        ours, theirs = (
            {
                c.id: (c.group, [t.wordings[code].meaning_of(c.id) for code in shared or t.languages[:1]])
                for c in t.categories
            }
            for t in (self, other)
        )
        changed = [name for name in ours | theirs if ours.get(name) != theirs.get(name)]
        if changed and not shared and ours.keys() == theirs.keys():
            return f"one is worded only in {self.languages[0]} and the other only in {other.languages[0]}"
        return f"they differ on {', '.join(changed[:5])}" if changed else None

    def book_values(self) -> dict[str, float]:
        """Return the book's G for each mechanism and y for each bonus. Raises unless they are the book's."""
        values = {c.id: c.g or c.y for c in self.categories}
        if self.origin != "book" or not all(values.values()):
            raise BookValuesError
        return {name: value for name, value in values.items() if value}


def load_taxonomy(path: Taxonomy | Path | str | None = None) -> Taxonomy:
    """Return the taxonomy in a file, or by default the reconstruction. One that is loaded stays as it is.

    >>> len(load_taxonomy().mechanisms), len(load_taxonomy().bonuses)
    (10, 6)
    """
    if isinstance(path, Taxonomy):
        return path
    if path == "book" and not Path(path).exists():
        raise BookValuesError
    path = RECONSTRUCTION if path is None or path == "reconstruction" else Path(os.path.expanduser(path))  # noqa: PTH111
    return parse_taxonomy(read_toml_text(path), path)


def parse_taxonomy(toml: str, path: Path) -> Taxonomy:
    """Return the taxonomy in some TOML text. Errors name `path` as its file."""
    if toml == RECONSTRUCTION.read_text(encoding="utf-8"):
        return _as_written(toml, path, BOOK_LANGUAGE)
    table = tomllib.loads(toml)
    validate(table, path)
    definitions = [entry["definition"] for entry in table["mechanisms"] + table["bonuses"]]
    language = table.get("language") or detect_language([*definitions, *table["guidance"].values()])[0].code
    if language in table.get("wording", {}):
        raise InputError(
            f"{path} is itself in {language}, so [wording.{language}] cannot add that language. "
            'If the file is in another, say which in its first line, as in language = "en".'
        )
    return _as_written(toml, path, language)


def _as_written(toml: str, path: Path, language: str) -> Taxonomy:
    table = tomllib.loads(toml)
    own = Wording.from_table(table)
    # Our translations hold for our words alone. That takes in runs stored before there were any, and a copy
    # with new values. Once a word is edited, they would ask something else than the file does.
    ours = shipped_wordings() if own == shipped_wordings().get(language) else {}
    added = {code: Wording.from_table(wording) for code, wording in table.get("wording", {}).items()}
    return Taxonomy(
        name=table["name"],
        origin=table["origin"],
        mechanisms=tuple(TaxonomyEntry(**entry) for entry in table["mechanisms"]),
        bonuses=tuple(TaxonomyEntry(**entry) for entry in table["bonuses"]),
        guidance=table["guidance"],
        path=path,
        toml=toml,
        human_labels=table.get("human_labels", {}),
        language=language,
        wordings={language: own, **ours, **added},
    )
