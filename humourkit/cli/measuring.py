"""`humourkit measure`: surprisal, frames and puns."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Option

from humourkit.cli import measure_options as shared
from humourkit.cli.options import AsJson, OptionalCorpora, Overwrite, Reader, with_shared_options
from humourkit.defaults import RESAMPLES
from humourkit.errors import InputError

app = typer.Typer()


@app.command()
@with_shared_options
def surprisal(
    reader: Reader,
    place: shared.ModelPlace,
    rows: shared.JokeOptions,
    names: OptionalCorpora = None,
    text: Annotated[str | None, Option(help="One text, in place of a corpus.")] = None,
    punchline: Annotated[str | None, Option(help="The punchline, if --text is only the set-up.")] = None,
    model: shared.ModelName = None,
    bos: shared.Bos = True,
    out: shared.Out = None,
    tokens: Annotated[Path | None, Option(help="Write a record for each token, in the same formats.")] = None,
    plot: shared.Plot = None,
    overwrite: Overwrite = False,
    as_json: AsJson = False,
) -> None:
    """Bits for each token under a language model. Gives the punchline's mean and its spike too."""
    from humourkit.measures import measure_surprisal, one_joke
    from humourkit.reports.terminal.measures import surprisal_view

    shared.one_source(names, text, 'measure surprisal --text "A set-up. A punchline."')
    if text is not None:
        jokes = one_joke(text, punchline, split=rows.split)
    elif punchline is not None:
        raise InputError("--punchline goes with --text. For a corpus, use --punchline-column.")
    else:
        jokes = rows.load(names or (), reader)
    outputs = shared.Outputs(out, plot, overwrite, tokens)
    outputs.check(jokes.files)
    choice = place.choice(model)
    result = measure_surprisal(jokes, choice, bos=bos, progress=True)
    more = {"tokens": result.texts[0].tokens} if len(jokes.items) == 1 else {}
    outputs.deliver(result, surprisal_view(result), as_json, **more)


@app.command()
@with_shared_options
def frames(
    reader: Reader,
    place: shared.ModelPlace,
    rows: shared.JokeOptions,
    names: OptionalCorpora = None,
    model: shared.ModelName = None,
    bos: shared.Bos = True,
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
    out: shared.Out = None,
    plot: shared.Plot = None,
    overwrite: Overwrite = False,
    as_json: AsJson = False,
) -> None:
    """How much cheaper a punchline gets when announced as a joke. With no corpus, runs our examples."""
    from humourkit.measures import Design, example_jokes, measure_frames, read_frames
    from humourkit.reports.terminal.measures import frames_view

    jokes = rows.load(names or example_jokes(language).sheet.selection, reader)
    outputs = shared.Outputs(out, plot, overwrite)
    outputs.check([*jokes.files, *([frames_file] if frames_file else [])])
    result = measure_frames(
        jokes,
        place.choice(model),
        frames=[*(frame or ()), *(read_frames(frames_file) if frames_file else ())],
        sweep=sweep,
        design=Design(group_column, control or (), incongruous_column, literal_column),
        language=language,
        bos=bos,
        resamples=resamples,
        seed=rows.seed,
        progress=True,
    )
    outputs.deliver(result, frames_view(result), as_json)


@app.command()
@with_shared_options
def puns(
    reader: Reader,
    place: shared.ModelPlace,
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
    limit: shared.Limit = None,
    seed: shared.Seed = 0,
    out: shared.Out = None,
    plot: shared.Plot = None,
    overwrite: Overwrite = False,
    as_json: AsJson = False,
) -> None:
    """The ambiguity and distinctiveness of puns. Shows the words that support each meaning."""
    from humourkit.measures import measure_puns, one_pun
    from humourkit.reports.terminal.measures import puns_view

    shared.one_source(names, text, 'measure puns --text "Sea you soon." --word sea --alternative see')
    if len({text is None, word is None, alternative is None}) > 1:
        raise InputError("--text, --word and --alternative go together. A corpus has --word-column.")
    graded = reader.label_kind is not None
    selection = (
        reader.load(names, labels=graded) if names else one_pun(text or "", word or "", alternative or "")
    )
    outputs = shared.Outputs(out, plot, overwrite)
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
    outputs.deliver(result, puns_view(result), as_json)
