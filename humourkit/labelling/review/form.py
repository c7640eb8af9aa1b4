"""The form that a person fills in: its fields, and its wording in each language.

It is apart from a model's reply format, which may change between releases.
"""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from humourkit.errors import InputError
from humourkit.labelling.answers import NO_MECHANISM, Answer
from humourkit.prompts import Taxonomy, TaxonomyEntry

FIELDS = ("primary", "further", "bonuses", "unsure", "note")
LONGEST_NOTE = 10_000
PAGE = Path(__file__).parent / "web" / "page"


def form_schema(taxonomy: Taxonomy) -> dict[str, Any]:
    """Return the JSON Schema of an answer. Each person's run stores it, so a change would shut them out."""
    mechanisms = [mechanism.id for mechanism in taxonomy.mechanisms]
    return {
        "type": "object",
        "properties": {
            "primary": {"enum": [*mechanisms, NO_MECHANISM]},
            "further": {"type": "array", "items": {"enum": mechanisms}},
            "bonuses": {"type": "array", "items": {"enum": [bonus.id for bonus in taxonomy.bonuses]}},
            "unsure": {"type": "boolean"},
            "note": {"type": "string"},
        },
        "required": list(FIELDS),
        "additionalProperties": False,
    }


def fields_of(answer: Answer) -> dict[str, Any]:
    """Return the parts of an answer that are on the form, by name."""
    return {name: getattr(answer, name) for name in FIELDS}


def answer_from(fields: Mapping[str, Any], taxonomy: Taxonomy) -> Answer:
    """Return the answer in `fields`, which fit the schema. Equal choices make equal answers, in any order."""
    further = set(fields["further"]) - {fields["primary"]}
    if further and fields["primary"] == NO_MECHANISM:
        raise InputError("a joke with no primary mechanism cannot have further ones")
    return Answer(
        primary=fields["primary"],
        further=tuple(mechanism.id for mechanism in taxonomy.mechanisms if mechanism.id in further),
        bonuses=tuple(bonus.id for bonus in taxonomy.bonuses if bonus.id in fields["bonuses"]),
        primary_probabilities=None,
        probabilities=None,
        unsure=fields["unsure"],
        # Half an emoji can be pasted, and no export could write it.
        note=fields["note"].encode("utf-8", "replace").decode().replace("\r\n", "\n").strip(),
    )


def gloss_of(category: TaxonomyEntry, taxonomy: Taxonomy, language: str) -> str:
    """Return what to show beside a category's name: its gloss, if that is all the English it has."""
    return category.english if language == "en" and language not in taxonomy.languages else ""


def words_in(language: str) -> dict[str, str]:
    """Return the wording of the page and the workbook in the language with this code."""
    words: dict[str, str] = json.loads((PAGE / "wording.json").read_text(encoding="utf-8"))[language]
    return words
