"""Windows shells expand neither ~ nor a pattern, so parameters that take paths do it themselves."""

import functools
import inspect
from collections.abc import Callable
from pathlib import Path
from typing import Any

import typer
from typer.models import ArgumentInfo

from humourkit.settings import matching_paths


def expand_paths_in(app: typer.Typer) -> None:
    """Make every command under `app` do so."""
    for command in app.registered_commands:
        command.callback = command.callback and _expanding(command.callback)
    for group in app.registered_groups:
        if group.typer_instance:
            expand_paths_in(group.typer_instance)


def _expanding(command: Callable[..., Any]) -> Callable[..., Any]:
    parameters = inspect.signature(command).parameters

    def expanded(name: str, given: Any) -> Any:
        if isinstance(given, list) and all(isinstance(each, Path) for each in given):
            return [path for each in given for path in _matches(each)]
        if not isinstance(given, Path):
            return given
        # An option may name a file to write, which is never a pattern.
        marks = getattr(parameters[name].annotation, "__metadata__", ())
        found = _matches(given) if any(isinstance(mark, ArgumentInfo) for mark in marks) else []
        return found[0] if len(found) == 1 else _from_home(given)

    @functools.wraps(command)
    def with_paths(**options: Any) -> Any:
        return command(**{name: expanded(name, given) for name, given in options.items()})

    return with_paths


def _matches(pattern: Path) -> list[Path]:
    return matching_paths(str(_from_home(pattern)), Path()) or [_from_home(pattern)]


def _from_home(path: Path) -> Path:
    # Otherwise expanduser would take a name such as ~draft.csv for a user's.
    return path.expanduser() if path.parts[:1] == ("~",) else path
