"""The options that the measures share."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer
from typer import Option

from humourkit.cli.options import Reader
from humourkit.cli.running import FOUND, show_result, tell
from humourkit.errors import InputError

if TYPE_CHECKING:
    from humourkit.corpora.loading import Corpora
    from humourkit.measures import FramesResult, Jokes, ModelChoice, PunsResult, SurprisalResult

ModelName = Annotated[
    str | None,
    Option(
        "--model",
        help="A causal model's Hub name or folder, a preset or, with --base-url, the server's name for it. "
        "Default: distilbert/distilgpt2, which reads only English.",
    ),
]
Bos = Annotated[bool, Option("--bos/--no-bos", help="Start each text with the model's BOS token.")]
Limit = Annotated[int | None, Option(help="Score a seeded sample of this many rows.")]
Seed = Annotated[int, Option(help="Seeds the sample of rows, and any bootstrap.")]
Out = Annotated[Path | None, Option(help="Write each row's scores as CSV, JSONL, Parquet or xlsx.")]
Plot = Annotated[Path | None, Option(metavar="FILE.html", help="Write the plots as one page.")]


@dataclass(frozen=True)
class ModelPlace:
    """Where a model runs."""

    base_url: Annotated[str | None, Option(help="A vLLM server. Its key goes in HUMOURKIT_API_KEY.")] = None
    tokenizer: Annotated[
        str | None, Option(help="A server's tokenizer, if the model's name does not find it.")
    ] = None
    device: Annotated[str | None, Option(help="Such as cpu or cuda. Default: a GPU if there is one.")] = None
    dtype: Annotated[str | None, Option(help="float32, bfloat16 or float16. Default: float32.")] = None

    def choice(self, name: str | None) -> "ModelChoice":
        from humourkit.measures import ModelChoice
        from humourkit.settings import load_settings

        if self.base_url and not name:
            raise InputError("With --base-url, give the server's name for the model with --model.")
        return ModelChoice(name or ModelChoice.name, **vars(self), settings=load_settings())


@dataclass(frozen=True)
class JokeOptions:
    """Which rows to score, and where their punchlines are."""

    setup_column: Annotated[str | None, Option(help="Default: a column named setup, if there is one.")] = None
    punchline_column: Annotated[
        str | None, Option(help="Default: a column named punchline, if there is one.")
    ] = None
    split: Annotated[
        str, Option(help="Without those columns, the punchline is the last: sentence, turn or clause.")
    ] = "sentence"
    limit: Limit = None
    seed: Seed = 0

    def load(self, corpora: "Corpora", reader: Reader) -> "Jokes":
        from humourkit.measures import load_jokes

        return load_jokes(corpora, **vars(self), options=reader.file_options(), storage=reader.storage)


def one_source(names: Sequence[str] | None, text: str | None, example: str) -> None:
    if bool(names) == (text is not None):
        raise InputError(f"Give either a corpus or one text, as in: {example}")


@dataclass(frozen=True)
class Outputs:
    scores: Path | None
    plot: Path | None
    overwrite: bool
    tokens: Path | None = None

    def check(self, inputs: Sequence[Path]) -> None:
        """Before a model spends its time."""
        from humourkit.corpora.files import format_of
        from humourkit.corpora.writing import check_output
        from humourkit.reports.page.document import check_page_destination

        tables = [path for path in (self.scores, self.tokens) if path]
        if len({path.resolve() for path in tables}) < len(tables):
            raise InputError("--out and --tokens name one file. Give each its own.")
        for path in tables:
            check_output(path, inputs=inputs, overwrite=self.overwrite)
            if format_of(path) == ".txt":
                raise InputError(f"Scores have several columns, which {path} cannot hold. Use .csv.")
        if self.plot:
            check_page_destination(self.plot, inputs, self.overwrite)

    def deliver(
        self,
        result: "SurprisalResult | FramesResult | PunsResult",
        view: Iterable[Any],
        as_json: bool,
        **more: Any,
    ) -> None:
        from humourkit.corpora import write_table
        from humourkit.corpora.writing import write_rows
        from humourkit.measures.surprisal import TOKEN_COLUMNS, SurprisalResult
        from humourkit.reports.page.measures import write_plot

        if self.scores:
            notes = write_table(result.table, self.scores, inputs=result.files, overwrite=self.overwrite)
            tell(*notes, f"Wrote {self.scores}")
        if self.tokens and isinstance(result, SurprisalResult):
            tell(*write_rows(TOKEN_COLUMNS, result.token_rows(), self.tokens), f"Wrote {self.tokens}")
        if self.plot:
            write_plot(result, self.plot, overwrite=self.overwrite)
            tell(f"Wrote {self.plot}")
        show_result(result, view, as_json, **more)
        if result.failed:
            raise typer.Exit(FOUND)
