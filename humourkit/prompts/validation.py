"""Checking that a taxonomy's file is complete, with a message that names each fault."""

import json
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from humourkit.errors import InputError
from humourkit.languages import LANGUAGES
from humourkit.prompts.wording import DATA


def validate(table: dict[str, Any], path: Path) -> None:
    """Raise InputError, naming `path` and each problem, unless parsed TOML is a complete taxonomy."""
    import jsonschema

    schema = json.loads((DATA / "taxonomy.schema.json").read_text(encoding="utf-8"))
    problems = [
        f"{_place(list(error.absolute_path))} is blank"
        if error.instance in ("", 0)
        else f"{_place(list(error.absolute_path))}: {error.message[-160:]}"
        for error in jsonschema.Draft202012Validator(schema).iter_errors(table)
    ]
    if not problems:
        entries = table["mechanisms"] + table["bonuses"]
        ids = [entry["id"] for entry in entries]
        problems += [f"the id {name!r} is used twice" for name in dict.fromkeys(ids) if ids.count(name) > 1]
        problems += _mapping_problems(table.get("human_labels", {}), ids)
        problems += _wording_problems(table, ids)
        if table["origin"] == "book":
            problems += [
                f'{entry["id"]} has reconstructed fields, so origin cannot be "book"'
                for entry in entries
                if "reconstructed" in entry["provenance"].values()
            ]
    if problems:
        more = f"; and {len(problems) - 5} more" if len(problems) > 5 else ""
        raise InputError(f"{path} is not a complete taxonomy: {'; '.join(problems[:5])}{more}.")


def _wording_problems(table: Mapping[str, Any], ids: Sequence[str]) -> Iterator[str]:
    codes, wordings = [language.code for language in LANGUAGES], table.get("wording", {})
    for code in filter(None, [table.get("language"), *wordings]):
        if code not in codes:
            yield f"the language {code!r} is not {' or '.join(codes)}"
    for code, wording in wordings.items():
        if lacking := [name for name in ids if name not in wording["categories"]]:
            yield f"wording {code} has nothing for {', '.join(lacking[:5])}"
        if unknown := [name for name in wording["categories"] if name not in ids]:
            yield f"wording {code} has {', '.join(unknown[:5])}, which no category has as its id"


def _mapping_problems(
    mappings: Mapping[str, Mapping[str, Sequence[str]]], ids: Sequence[str]
) -> Iterator[str]:
    for corpus, mapping in mappings.items():
        from humourkit.corpora.public.manifest import yardsticks  # Slow to load, and seldom needed.

        if corpus not in (known := yardsticks()):
            yield f"human_labels: {corpus!r} is not one of {', '.join(known)}"
            continue
        for label, names in mapping.items():
            if label not in (labels := known[corpus].categories):
                yield f"human_labels {corpus}: {label!r} is not one of {', '.join(labels)}"
            for name in (name for name in names if name not in ids):
                yield f"human_labels {corpus} {label} names {name!r}, which is not a category's id"


def _place(path: list[str | int]) -> str:
    return " ".join(str(step + 1) if isinstance(step, int) else step for step in path) or "the file"
