"""Every command under one program, each with its shared options spread out and its paths expanded."""

import functools
import inspect
from collections.abc import Callable
from dataclasses import is_dataclass
from itertools import chain
from pathlib import Path
from typing import Annotated, Any

import typer
from typer.models import ArgumentInfo

from humourkit import __version__
from humourkit.cli.commands import (
    audit,
    benchmark,
    contamination,
    label,
    measure,
    review,
    rl,
    taxonomy,
    train,
    trust,
)
from humourkit.cli.console import APP_SETTINGS
from humourkit.settings import matching_paths


def _prepared(command: Callable[..., None]) -> Callable[..., None]:
    """An argument whose type is a dataclass becomes one option for each field, listed after the rest."""
    own = dict(inspect.signature(command).parameters)
    groups = {name: own.pop(name).annotation for name in list(own) if is_dataclass(own[name].annotation)}
    shared = {name: inspect.signature(group).parameters for name, group in reversed(groups.items())}
    everything = chain(own.values(), *(fields.values() for fields in shared.values()))
    parameters = [parameter.replace(kind=parameter.KEYWORD_ONLY) for parameter in everything]

    @functools.wraps(command)
    def gathered(**given: Any) -> None:
        options = {each.name: _expanded(given[each.name], each.annotation) for each in parameters}
        for name, group in groups.items():
            options[name] = group(**{field: options.pop(field) for field in shared[name]})
        command(**options)

    gathered.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    gathered.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return gathered


def _expanded(given: Any, annotation: Any) -> Any:
    """Windows shells expand neither ~ nor a pattern, so parameters that take paths do it themselves."""
    if isinstance(given, list) and all(isinstance(each, Path) for each in given):
        return [path for each in given for path in _matches(each)]
    if not isinstance(given, Path):
        return given
    # An option may name a file to write, which is never a pattern.
    found = _matches(given) if any(isinstance(mark, ArgumentInfo) for mark in annotation.__metadata__) else []
    return found[0] if len(found) == 1 else _from_home(given)


def _matches(pattern: Path) -> list[Path]:
    return matching_paths(str(_from_home(pattern)), Path()) or [_from_home(pattern)]


def _from_home(path: Path) -> Path:
    # Otherwise expanduser would take a name such as ~draft.csv for a user's.
    return path.expanduser() if path.parts[:1] == ("~",) else path


for _group in (taxonomy, audit, benchmark, contamination, label, train, trust, review, measure, rl):
    for _command in _group.app.registered_commands:
        _command.callback = _prepared(_command.callback)

app = typer.Typer(help="Audit and annotate humour corpora. Try: humourkit audit report demo", **APP_SETTINGS)
app.add_typer(audit.app, name="audit")
audit.app.add_typer(benchmark.app)
audit.app.add_typer(contamination.app)
app.add_typer(label.app, name="label")
label.app.add_typer(taxonomy.app)
label.app.add_typer(train.app)
label.app.add_typer(trust.app)
label.app.add_typer(review.app)
app.add_typer(measure.app, name="measure")
app.add_typer(rl.app, name="rl")
PROGRAMS = {"humourkit": app, "audit": audit.app, "label": label.app}


def _show_version(asked: bool) -> None:
    if asked:
        print(f"humourkit {__version__}")
        raise typer.Exit


@app.callback()
def _root(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version.")
    ] = False,
) -> None:
    pass
