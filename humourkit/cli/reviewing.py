"""`humourkit label`: review and import."""

import typer

app = typer.Typer()
