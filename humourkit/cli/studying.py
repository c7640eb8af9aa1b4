"""`humourkit label`: study."""

import typer

app = typer.Typer()
