"""Every command, under one program."""

from typing import Annotated

import typer

from humourkit import __version__
from humourkit.cli.commands import audit, label, measure, review, trust
from humourkit.cli.console import APP_SETTINGS
from humourkit.cli.paths import expand_paths_in

app = typer.Typer(help="Audit and annotate humour corpora. Try: humourkit audit report demo", **APP_SETTINGS)
app.add_typer(audit.app, name="audit")
app.add_typer(label.app, name="label")
label.app.add_typer(trust.app)
label.app.add_typer(review.app)
app.add_typer(measure.app, name="measure")
expand_paths_in(app)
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
