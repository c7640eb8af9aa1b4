"""Every command, under one program."""

from typing import Annotated

import typer

from humourkit import __version__
from humourkit.cli import auditing, formula, labelling, measuring, reviewing, studying, trusting
from humourkit.cli.paths import expand_paths_in
from humourkit.cli.running import APP_SETTINGS

app = typer.Typer(help="Audit and annotate humour corpora. Try: humourkit audit report demo", **APP_SETTINGS)
app.add_typer(auditing.app, name="audit")
app.add_typer(labelling.app, name="label")
labelling.app.add_typer(trusting.app)
labelling.app.add_typer(reviewing.app)
labelling.app.add_typer(studying.app)
measure = typer.Typer(help="Measure surprisal, frames, puns and theoretical laughter time.", **APP_SETTINGS)
measure.add_typer(measuring.app)
measure.add_typer(formula.app)
app.add_typer(measure, name="measure")
expand_paths_in(app)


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
