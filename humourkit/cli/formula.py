"""`humourkit measure`: formula."""

import typer

app = typer.Typer()
