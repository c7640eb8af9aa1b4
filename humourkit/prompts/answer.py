"""The form of a model's answer.

The primary mechanism is one letter, and every category is true or false. So each decision is made
in one token, whose alternatives give its probability.
"""

from typing import Any

from humourkit.prompts.taxonomy import Taxonomy

PRIMARY = "primary"
NO_MECHANISM_CODE = "N"
_LETTERS = "ABCDEFGHIJKLMOPQRST"


def mechanism_codes(taxonomy: Taxonomy) -> dict[str, str]:
    """The id of the mechanism that each letter stands for."""
    return {letter: mechanism.id for letter, mechanism in zip(_LETTERS, taxonomy.mechanisms, strict=False)}


def answer_schema(taxonomy: Taxonomy) -> dict[str, Any]:
    properties: dict[str, Any] = {
        PRIMARY: {"type": "string", "enum": [*mechanism_codes(taxonomy), NO_MECHANISM_CODE]}
    }
    properties |= {category.id: {"type": "boolean"} for category in taxonomy.categories}
    return {
        "type": "object",
        "properties": properties,
        "required": list(properties),
        "additionalProperties": False,
    }
