"""`humourkit measure`: surprisal, frames and puns."""

import typer

app = typer.Typer()
