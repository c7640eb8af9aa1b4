"""JSON and JSON Lines."""

import json
import re
from dataclasses import replace
from typing import Any

from humourkit.corpora.files.columns import FileOptions
from humourkit.corpora.files.grid import table_from_grid
from humourkit.corpora.table import Skipped, Table
from humourkit.errors import InputError

_SPACE = re.compile(r"[\s\ufeff]*")
_ESCAPED_SURROGATE = re.compile(r"\\u[dD][89a-fA-F]")
_SURROGATE = re.compile("[\ud800-\udfff]")


def json_values(text: str, where: str) -> list[Any]:
    """Every JSON value in the text, whether there is one or one a line."""
    decoder, values, at = json.JSONDecoder(strict=False), [], 0
    try:
        while (at := _SPACE.match(text, at).end()) < len(text):  # type: ignore[union-attr]
            value, at = decoder.raw_decode(text, at)
            values.append(value)
    except json.JSONDecodeError as error:
        raise InputError(f"{where}, line {error.lineno}: not valid JSON ({error.msg}).") from None
    except (RecursionError, ValueError):
        raise InputError(
            f"{where} holds JSON that is nested too deeply, or a number that is too long."
        ) from None
    return values


def read_json(text: str, options: FileOptions, where: str) -> Table:
    values, notes = json_values(text, where), []
    if _ESCAPED_SURROGATE.search(text):
        mended, halves = _SURROGATE.subn("\ufffd", json.dumps(values, ensure_ascii=False))
        if halves:
            values = json.loads(mended)
            notes.append(f"Read {halves:,} broken surrogate pairs as U+FFFD.")
    skipped: list[Skipped] = []
    records = _records_in(values[0], options, notes, skipped) if len(values) == 1 else values
    if records and all(isinstance(record, list) for record in records):
        return table_from_grid(list(enumerate(records, 1)), options, where)
    for number, record in enumerate(records, 1):
        if not isinstance(record, dict | str):
            raise InputError(f"{where}, record {number}: expected an object or a string, not {record!r:.40}.")
    table = Table.from_records([{"text": r} if isinstance(r, str) else r for r in records], notes)
    table = replace(table, skipped=tuple(skipped))
    asked = re.split("[+,]", f"{options.text_column},{options.label_column},{options.id_column}")
    paths = [name for name in asked if name not in table.columns and name.partition(".")[0] in table.columns]
    return table.with_columns({path: [_nested(record, path) for record in records] for path in paths})


def _strings(value: Any) -> list[Any]:
    items = value.values() if isinstance(value, dict) else value
    return [s for item in items for s in _strings(item)] if isinstance(value, dict | list) else [value]


def _nested(value: Any, path: str) -> Any:
    for key in path.split("."):
        value = value.get(key) if isinstance(value, dict) else None
    return value


def _records_in(value: Any, options: FileOptions, notes: list[str], skipped: list[Skipped]) -> list[Any]:
    if isinstance(value, list):
        return value
    if not isinstance(value, dict):
        return [value]
    lists = {key: item for key, item in value.items() if isinstance(item, list)}
    if lists.keys() >= {"columns", "data"} and all(isinstance(row, list) for row in lists["data"]):
        return [dict(zip(map(str, lists["columns"]), row, strict=False)) for row in lists["data"]]
    groups = {key: item for key, item in lists.items() if item and all(isinstance(r, dict) for r in item)}
    if groups and not any(
        isinstance(item, str) and options.known_names([key]) for key, item in value.items()
    ):
        if ignored := [key for key in value if key not in groups]:
            notes.append(f"Read the records under {', '.join(groups)}, and not {', '.join(ignored)}.")
        skipped += [Skipped.of(f"key {key!r}", [[text] for text in _strings(value[key])]) for key in ignored]
        if len(groups) == 1:
            return next(iter(groups.values()))
        return [{"group": key, **record} for key, group in groups.items() for record in group]
    named = options.known_names(list(value))
    if lists and len(lists) == len(value) and not named:
        notes.append("Took each key as the label of the texts under it.")
        return [{"text": text, "label": key} for key, texts in lists.items() for text in texts]
    if lists and len(lists) == len(value) and len(set(map(len, lists.values()))) == 1:
        return [dict(zip(lists, row, strict=True)) for row in zip(*lists.values(), strict=True)]
    if not named and all(isinstance(text, str) and re.search(r"\d", key) for key, text in value.items()):
        return [{"id": key, "text": text} for key, text in value.items()]
    if value and all(isinstance(item, dict) for item in value.values()):
        if named:  # pandas' default: column, then row.
            rows = dict.fromkeys(row for column in value.values() for row in column)
            return [{name: column.get(row) for name, column in value.items()} for row in rows]
        return [{"id": key, **record} for key, record in value.items()]
    return [value]
