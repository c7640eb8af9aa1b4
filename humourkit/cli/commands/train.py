"""`humourkit label`: train and scope."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from humourkit.cli.console import show
from humourkit.cli.options import AsJson, Overwrite, Reader, TaxonomyFile, corpus_names

app = typer.Typer()


@app.command()
def train(
    reader: Reader,
    sources: Annotated[
        list[str],
        Argument(
            metavar="SOURCE",
            autocompletion=corpus_names,
            help="A labelled public corpus, a labelled file, or the folder of a person's or a model's run.",
        ),
    ],
    out: Annotated[Path, Option(help="The folder to write, for `label run --model`.")],
    test: Annotated[
        list[str] | None,
        Option(
            metavar="SOURCE", help="Score on this, and not on a fifth of the joke families. May be repeated."
        ),
    ] = None,
    taxonomy: TaxonomyFile = None,
    classes: Annotated[
        bool, Option("--classes", help="Learn the sources' own labels, and not a taxonomy's categories.")
    ] = False,
    encoder: Annotated[
        str, Option(help="A Hub name or folder, or none. auto takes one if the local extra is installed.")
    ] = "auto",
    fine_tune: Annotated[
        int, Option(metavar="EPOCHS", help="Train the encoder too, on a GPU if there is one.")
    ] = 0,
    language: Annotated[
        str | None, Option(help="zh or en learns only that one, and any learns one model from every text.")
    ] = None,
    seed: Annotated[int, Option(help="Seeds the held-out families and the training.")] = 0,
    overwrite: Overwrite = False,
    as_json: AsJson = False,
) -> None:
    """Learn a labeller from labelled corpora or runs. It ends with a held-out score for each category."""
    from humourkit.labelling.training import train_labeller

    trained = train_labeller(
        *(sources, out),
        test=test or (),
        taxonomy=taxonomy,
        classes=classes,
        encoder=encoder,
        fine_tune=fine_tune,
        language=language,
        seed=seed,
        overwrite=overwrite,
        options=reader.file_options(),
        storage=reader.storage,
    )
    show(trained, as_json)


@app.command()
def scope(
    model: Annotated[str, Argument(metavar="MODEL", help="What `label run --model` takes.")],
    taxonomy: TaxonomyFile = None,
    as_json: AsJson = False,
) -> None:
    """Say what a labeller assesses, and how it scored. It names its sources too."""
    from humourkit.labelling.labellers import LabellerChoice, open_labeller
    from humourkit.prompts import load_taxonomy

    show(open_labeller(LabellerChoice(model, load_taxonomy(taxonomy) if taxonomy else None)).scope(), as_json)
