"""Reading a prompt file as a model would come to see it, while keeping track of lines."""

import html
import json
import os
import re
import tomllib
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from humourkit.corpora.files import decode, format_of, json_values, read_bytes
from humourkit.errors import InputError
from humourkit.guards.fields import Passage, near_markup, without_markup
from humourkit.prompts import Taxonomy, instructions_for

# A string in a structured file: its line, its value, and whether it is a key.
_String = tuple[int, str, bool]

_JSON_STRING = re.compile(r'("[^"\\]*(?:\\.[^"\\]*)*")(\s*:)?', re.DOTALL)
_TOML_STRING = re.compile(
    r"""#[^\n]*|("{3}(?:\\.|[^\\])*?"{3,5}|'{3}.*?'{3,5}|"(?:\\.|[^"\\])*"|'[^']*')([ \t]*=)?""", re.DOTALL
)
_ESCAPE = re.compile(r"(?:\\u[0-9a-fA-F]{4})+|\\[nrt]")
_NOT_TEXT = {".pdf", ".rtf"}


@dataclass(frozen=True)
class Prompt:
    name: str
    readings: tuple[tuple[Passage, ...], ...]
    """The file's own lines first, then other ways to run its text together."""

    @staticmethod
    def from_text(text: str, name: str = "prompt") -> "Prompt":
        # Escapes and entities in a template or in source code reach the model as what they stand for.
        lines = (
            html.unescape(_ESCAPE.sub(lambda m: json.loads(f'"{m[0]}"'), line)) for line in text.split("\n")
        )
        passages = tuple(enumerate(lines, 1))
        return Prompt(name, (passages, *_both_ways(without_markup(near_markup(passages)))))


def _both_ways(fields: list[Passage]) -> list[tuple[Passage, ...]]:
    """Sorted keys put a punchline before its set-up, so fields are read backwards too."""
    return [tuple(fields), tuple(reversed(fields))] if fields else []


def read_prompts(paths: Iterable[Path | str]) -> list[Prompt]:
    """Read text, Markdown, JSON, YAML or TOML files. A folder stands for every visible file in it."""
    files: dict[Path, None] = {}
    for path in map(Path, paths):
        if not os.path.exists(path):  # noqa: PTH110 (Path.exists raises when it is given a long text.)
            hint = (
                " In Python, pass text as Prompt.from_text(text)."
                if len(str(path)) > 100 or not path.suffix
                else ""
            )
            raise InputError(f"There is no prompt file {str(path)[:100]}.{hint}")
        inside = sorted(path.rglob("*")) if path.is_dir() else []
        visible = [
            file
            for file in inside
            if file.is_file()
            and not any(p.startswith((".", "__pycache__")) for p in file.relative_to(path).parts)
        ]
        if path.is_dir() and not visible:
            raise InputError(f"The folder {path} holds no prompt file.")
        files |= dict.fromkeys(visible or [path])
    return [_read(path) for path in files]


def prompts_of(taxonomy: Taxonomy) -> list[Prompt]:
    """All that a labelling model sees: the taxonomy's file, and the instructions as assembled from it."""
    assembled = Prompt.from_text(
        instructions_for(taxonomy), f"the labelling prompt built from {taxonomy.title}"
    )
    return [_parsed(taxonomy.toml, str(taxonomy.path), ".toml"), assembled]


def _read(path: Path) -> Prompt:
    if format_of(path) in _NOT_TEXT or "\0" in (text := decode(read_bytes(path), None, str(path))[0]):
        raise InputError(f"{path} is not plain text, so it cannot be checked. Save the prompt as text.")
    return _parsed(text, str(path), format_of(path))


def _parsed(text: str, name: str, suffix: str) -> Prompt:
    plain = Prompt.from_text(text, name)
    if suffix not in _STRINGS:
        return plain
    strings = list(_STRINGS[suffix](text, name))
    values, keys = (
        tuple((line, s) for line, s, is_key in strings if is_key == wanted) for wanted in (False, True)
    )
    if not any(string.strip() for _, string, _ in strings) and suffix != ".toml":
        return Prompt(name, ())
    fields = without_markup(values)
    # A value is read as it stands too, in case what looks like markup in it is part of a joke.
    changed = tuple(sorted(set(values) - set(fields)))
    unique_keys = tuple({key: (line, key) for line, key in reversed(keys)}.values())
    return Prompt(name, (plain.readings[0], *_both_ways(fields), changed, unique_keys))


def _literals(pattern: re.Pattern[str], text: str, value_of: Callable[[str], str]) -> Iterator[_String]:
    line, counted_to = 1, 0
    for literal in pattern.finditer(text):
        line += text.count("\n", counted_to, literal.start())
        counted_to = literal.start()
        if literal[1]:
            yield line, value_of(literal[1]), literal[2] is not None


def _json_strings(text: str, name: str) -> Iterator[_String]:
    json_values(text, name)
    return _literals(_JSON_STRING, text, lambda literal: json.loads(literal, strict=False))


def _toml_strings(text: str, name: str) -> Iterator[_String]:
    try:
        tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        raise InputError(f"{name} is not valid TOML: {error}") from None
    return _literals(_TOML_STRING, text, lambda literal: tomllib.loads(f"value = {literal}")["value"])


def _yaml_strings(text: str, name: str) -> Iterator[_String]:
    import yaml

    try:
        waiting = [(node, False) for node in yaml.compose_all(text, yaml.SafeLoader)][::-1]
    except (yaml.YAMLError, RecursionError) as error:
        raise InputError(f"{name} is not valid YAML: {' '.join(str(error).split())}") from None
    seen = set()
    while waiting:
        node, is_key = waiting.pop()
        if node in seen:  # An alias repeats a node.
            continue
        seen.add(node)
        if isinstance(node, yaml.ScalarNode):
            yield node.start_mark.line + 1, node.value, is_key
        elif isinstance(node, yaml.MappingNode):
            waiting += [item for key, value in node.value for item in ((key, True), (value, False))][::-1]
        else:
            waiting += [(item, False) for item in node.value][::-1]


_STRINGS = {
    ".json": _json_strings,
    ".jsonl": _json_strings,
    ".ipynb": _json_strings,
    ".toml": _toml_strings,
    ".yaml": _yaml_strings,
    ".yml": _yaml_strings,
}
