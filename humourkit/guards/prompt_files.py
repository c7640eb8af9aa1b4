"""Reading a prompt file as a model would come to see it, while keeping track of lines."""

import gzip
import io
import json
import re
import tomllib
import zlib
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any

from humourkit.corpora.files import format_of, json_values
from humourkit.errors import InputError
from humourkit.guards.encodings import texts_in, unescaped
from humourkit.guards.readings import Reading, readings_of
from humourkit.prompts import Taxonomy, instructions_for
from humourkit.results import result

MOST_BYTES = 16 << 20

# A string in a structured file: its line, its value, and whether it is a key.
_String = tuple[int, str, bool]

_JSON_STRING = re.compile(r'("[^"\\]*(?:\\.[^"\\]*)*")(\s*:)?', re.DOTALL)
_TOML_STRING = re.compile(
    r"""#[^\n]*|("{3}(?:\\.|[^\\])*?"{3,5}|'{3}.*?'{3,5}|"(?:\\.|[^"\\])*"|'[^']*')([ \t]*=)?""", re.DOTALL
)
# These two need no parser, because what they miss is still in the file's lines.
_CODE_STRING = re.compile(
    r"""(?<![^\W\dfbru])((?:"(?:\\.|[^"\\\n])*+"|'(?:\\.|[^'\\\n])*+'|`[^`\n]*`))(:)?"""
)
_CSV_CELL = re.compile(r"""\ *("(?:[^"]|"")*+"|[^,\n]+)""")
_QUOTED_CELL = re.compile(r'(?<![^,;\t\n])"(?:[^"]|"")*+"')
_JSON = (".json", ".jsonl", ".ndjson", ".ipynb")
_CODE = (
    ".py .js .mjs .cjs .jsx .ts .tsx .sh .bash .zsh .ps1 .r .rb .go .rs .java .kt .c .cpp .cs .php .lua .sql"
)


@result
class Prompt:
    """Text that a model will see, ready for `check_leakage`. Make one with `from_text`."""

    name: str
    readings: tuple[Reading, ...]
    """The file's own lines first, then other ways to run its text together. An empty file has none."""
    lines: int = 0
    """How many of its lines are not blank."""
    encodings: tuple[str, ...] = ()
    """The encodings that its file was read in."""
    records: int = 0
    """How many records it has, if it is JSON, JSON Lines, CSV or TSV. A header is one."""

    @staticmethod
    def from_text(text: str, name: str = "prompt") -> "Prompt":
        """Return the prompt whose text is `text`. A leak in it gives `name` as its file."""
        return _parsed(text, name)


def read_prompts(files: Iterable[Path | str]) -> list[Prompt]:
    """Return one prompt for each file. All are measured before any is parsed, so that a refusal is quick."""
    texts, room = {}, MOST_BYTES
    for path in map(Path, files):
        content = _content(path, room)
        texts[path] = texts_in(content) if len(content) <= room else {}
        room -= max(len(content), sum(map(len, set(texts[path].values()))))
        if room < 0:
            raise InputError(
                f"With {path}, the prompts are over the limit of {MOST_BYTES >> 20} MiB"
                + (", counting each encoding that it may be in" if len(texts[path]) > 2 else "")
                + ". Check fewer at a time, or compare a corpus with `humourkit audit overlap`."
            )
    return [_read(path, decoded) for path, decoded in texts.items()]


def prompts_of(taxonomy: Taxonomy) -> list[Prompt]:
    """Return all that a labelling model sees: the taxonomy's file, and its prompt in each language."""
    assembled = [
        _parsed(
            instructions_for(taxonomy, code), f"the labelling prompt ({code}) built from {taxonomy.title}"
        )
        for code in taxonomy.languages
    ]
    return [_parsed(taxonomy.toml, str(taxonomy.path), ".toml"), *assembled]


def _content(path: Path, room: int) -> bytes:
    """A file's bytes, unpacked. It reads one more than there is room for, and no further."""
    try:
        with path.open("rb") as file:
            content = file.read(room + 1)
        if len(content) <= room and content.startswith(b"\x1f\x8b"):
            content = gzip.GzipFile(fileobj=io.BytesIO(content)).read(room + 1)
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise InputError(f"{path} is not a whole gzip file: {error}.") from None
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from None
    if not content and not path.is_file():
        raise InputError(f"Nothing came from {path}. The command that writes to it may have failed.")
    return content


def _read(path: Path, texts: dict[str, str]) -> Prompt:
    if not texts:
        raise InputError(
            f"{path} is not plain text, so it cannot be checked. Save it as text, such as Markdown or CSV, "
            "or name only the files that a model sees."
        )
    name, prompts, errors = str(path), [], []
    for text in (distinct := dict.fromkeys(texts.values())):
        try:
            prompts.append(_parsed(text, name, format_of(path)))
        except InputError as error:  # A wrong encoding can break the syntax, and the right one will not.
            errors.append(error)
            prompts.append(_parsed(text, name))
    if len(errors) == len(distinct):
        raise InputError(f"{errors[0]}\nIf it is a template or has comments, add .txt or .j2 to its name.")
    # Blank in one encoding, it is blank.
    readings = prompts[0].readings and tuple(reading for prompt in prompts for reading in prompt.readings)
    return Prompt(name, readings, prompts[0].lines, tuple(texts), max(p.records for p in prompts))


def _parsed(text: str, name: str, suffix: str = "") -> Prompt:
    """Read the lines and then, where `suffix` names a format, the values and keys. Bad syntax is an error."""
    lines = tuple(enumerate(map(unescaped, text.split("\n")), 1))
    records = _records(text, name, suffix)
    strings = [(line, unescaped(string), is_key) for line, string, is_key in _strings(text, name, suffix)]
    if not text.strip(" \t\n{}[]").strip():
        return Prompt(name, ())
    keys = {key: (line, key) for line, key, is_key in reversed(strings) if is_key}
    values = tuple((line, value) for line, value, is_key in strings if not is_key)
    readings = [*readings_of(lines), *readings_of(values, are_fields=True), tuple(keys.values())]
    filled = sum(bool(line.strip()) for _, line in lines)
    return Prompt(name, tuple(filter(None, dict.fromkeys(readings))), filled, (), records)


def _records(text: str, name: str, suffix: str) -> int:
    """Count a file's records. For JSON, this is also what checks its syntax."""
    if suffix in (".csv", ".tsv"):  # A line break in a quoted cell ends no record.
        return sum(bool(line.strip()) for line in _QUOTED_CELL.sub("cell", text).split("\n"))
    values = json_values(text, name) if suffix in _JSON else []
    if len(values) != 1:
        return len(values)
    inner = values[0].values() if isinstance(values[0], dict) and suffix != ".jsonl" else values
    return sum(len(value) for value in inner if isinstance(value, list)) or 1


def _strings(text: str, name: str, suffix: str) -> Iterable[_String]:
    if suffix in _JSON:
        return _literals(_JSON_STRING, text, lambda literal: json.loads(literal, strict=False))
    if suffix == ".csv":
        return _literals(_CSV_CELL, text, lambda cell: cell.strip('"'))
    if suffix == ".toml":
        _checked(lambda: tomllib.loads(text), tomllib.TOMLDecodeError, name, "TOML")
        return _literals(_TOML_STRING, text, lambda literal: tomllib.loads(f"value = {literal}")["value"])
    if suffix in (".yaml", ".yml"):
        return _yaml_strings(text, name)
    return _literals(_CODE_STRING, text, lambda literal: literal[1:-1]) if suffix in _CODE.split() else ()


def _checked(parse: Callable[[], Any], invalid: type[Exception], name: str, syntax: str) -> Any:
    try:
        return parse()
    except invalid as error:
        raise InputError(f"{name} is not valid {syntax}: {' '.join(str(error).split())}") from None
    except RecursionError:
        raise InputError(f"{name} holds {syntax} that is nested too deeply.") from None


def _literals(pattern: re.Pattern[str], text: str, value_of: Callable[[str], str]) -> Iterator[_String]:
    line, counted_to = 1, 0
    for literal in pattern.finditer(text):
        line += text.count("\n", counted_to, literal.start())
        counted_to = literal.start()
        if literal[1]:
            yield line, value_of(literal[1]), literal.lastindex == 2


def _yaml_strings(text: str, name: str) -> Iterator[_String]:
    import yaml

    documents = _checked(lambda: list(yaml.compose_all(text, yaml.SafeLoader)), yaml.YAMLError, name, "YAML")
    waiting, seen = [(node, False) for node in reversed(documents)], set()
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
