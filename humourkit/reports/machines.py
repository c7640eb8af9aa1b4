"""Results for programs to read: JSON, and GitHub's annotations."""

import json
import math
import os
import re
from collections.abc import Iterator, Mapping
from dataclasses import fields, is_dataclass
from enum import Enum
from pathlib import Path
from typing import TYPE_CHECKING, Any

from humourkit.corpora import Corpus, LabelKind, Missing, Row, Table
from humourkit.wording import one_line

if TYPE_CHECKING:
    from humourkit.guards import LeakageResult

_UNSAFE = re.compile("[\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff]|#(?=#\\w*\\[)")
_PARTS_MISSING = tuple[Missing, ...]


def to_json(result: Any, *, ascii_only: bool = False, **more: Any) -> str:
    """Return a result as one JSON object, whose keys are its fields and those of `more`. NaN is null."""
    text = json.dumps(_plain(result) | _plain(more), ensure_ascii=ascii_only, allow_nan=False, indent=2)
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
    if is_dataclass(value):
        return _record(value)
    return list(map(_plain, sorted(value) if isinstance(value, set | frozenset) else value))


def _record(record: Any) -> dict[str, Any]:
    """A field is a key, but a field of one of three types is spread over several keys."""
    # Known by name, since importing the audit's classes would slow the leak check.
    kinds = [base.__name__ for base in type(record).__mro__]
    keys: dict[str, Any] = {"check": record.check} if "Finding" in kinds else {}
    # A record is about the first row that it holds, unless it is about a pair.
    about_a_row = "Match" not in kinds
    for field in fields(record):
        value = getattr(record, field.name)
        if not field.repr or isinstance(value, Table):
            continue
        if isinstance(value, LabelKind):
            keys |= {
                "label_kind": value.name,
                "label_meaning": value.explain(),
                "label_caution": value.caution,
            }
        elif isinstance(value, Row) and about_a_row:
            keys, about_a_row = keys | {"row": value.name} | _record(value), False
        elif field.type == _PARTS_MISSING:
            keys |= {"missing": [part.name for part in value], "why_missing": [part.reason for part in value]}
        else:
            keys[field.name] = _plain(value)
    return keys


def github_annotations(result: "LeakageResult") -> Iterator[str]:
    """Yield the first 50 leaks as workflow commands, which put a note on the line in a pull request."""
    root = Path(os.environ.get("GITHUB_WORKSPACE", ".")).resolve()
    for leak in result.leaks[:50]:
        path = Path(leak.file).resolve()
        file = path.relative_to(root).as_posix() if path.is_relative_to(root) else leak.file
        message = f"Gives away {leak.row.name} (similarity {leak.similarity:.3f}): {leak.row.text}"
        place = f"file={_escaped(file, ':,')},line={leak.line}"
        yield f"::error {place},title=Prompt leak::{_escaped(one_line(message, 300))}"


def _escaped(text: str, also: str = "") -> str:
    return re.sub(f"[%\r\n{also}]", lambda mark: f"%{ord(mark[0]):02X}", text)
