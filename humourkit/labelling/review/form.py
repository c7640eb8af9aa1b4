"""What a person answers. It is apart from a model's reply format, which may change between releases."""

from collections.abc import Mapping
from typing import Any

from humourkit.errors import InputError
from humourkit.labelling.answers import NO_MECHANISM, Answer
from humourkit.prompts import Taxonomy

FIELDS = ("primary", "further", "bonuses", "unsure", "note")
LONGEST_NOTE = 10_000


def form_schema(taxonomy: Taxonomy) -> dict[str, Any]:
    """Stored in each person's configuration, so a change here would shut them out of their runs."""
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
    return {name: getattr(answer, name) for name in FIELDS}


def answer_from(fields: Mapping[str, Any], taxonomy: Taxonomy) -> Answer:
    """Fields that fit the schema, in one spelling, so that equal choices make equal answers."""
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
