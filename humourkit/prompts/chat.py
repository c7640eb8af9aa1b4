"""The prompt. All but the joke is the same for every row and comes first, so a server computes it once."""

import json
from collections.abc import Mapping
from typing import Any

from humourkit.errors import InputError
from humourkit.prompts.taxonomy import Taxonomy, TaxonomyEntry
from humourkit.prompts.wording import DATA, phrases_in

# The form of a model's answer: true or false for each bonus, then the mechanisms as letters.
# Each decision is one token, whose alternatives give its probability. Letters keep the answer short, but
# bonuses are asked by name, because a small model does no better than chance under a shorter key.
MECHANISMS = "mechanisms"
MECHANISM_PLACES = 3
NO_MECHANISM_CODE = "N"
_LETTERS = "ABCDEFGHIJKLMOPQRST"


def mechanism_codes(taxonomy: Taxonomy) -> dict[str, str]:
    """Return the id of the mechanism that each letter of an answer stands for."""
    return {letter: mechanism.id for letter, mechanism in zip(_LETTERS, taxonomy.mechanisms, strict=False)}


def answer_schema(taxonomy: Taxonomy) -> dict[str, Any]:
    """Return the JSON schema of a model's answer under a taxonomy."""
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


def instructions_for(
    taxonomy: Taxonomy, language: str | None = None, *, spell_out_answer: bool = False
) -> str:
    """Return the system prompt for a taxonomy, in the language with this code or else in the taxonomy's.

    A taxonomy that has no wording in that language is asked about wholly in its own. With
    `spell_out_answer`, the prompt shows the answer's form, which is otherwise left to the schema.
    """
    taxonomy = taxonomy.in_language(language or taxonomy.language)
    phrases = phrases_in(taxonomy.language)
    coded = zip(mechanism_codes(taxonomy), taxonomy.mechanisms, strict=True)
    flags = "".join(f'"{bonus.id}": ?, ' for bonus in taxonomy.bonuses)
    form = f'{{{flags}"{MECHANISMS}": {json.dumps(["X"] * MECHANISM_PLACES)}}}'
    return (
        (DATA / taxonomy.language / "instructions.txt")
        .read_text(encoding="utf-8")
        .format(
            **{name: text.strip() for name, text in taxonomy.guidance.items()},
            mechanism_list="\n".join(f"{code}. {_entry(mechanism, phrases)}" for code, mechanism in coded),
            bonus_list="\n".join(f"- {_entry(bonus, phrases)}" for bonus in taxonomy.bonuses),
            answer_form=phrases["answer_form"].format(form=form) if spell_out_answer else "",
            none=NO_MECHANISM_CODE,
        )
        .strip()
    )


def messages_for(instructions: str, joke: str) -> list[dict[str, str]]:
    """Return the chat for one joke. It goes in as it was typed, since punctuation can be the joke."""
    return [{"role": "system", "content": instructions}, {"role": "user", "content": joke}]


def _entry(category: TaxonomyEntry, phrases: Mapping[str, str]) -> str:
    tags = phrases["between_tags"].join(filter(None, [category.id, phrases.get(category.group or "")]))
    example = phrases["example"].format(example=category.example) if category.example else ""
    return phrases["entry"].format(name=category.name, tags=tags, definition=category.definition) + example
