"""The form of a model's answer: true or false for each bonus, then the mechanisms as letters.

Each decision is one token, whose alternatives give its probability. Letters keep the answer short, but
bonuses are asked by name, because a small model picks a bonus's letter no better than chance.
"""

from typing import Any

from humourkit.errors import InputError
from humourkit.prompts.taxonomy import Taxonomy

MECHANISMS = "mechanisms"
MECHANISM_PLACES = 3
NO_MECHANISM_CODE = "N"
_LETTERS = "ABCDEFGHIJKLMOPQRST"


def mechanism_codes(taxonomy: Taxonomy) -> dict[str, str]:
    """The id of the mechanism that each letter stands for."""
    return {letter: mechanism.id for letter, mechanism in zip(_LETTERS, taxonomy.mechanisms, strict=False)}


def answer_schema(taxonomy: Taxonomy) -> dict[str, Any]:
    properties: dict[str, Any] = {bonus.id: {"type": "boolean"} for bonus in taxonomy.bonuses}
    if MECHANISMS in properties:
        raise InputError(f"A bonus cannot have the id {MECHANISMS!r}, which the answer uses. Rename it.")
    # The length is fixed, so that "no more" is a letter with a probability like the others.
    properties[MECHANISMS] = {
        "type": "array",
        "items": {"type": "string", "enum": [*mechanism_codes(taxonomy), NO_MECHANISM_CODE]},
        "minItems": MECHANISM_PLACES,
        "maxItems": MECHANISM_PLACES,
    }
    return {
        "type": "object",
        "properties": properties,
        "required": list(properties),
        "additionalProperties": False,
    }
