"""A project's settings, from `humourkit.toml` or `[tool.humourkit]` in `pyproject.toml`."""

import tomllib
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from humourkit.errors import InputError

_KEYS = {"prompts": list, "evaluated": list, "models": dict}


@dataclass(frozen=True)
class Settings:
    prompts: tuple[Path, ...] | None = None
    evaluated: tuple[str, ...] | None = None
    models: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)


def read_toml_text(path: Path) -> str:
    """The text of a file that is known to parse as TOML."""
    try:
        text = path.read_text(encoding="utf-8-sig")
        tomllib.loads(text)
    except UnicodeDecodeError:
        raise InputError(f"{path} is not UTF-8, as TOML must be. Save it as UTF-8.") from None
    except tomllib.TOMLDecodeError as error:
        raise InputError(f"{path} is not valid TOML: {error}") from None
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from None
    return text


def load_settings(start: Path | None = None) -> Settings:
    """The nearest settings in `start` (the working folder) or above it, within the repository."""
    start = (start or Path.cwd()).resolve()
    for folder in (start, *start.parents):
        if (path := folder / "humourkit.toml").is_file():
            table = tomllib.loads(read_toml_text(path))
            return _parse(table["tool"].get("humourkit", table) if "tool" in table else table, path)
        if (path := folder / "pyproject.toml").is_file():
            tools = tomllib.loads(read_toml_text(path)).get("tool", {})
            if "humourkit" in tools:
                return _parse(tools["humourkit"], path)
        if (folder / ".git").exists():
            break
    return Settings()


def _parse(table: dict[str, Any], path: Path) -> Settings:
    # A misspelt key must not switch the gate off.
    for key, value in table.items():
        if key not in _KEYS:
            raise InputError(f"{path}: unknown setting {key!r}. The settings are {', '.join(_KEYS)}.")
        if _KEYS[key] is list and not (isinstance(value, list) and all(isinstance(v, str) for v in value)):
            raise InputError(f'{path}: {key} must be a list of strings, such as {key} = ["..."].')
        if _KEYS[key] is dict and not (
            isinstance(value, dict) and all(isinstance(v, dict) for v in value.values())
        ):
            raise InputError(f"{path}: each model must be a table, such as [models.my-model].")
    folder = path.parent
    prompts = evaluated = None
    if "prompts" in table:
        prompts = tuple(found for pattern in table["prompts"] for found in _expand(folder, pattern))
    if "evaluated" in table:
        evaluated = tuple(
            str(folder / name) if (folder / name).is_file() else name for name in table["evaluated"]
        )
    return Settings(prompts, evaluated, table.get("models", {}))


def _expand(folder: Path, pattern: str) -> list[Path]:
    """A pattern that matches nothing stays as it is, so that reading it fails."""
    full = folder / pattern
    if full.exists():
        return [full]
    return sorted(Path(full.anchor).glob(str(full.relative_to(full.anchor)))) or [full]
