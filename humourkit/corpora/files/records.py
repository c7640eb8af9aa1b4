"""JSON and JSON Lines."""

import json
import re
from collections import Counter
from dataclasses import replace
from itertools import chain
from typing import Any

from humourkit.corpora.files.body import table_of
from humourkit.corpora.files.cells import is_prose, sample_of, strings_in
from humourkit.corpora.files.grid import Grid
from humourkit.corpora.files.names import Headings
from humourkit.corpora.files.options import FileOptions
from humourkit.corpora.table import Skipped, Table, listed
from humourkit.errors import InputError

DEEPEST = 100
_CONTAINERS = {dict, list}
_SPACE = re.compile(r"[\s\ufeff]*")
_RECORD = re.compile(r"""\s*(\[\s*)?\{\s*("[^"\n]*"|'[^'\n]*')\s*:|\s*\[[\s\[]*"(\\.|[^"\\])*"\s*,""")
# As in {"jokes": […], "non_jokes": […]}, which are two classes and not two columns.
_OPPOSITE = re.compile(r"\bno[nt]?[-_ ]?jokes?\b|非笑[话話]", re.I)
_ESCAPED_SURROGATE = re.compile(r"\\u[dD][89a-fA-F]")
_SURROGATE = re.compile("[\ud800-\udfff]")


def looks_like_json(text: str) -> bool:
    """Whether a text file starts as JSON records do, or most of its first lines do."""
    lines = text[: 1 << 16].strip().split("\n", 20)[:20]
    return bool(_RECORD.match(text)) or 2 * sum(
        line.startswith("{") and bool(_RECORD.match(line)) for line in lines
    ) > len(lines)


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


def read_json(text: str, headings: Headings, options: FileOptions, where: str) -> Table:
    """The records in any of the usual layouts. Keys that hold none are in the table's `skipped`."""
    values, notes = json_values(text, where), []
    level = values if text.count("[") + text.count("{") > len(values) else []  # Flat records need no walk.
    for _ in range(DEEPEST):
        inner = (
            value.values() if type(value) is dict else value for value in level if type(value) in _CONTAINERS
        )
        level = [item for item in chain.from_iterable(inner) if type(item) in _CONTAINERS]
    if level:
        raise InputError(f"{where} holds JSON that is nested too deeply. The limit is {DEEPEST} levels.")
    if _ESCAPED_SURROGATE.search(text):
        mended, halves = _SURROGATE.subn("\ufffd", json.dumps(values, ensure_ascii=False))
        if halves:
            values = json.loads(mended)
            notes.append(f"Read {halves:,} broken surrogate pairs as U+FFFD.")
    records, unread = values, {}
    if len(values) == 1 and isinstance(values[0], dict):
        # A dictionary keeps only the last of two records under one key.
        pairs = json.JSONDecoder(strict=False, object_pairs_hook=list).raw_decode(text, text.index("{"))[0]
        if len(pairs) > len(values[0]):
            ((key, _),) = Counter(key for key, _ in pairs).most_common(1)
            raise InputError(f"{where} has the key {key[:40]!r} more than once. Give each its own.")
        records, read = _records_in(values[0], headings, notes)
        unread = {key: item for key, item in values[0].items() if key not in read}
        notes += [f"Read the records under {listed(read)}, and not {listed(unread)}."] if unread else []
    elif (
        values
        and all(isinstance(value, list) for value in values)
        and (len(values) == 1 or _are_records(values[0]))
    ):
        records = [record for value in values for record in value]
    if records and all(isinstance(record, list) for record in records):
        table = table_of(Grid(list(enumerate(records, 1))), headings, options, where)
    else:
        for number, record in enumerate(records, 1):
            if not isinstance(record, dict | str):
                raise InputError(
                    f"{where}, record {number}: expected an object or a string, not {record!r:.40}."
                )
        table = Table.from_records([{"text": r} if isinstance(r, str) else r for r in records])
    others = (Skipped.of(f"key {key!r}", zip(strings_in(item))) for key, item in unread.items())
    return replace(
        table, notes=(*notes, *table.notes), skipped=(*table.skipped, *(s for s in others if s.rows))
    )


def _are_records(items: list[Any]) -> bool:
    return bool(items) and all(isinstance(item, dict) for item in items)


def _records_in(value: dict[str, Any], headings: Headings, notes: list[str]) -> tuple[list[Any], list[str]]:
    """The records in a file that is one object, and the keys that they came from."""
    lists = {key: item for key, item in value.items() if isinstance(item, list)}
    named = [key for key in value if headings.role(key)]
    if lists.keys() >= {"columns", "data"} and all(isinstance(row, list) for row in lists["data"]):
        names = [*map(str, lists["columns"]), *map(str, range(max(map(len, lists["data"]), default=0)))]
        return [dict(zip(names, row, strict=False)) for row in lists["data"]], ["columns", "index", "data"]
    groups = [key for key, item in lists.items() if _are_records(item)]
    is_record = any(isinstance(value[key], str) and headings.role(key) == "text" for key in named)
    if groups and (not is_record or {"data", "jokes", "records", "rows", "train", "test"} & {*groups}):
        added = [{"group": key} if len(groups) > 1 else {} for key in groups]
        return [
            more | record for key, more in zip(groups, added, strict=True) for record in lists[key]
        ], groups
    if is_record:
        return [value], [key for key in value if key not in groups]
    roles = {headings.role(key) for key in lists}
    if lists and (len(lists) == len(value) or "text" in roles):
        even = len(set(map(len, lists.values()))) == 1
        are_texts = all(any(map(is_prose, sample_of(items))) for items in lists.values())
        are_columns = (
            even
            and ("text" in roles or roles >= {"opening", "ending"})
            and not _OPPOSITE.search(" ".join(lists))
        )
        if not are_columns and (are_texts or not named):
            notes.append("Took each key as the label of the texts under it.")
            return [{"text": text, "label": key} for key, texts in lists.items() for text in texts], list(
                lists
            )
        if even:
            return [dict(zip(lists, row, strict=True)) for row in zip(*lists.values(), strict=True)], list(
                lists
            )
    if not named and all(isinstance(text, str) and re.search(r"\d", key) for key, text in value.items()):
        return [{"id": key, "text": text} for key, text in value.items()], list(value)
    if not _are_records(list(value.values())):
        return [value], list(value)
    if named:  # pandas' default: column, then row.
        rows = dict.fromkeys(row for column in value.values() for row in column)
        return [{name: column.get(row) for name, column in value.items()} for row in rows], list(value)
    return [{"key" if "id" in record else "id": key, **record} for key, record in value.items()], list(value)
