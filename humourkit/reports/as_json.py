"""Results as JSON. A result's fields are its keys, but for the few that scripts know by another shape."""

import dataclasses
import json
import math
import re
from collections.abc import Mapping
from enum import Enum
from pathlib import Path
from typing import Any

from humourkit.corpora import Corpus, LabelKind, Missing, Row, Table

_UNSAFE = re.compile("[\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff]|#(?=#\\w*\\[)")


def to_json(result: Any, *, ascii_only: bool = False, **more: Any) -> str:
    document = {**_plain(result), **_plain(more)}
    text = json.dumps(document, ensure_ascii=ascii_only, allow_nan=False, indent=2)
    return _UNSAFE.sub(lambda unsafe: f"\\u{ord(unsafe[0]):04x}", text)


def _plain(value: Any) -> Any:
    if isinstance(value, Enum | Path):
        return str(value)
    if value is None or isinstance(value, str | int):
        return value
    if isinstance(value, float):
        return value if math.isfinite(value) else None
    if isinstance(value, Mapping):
        return {str(key): _plain(item) for key, item in value.items()}
    if isinstance(value, Corpus):
        return {"name": value.name, "rows": len(value)}
    if dataclasses.is_dataclass(value):
        return _fields(value)
    return list(map(_plain, sorted(value) if isinstance(value, set | frozenset) else value))


def _fields(result: Any) -> dict[str, Any]:
    shaped: dict[str, Any] = (
        {"check": result.check} if isinstance(getattr(result, "check", None), str) else {}
    )
    for field in dataclasses.fields(result):
        name, value = field.name, getattr(result, field.name)
        if not field.repr or isinstance(value, Table):
            continue
        if isinstance(value, LabelKind):
            shaped |= {
                "label_kind": value.name,
                "label_meaning": value.explain(),
                "label_caution": value.caution,
            }
        elif isinstance(value, Row) and name == "row":
            shaped |= {"row": value.name, **_fields(value)}
        elif name == "missing":
            absent: tuple[Missing, ...] = value
            shaped |= {
                "missing": [part.name for part in absent],
                "why_missing": [part.reason for part in absent],
            }
        else:
            shaped[name] = _plain(value)
    return shaped
