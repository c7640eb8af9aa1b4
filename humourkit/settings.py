"""A project's settings, from `humourkit.toml` or `[tool.humourkit]` in `pyproject.toml`.

They steer a gate, so a key that is misspelt or misplaced is an error, never a quiet default.
"""

import glob
import os
import re
import tomllib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from difflib import get_close_matches
from pathlib import Path
from typing import Any

from humourkit.errors import InputError

_KEYS = ("prompts", "evaluated", "models")
_DEEPEST = 50
# Parsing a dotted key takes memory by the square of its length.
_KEY_PART = r"""(?:[\w-]++|"[^"\n]*+"|'[^'\n]*+')"""
_DEEP_KEY = re.compile(rf"(?:^|[\[{{,])[ \t]*+(?:{_KEY_PART}[ \t]*+\.[ \t]*+){{1000}}", re.MULTILINE)

_FILE_OPTIONS = ("text_column", "id_column", "sheet", "encoding", "header", "layout", "skip_rows")


@dataclass(frozen=True)
class Evaluated:
    """An evaluated corpus: its name, path or pattern, and for a file the `FileOptions` to read it with."""

    name: str
    options: Mapping[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class Settings:
    """The prompts that the gate checks, the corpora that it checks them against, and the model presets."""

    prompts: tuple[Path, ...] | None = None
    """A pattern stays as it is, here and in `evaluated`: the gate expands it, and accounts for each file."""
    evaluated: tuple[Evaluated, ...] | None = None
    models: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)


def read_toml_text(path: Path) -> str:
    """Return a file's text, which is then known to parse as TOML. Otherwise raise InputError."""
    try:
        text = path.read_text(encoding="utf-8-sig")
        too_deep = _DEEP_KEY.search(text) or _depth_of(tomllib.loads(text)) > _DEEPEST
    except RecursionError:
        too_deep = True
    except UnicodeDecodeError:
        raise InputError(f"{path} is not UTF-8, as TOML must be. Save it as UTF-8.") from None
    except ValueError as error:
        raise InputError(f"{path} is not valid TOML: {error}") from None
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from None
    if too_deep:
        raise InputError(f"{path} is nested too deeply: its tables and lists may go {_DEEPEST} levels down.")
    return text


def _depth_of(value: Any) -> int:
    if not isinstance(value, dict | list):
        return 0
    return 1 + max(map(_depth_of, value.values() if isinstance(value, dict) else value), default=0)


def load_settings(start: Path | None = None) -> Settings:
    """Return the settings in `start` (by default the working folder) and above it, within the repository.

    Each key, and each model, comes from the nearest file that has it.
    """
    found: dict[str, Any] = {"models": {}}
    for path, table in _tables((start or Path.cwd()).resolve()):
        for key, value in table.items():
            if key not in _KEYS:
                raise InputError(f"{path}: unknown setting {key!r}. The settings are {', '.join(_KEYS)}.")
            if key == "models":
                found[key] = _models(value, path) | found[key]
            elif not isinstance(value, list):
                raise InputError(f'{path}: {key} must be a list, such as {key} = ["..."].')
            else:
                read = _prompts if key == "prompts" else _evaluated
                found.setdefault(key, tuple(read(entry, path) for entry in value))
    return Settings(**found)


def _tables(start: Path) -> Iterator[tuple[Path, dict[str, Any]]]:
    for folder in (start, *start.parents):
        if (folder / "humorkit.toml").is_file():
            raise InputError(f"Rename {folder / 'humorkit.toml'} to humourkit.toml, with two u's.")
        for path in (folder / "humourkit.toml", folder / "pyproject.toml"):
            if path.is_file():
                table = tomllib.loads(read_toml_text(path))
                tools = table.pop("tool", {})
                if not (isinstance(tools, dict) and isinstance(tools.get("humourkit", {}), dict)):
                    raise InputError(f"{path}: the settings must be a table, headed [tool.humourkit].")
                if misspelt := get_close_matches("humourkit", tools.keys() - {"humourkit"}, 1, 0.85):
                    raise InputError(f"{path}: write [tool.humourkit], not [tool.{misspelt[0]}].")
                nested = tools.get("humourkit", {})
                if path.name == "humourkit.toml":
                    yield path, table
                yield path, nested
        if (folder / ".git").exists():
            break


def _models(models: Any, path: Path) -> dict[str, Any]:
    if not (isinstance(models, dict) and all(isinstance(model, dict) for model in models.values())):
        raise InputError(f"{path}: each model must be a table, such as [models.my-model].")
    for name, model in models.items():
        env = model["env"] if isinstance(model.get("env"), dict) else {}
        if stray := [key for key in _KEYS if key in model or key in env]:
            raise InputError(f"{path}: {stray[0]} is inside [models.{name}]. Move it above that heading.")
    return models


def _prompts(entry: Any, path: Path) -> Path:
    if not isinstance(entry, str):
        raise InputError(f"{path}: each of the prompts must be a path in quotes.")
    return _placed(entry, path.parent)


def _evaluated(entry: Any, path: Path) -> Evaluated:
    options = dict(entry) if isinstance(entry, dict) else {"name": entry}
    name = options.pop("name", None)
    fitting = (
        key in _FILE_OPTIONS and isinstance(v, bool if key == "header" else str) for key, v in options.items()
    )
    if not isinstance(name, str) or not all(fitting):
        raise InputError(
            f"{path}: each evaluated corpus must be a name in quotes, "
            f"or a table of name and any of {', '.join(_FILE_OPTIONS)}."
        )
    place = _placed(name, path.parent)
    is_own = os.path.isfile(place) or (re.search(r"[*?[]", name) and not name.startswith("hf:"))  # noqa: PTH113
    return Evaluated(str(place) if is_own else name, options)


def _placed(name: str, folder: Path) -> Path:
    if folder.is_relative_to(Path.cwd()):  # Messages then name files as the user would.
        folder = folder.relative_to(Path.cwd())
    return folder / os.path.expanduser(name)  # noqa: PTH111 (Path's own may raise.)


def matching_paths(pattern: str, folder: Path) -> list[Path]:
    """Return what a shell makes of `pattern` in `folder`. Hidden names are left out, so no gate uses it."""
    if os.path.exists(folder / pattern):  # noqa: PTH110 (Path.exists raises when it is given a long text.)
        return [folder / pattern]
    return [folder / name for name in sorted(glob.glob(pattern, root_dir=folder, recursive=True))]  # noqa: PTH207
