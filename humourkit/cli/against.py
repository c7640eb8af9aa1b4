"""`--against a.csv b.csv` would make the second corpus a prompt, and the gate would then pass."""

from pathlib import Path
from typing import Any

from typer.core import TyperCommand

from humourkit.errors import InputError

_TABLES = {".csv", ".tsv", ".parquet", ".xlsx", ".xls", ".gz"}


class LeakageCommand(TyperCommand):
    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        words = [part for word in args for part in (word.split("=", 1) if word.startswith("--") else [word])]
        for option, corpus, following in zip(words, words[1:], words[2:], strict=False):
            suffix = Path(following).suffix.lower()
            alike = suffix in _TABLES or (suffix and suffix == Path(corpus).suffix.lower())
            if (
                option == "--against"
                and alike
                and not following.startswith("-")
                and not ctx.resilient_parsing
            ):
                raise InputError(
                    f"Is {following} a corpus or a prompt? Repeat --against for each corpus, or put a "
                    "pattern in quotes: --against 'data/*.csv'. Name a prompt before --against."
                )
        return super().parse_args(ctx, args)
