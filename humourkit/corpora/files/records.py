"""Records in JSON and JSON Lines, in each of the shapes that people and pandas write."""

import json
import re
from collections.abc import Collection
from typing import Any

from humourkit.corpora.files.account import Account, Columns
from humourkit.corpora.files.cells import is_prose, sample_of, strings_in
from humourkit.corpora.files.grid import columns_in
from humourkit.corpora.table import Table
from humourkit.errors import InputError

_SPACE = re.compile(r"[\s\ufeff]*")
_PAIRS = json.JSONDecoder(strict=False, object_pairs_hook=list)  # This keeps both of two equal keys.


def json_values(text: str, where: str) -> list[Any]:
    """Return every JSON value in the text, whether there is one or one a line. Errors start with `where`."""
    decoder, values, at = json.JSONDecoder(strict=False), [], 0
    try:
        while (at := _SPACE.match(text, at).end()) < len(text):  # type: ignore[union-attr]
            value, at = decoder.raw_decode(text, at)
            values.append(value)
    except json.JSONDecodeError as error:
        raise InputError(f"{where}, line {error.lineno}: not valid JSON ({error.msg}).") from None
    except (RecursionError, ValueError):
        raise InputError(f"{where} holds JSON that is nested too deeply, or a number too long.") from None
    return values


def read_json(text: str, account: Account) -> Columns:
    """Return the columns of the records in a JSON text: objects, strings, or the rows of a table."""
    records = json_values(text, account.where)
    if re.search(r"\\u[dD][89a-fA-F]", text):  # Half of an emoji could not be written out again.
        mended, halves = re.subn("[\ud800-\udfff]", "\ufffd", json.dumps(records, ensure_ascii=False))
        records = json.loads(mended)
        account.notes += [f"Read {halves:,} broken surrogate pairs as U+FFFD."] if halves else []
    if len(records) == 1 and isinstance(records[0], dict):
        if len(records[0]) < len(_PAIRS.raw_decode(text, text.index("{"))[0]):
            raise InputError(f"{account.where} has one key more than once. Give each record its own.")
        records = _records_in(records[0], account)
    elif len(records) == 1 and isinstance(records[0], list):
        records = records[0]
    if _all(list, records) and not _all(dict, records[0]):
        return columns_in(dict(enumerate(records, 1)), account)
    if wrong := [number for number, record in enumerate(records, 1) if not isinstance(record, dict | str)]:
        raise InputError(f"{account.where}, record {wrong[0]}: expected an object or a string.")
    return dict(Table.from_records([{"text": r} if isinstance(r, str) else r for r in records]).columns)


def _records_in(value: dict[str, Any], account: Account) -> list[Any]:
    """The records in a file that is one object."""
    roles = {key: role for key in value if (role := account.headings.role(key))}
    lists = {key: item for key, item in value.items() if isinstance(item, list)}
    groups = {key: item for key, item in lists.items() if _all(dict, item)}
    is_record = any(role == "text" and isinstance(value[key], str) for key, role in roles.items())
    if "columns" in lists and _all(list, lists.get("data", [])):  # pandas' split layout.
        return [lists["columns"], *lists["data"]]
    if lists and not is_record:  # Lists of records or of texts, perhaps beside a version or a title.
        for key in [key for key in value if key not in (groups or lists)]:
            account.leave_out(f"key {key!r}", zip(strings_in(value[key])), "which holds no records")
        added = {key: {"group": key} if len(groups) > 1 else {} for key in groups}
        return [added[key] | record for key in groups for record in groups[key]] or _listed(lists, account)
    if groups:
        raise InputError(f"{account.where} may be one record, or hold many. Save them as a list.")
    if _all(dict, value.values()) and roles:  # pandas' default: column, then row.
        rows = dict.fromkeys(row for column in value.values() for row in column)
        return [{name: column.get(row) for name, column in value.items()} for row in rows]
    if _all(dict, value.values()):  # Records by their ids.
        return [{"key" if "id" in record else "id": key, **record} for key, record in value.items()]
    texts_by_id = not roles and _all(str, value.values()) and all(re.search(r"\d", key) for key in value)
    return [{"id": key, "text": text} for key, text in value.items()] if texts_by_id else [value]


def _listed(lists: dict[str, list[Any]], account: Account) -> list[Any]:
    """Lists of texts are classes, unless they are of one length and named as columns are."""
    roles, even = set(map(account.headings.role, lists)), len(set(map(len, lists.values()))) == 1
    texts = len(lists) > 1 and all(any(map(is_prose, sample_of(items))) for items in lists.values())
    unnamed = roles == {None} and all(_all(str, items) for items in lists.values())
    if unnamed or (texts and not (even and roles & {"text", "opening", "ending"})):
        account.notes.append("Took each key as the label of the texts under it.")
        return [{"text": text, "label": key} for key, items in lists.items() for text in items]
    if even and (account.options.text_column or not texts):
        return [dict(zip(lists, row, strict=True)) for row in zip(*lists.values(), strict=True)]
    raise InputError(f"{account.where} may hold classes or columns. Save records, or pass --text-column.")


def _all(kind: type, items: Collection[Any]) -> bool:
    return bool(items) and all(isinstance(item, kind) for item in items)
