"""What a taxonomy says in one language, and the words of each language that go round it."""

import tomllib
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

DATA = Path(__file__).parent / "data"


@dataclass(frozen=True)
class CategoryWords:
    """What one category is called in one language, and how it is explained."""

    name: str
    definition: str
    example: str = ""


@dataclass(frozen=True)
class Wording:
    """All of a taxonomy's text in one language. Ids, groups and values are no part of it."""

    guidance: Mapping[str, str]
    categories: Mapping[str, CategoryWords]
    """Each category's words, by its id."""

    @staticmethod
    def from_table(table: Mapping[str, Any]) -> "Wording":
        """Return the wording in parsed TOML, which is a whole taxonomy's or one table of its `wording`."""
        entries = table.get("categories") or {e["id"]: e for e in table["mechanisms"] + table["bonuses"]}
        words = {
            name: CategoryWords(entry["name"], entry["definition"], entry.get("example", ""))
            for name, entry in entries.items()
        }
        return Wording(table["guidance"], words)

    def meaning_of(self, category: str) -> tuple[str, str]:
        """Return the words that say what a category's label means. An example only illustrates them."""
        return self.categories[category].name, self.categories[category].definition


@cache
def shipped_wordings() -> Mapping[str, Wording]:
    """Return the reconstruction's wording in each language that has one, by the language's code."""
    files = sorted(DATA.glob("*/reconstruction.toml"))
    return {file.parent.name: Wording.from_table(_table(file)) for file in files}


@cache
def phrases_in(language: str) -> Mapping[str, str]:
    """Return a language's form for a prompt's entries, and its words for the groups and for no mechanism."""
    return _table(DATA / language / "phrases.toml")


def _table(file: Path) -> dict[str, Any]:
    return tomllib.loads(file.read_text(encoding="utf-8"))
