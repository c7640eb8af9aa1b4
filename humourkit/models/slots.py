"""A JSON schema as fixed text with slots, so that a model in this process is asked only for the choices."""

import json
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from humourkit.errors import ModelError


@dataclass(frozen=True)
class Slot:
    lead: str
    """The fixed text before the choice."""
    choices: tuple[str, ...]


def slots_of(schema: Mapping[str, Any]) -> tuple[list[Slot], str]:
    """The slots in order, and the fixed text after the last."""
    slots, lead = [], ""
    for piece in _pieces(schema):
        if isinstance(piece, str):
            lead += piece
        else:
            # Tokenisers join a space to the word after it.
            space = " " if lead.endswith(" ") else ""
            slots.append(Slot(lead.removesuffix(space), tuple(space + choice for choice in piece)))
            lead = ""
    return slots, lead


def _pieces(schema: Mapping[str, Any]) -> Iterator[str | list[str]]:
    match schema:
        case {"type": "object", "properties": properties}:
            for at, (key, value) in enumerate(properties.items()):
                yield f"{', ' if at else '{'}{json.dumps(key, ensure_ascii=False)}: "
                yield from _pieces(value)
            yield "}"
        case {"type": "array", "items": item, "minItems": least, "maxItems": most} if least == most:
            for at in range(most):
                yield ", " if at else "["
                yield from _pieces(item)
            yield "]"
        case {"type": "string", "enum": choices}:
            yield from ('"', list(choices), '"')
        case {"type": "boolean"}:
            yield ["true", "false"]
        case _:
            raise ModelError(f"A model in this process cannot be held to the schema {json.dumps(schema)}.")
