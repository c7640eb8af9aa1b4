"""`humourkit measure`: surprisal, frames, puns and formula."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer
from typer import Argument, Option

from humourkit.cli.console import APP_SETTINGS, show, tell
from humourkit.cli.failures import FOUND
from humourkit.cli.options import AsJson, Formula, OptionalCorpora, Overwrite, Reader
from humourkit.defaults import RESAMPLES
from humourkit.errors import InputError

if TYPE_CHECKING:
    from humourkit.corpora.loader import Corpora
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


@dataclass(frozen=True)
class _ModelPlace:
    """Where a model runs."""

    base_url: Annotated[str | None, Option(help="A vLLM server. Its key goes in HUMOURKIT_API_KEY.")] = None
    tokenizer: Annotated[
        str | None, Option(help="A server's tokenizer, if the model's name does not find it.")
    ] = None
    device: Annotated[str | None, Option(help="Such as cpu or cuda. Default: a GPU if there is one.")] = None
    dtype: Annotated[str | None, Option(help="float32, bfloat16 or float16. Default: float32.")] = None

    def choice(self, name: str | None) -> "ModelChoice":
        from humourkit.labelling.labellers import LABELLERS
        from humourkit.measures import ModelChoice
        from humourkit.settings import load_settings

        if name in LABELLERS and not self.base_url:
            raise InputError(f"{name} gives labels, not probabilities of words. Name a language model.")
        if self.base_url and not name:
            raise InputError("With --base-url, give the server's name for the model with --model.")
        return ModelChoice(name or ModelChoice.name, **vars(self), settings=load_settings())


@dataclass(frozen=True)
class _JokeOptions:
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


def _one_source(names: Sequence[str] | None, text: str | None, example: str) -> None:
    if bool(names) == (text is not None):
        raise InputError(f"Give either a corpus or one text, as in: {example}")


@dataclass(frozen=True)
class _Outputs:
    """Where a measure's result goes."""

    out: Annotated[Path | None, Option(help="Write each row's scores as CSV, JSONL, Parquet or xlsx.")] = None
    plot: Annotated[Path | None, Option(metavar="FILE.html", help="Write the plots as one page.")] = None
    overwrite: Overwrite = False
    as_json: AsJson = False

    def check(self, inputs: Sequence[Path], tokens: Path | None = None) -> None:
        """Before a model spends its time."""
        from humourkit.corpora.files import format_of
        from humourkit.corpora.writer import check_output
        from humourkit.reports.page import check_page_destination

        tables = [path for path in (self.out, tokens) if path]
        if len({path.resolve() for path in tables}) < len(tables):
            raise InputError("--out and --tokens name one file. Give each its own.")
        for path in tables:
            check_output(path, inputs=inputs, overwrite=self.overwrite)
            if format_of(path) == ".txt":
                raise InputError(f"Scores have several columns, which {path} cannot hold. Use .csv.")
        if self.plot:
            check_page_destination(self.plot, inputs, self.overwrite)

    def deliver(self, result: "SurprisalResult | FramesResult | PunsResult", **keys: Any) -> None:
        from humourkit.corpora import write_table
        from humourkit.reports.page.measures import write_plot

        if self.out:
            notes = write_table(result.table, self.out, inputs=result.files, overwrite=self.overwrite)
            tell(*notes, f"Wrote {self.out}")
        if self.plot:
            write_plot(result, self.plot, overwrite=self.overwrite)
            tell(f"Wrote {self.plot}")
        show(result, self.as_json, keys)
        if result.failed:
            raise typer.Exit(FOUND)


app = typer.Typer(help="Measure surprisal, frames, puns and theoretical laughter time.", **APP_SETTINGS)


@app.command()
def surprisal(
    reader: Reader,
    place: _ModelPlace,
    rows: _JokeOptions,
    outputs: _Outputs,
    names: OptionalCorpora = None,
    text: Annotated[str | None, Option(help="One text, in place of a corpus.")] = None,
    punchline: Annotated[str | None, Option(help="The punchline, if --text is only the set-up.")] = None,
    model: ModelName = None,
    bos: Bos = True,
    tokens: Annotated[Path | None, Option(help="Write a record for each token, in the same formats.")] = None,
) -> None:
    """Bits for each token under a language model. Gives the punchline's mean and its spike too."""
    from humourkit.corpora.writer import write_rows
    from humourkit.measures import measure_surprisal, one_joke
    from humourkit.measures.surprisal import TOKEN_COLUMNS

    _one_source(names, text, 'measure surprisal --text "A set-up. A punchline."')
    if text is not None:
        jokes = one_joke(text, punchline, split=rows.split)
    elif punchline is not None:
        raise InputError("--punchline goes with --text. For a corpus, use --punchline-column.")
    else:
        jokes = rows.load(names or (), reader)
    outputs.check(jokes.files, tokens)
    result = measure_surprisal(jokes, place.choice(model), bos=bos, progress=True)
    if tokens:
        tell(*write_rows(TOKEN_COLUMNS, result.token_rows(), tokens), f"Wrote {tokens}")
    outputs.deliver(result, **{"tokens": result.texts[0].tokens} if len(jokes.items) == 1 else {})


@app.command()
def frames(
    reader: Reader,
    place: _ModelPlace,
    rows: _JokeOptions,
    outputs: _Outputs,
    names: OptionalCorpora = None,
    model: ModelName = None,
    bos: Bos = True,
    frame: Annotated[
        list[str] | None,
        Option(
            help="A shipped wording: wellknown (the default), neutral, stage, book or purpose. Repeatable."
        ),
    ] = None,
    sweep: Annotated[
        bool, Option("--sweep", help="Try every shipped wording, with Holm's correction.")
    ] = False,
    frames_file: Annotated[
        Path | None, Option(help='Your own wordings in TOML, as name = { joke = "…", memo = "…" }.')
    ] = None,
    language: Annotated[str | None, Option(help="en or zh. Default: that of most rows.")] = None,
    group_column: Annotated[
        str | None, Option(help="Default: group or category, or else the labels.")
    ] = None,
    control: Annotated[
        list[str] | None, Option(help="A group, or one of the corpora, that is not jokes. Default: control.")
    ] = None,
    incongruous_column: Annotated[str | None, Option(help="Default: foil_incongruous.")] = None,
    literal_column: Annotated[str | None, Option(help="Default: foil_literal.")] = None,
    resamples: Annotated[int, Option(help="How many bootstrap resamples.")] = RESAMPLES,
) -> None:
    """How much cheaper a punchline gets when announced as a joke. With no corpus, runs our examples."""
    from humourkit.measures import FrameDesign, example_jokes, measure_frames, read_frames

    jokes = rows.load(names or example_jokes(language).sample.selection, reader)
    outputs.check([*jokes.files, *([frames_file] if frames_file else [])])
    result = measure_frames(
        jokes,
        place.choice(model),
        frames=[*(frame or ()), *(read_frames(frames_file) if frames_file else ())],
        sweep=sweep,
        design=FrameDesign(group_column, control or (), incongruous_column, literal_column),
        language=language,
        bos=bos,
        resamples=resamples,
        seed=rows.seed,
        progress=True,
    )
    outputs.deliver(result)


@app.command()
def puns(
    reader: Reader,
    place: _ModelPlace,
    outputs: _Outputs,
    names: OptionalCorpora = None,
    text: Annotated[str | None, Option(help="One sentence, in place of a corpus.")] = None,
    word: Annotated[str | None, Option(help="With --text, the pun word as it is written there.")] = None,
    alternative: Annotated[str | None, Option(help="With --text, the word that it sounds like.")] = None,
    word_column: Annotated[str | None, Option(help="Default: pun_word.")] = None,
    alternative_column: Annotated[str | None, Option(help="Default: alternative.")] = None,
    as_published: Annotated[
        bool,
        Option("--as-published", help="Keep only the all-words-relevant term, as the authors' outputs do."),
    ] = False,
    automatic: Annotated[
        bool, Option("--automatic", help="Use models even if the corpus has ratings.")
    ] = False,
    model: Annotated[
        str | None,
        Option(
            help="A causal or masked model, or none for plain frequencies. Default: one for the language."
        ),
    ] = None,
    embedder: Annotated[
        str | None, Option(help="A sentence-embedding model, or none. Default: one for the language.")
    ] = None,
    limit: Limit = None,
    seed: Seed = 0,
) -> None:
    """The ambiguity and distinctiveness of puns. Shows the words that support each meaning."""
    from humourkit.measures import measure_puns, one_pun

    _one_source(names, text, 'measure puns --text "Sea you soon." --word sea --alternative see')
    if len({text is None, word is None, alternative is None}) > 1:
        raise InputError("--text, --word and --alternative go together. A corpus has --word-column.")
    graded = reader.label_kind is not None
    selection = (
        reader.load(names, labels=graded) if names else one_pun(text or "", word or "", alternative or "")
    )
    outputs.check(selection.files)
    if model is None and any(vars(place).values()):
        raise InputError("--base-url, --tokenizer, --device and --dtype go with --model.")
    result = measure_puns(
        selection,
        as_published=as_published,
        automatic=automatic,
        model=place.choice(model) if model else None,
        embedder=embedder,
        word_column=word_column,
        alternative_column=alternative_column,
        limit=limit,
        seed=seed,
        progress=True,
    )
    outputs.deliver(result)


@app.command()
def formula(
    values: Formula,
    source: Annotated[
        Path,
        Argument(
            metavar="RUN|SHEET",
            help="A run's folder, or a table with columns mechanism and bonus (or G and y), gag and unit.",
        ),
    ],
    out: Annotated[
        Path | None, Option(help="Write every row's working to a CSV, JSONL, Parquet or xlsx file.")
    ] = None,
    every_row: Annotated[bool, Option("--all", help="Show every row's working, however many.")] = False,
    seed: Annotated[int, Option(help="Seeds the draws of G within its ranges.")] = 0,
    laughter_column: Annotated[
        str | None, Option(help="A sheet's measured seconds, or none. Default: laughter, or start and end.")
    ] = None,
    overwrite: Overwrite = False,
    as_json: AsJson = False,
) -> None:
    """Theoretical laughter time, the sum of y times G. By default the values are a reconstruction."""
    from humourkit.measures.formula import laughter_time

    result = laughter_time(source, seed=seed, laughter_column=laughter_column, **vars(values))
    if out:
        tell(*result.write(out, overwrite=overwrite), f"Wrote {out}")
    show(result, as_json, every_row=every_row)
