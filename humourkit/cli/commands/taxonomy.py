"""`humourkit label`: taxonomy and prompt."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Option

from humourkit.cli.console import show, tell
from humourkit.cli.options import AsJson, Overwrite, TaxonomyFile
from humourkit.errors import InputError
from humourkit.languages import LANGUAGES
from humourkit.signature import digest, sign
from humourkit.wording import printable

if TYPE_CHECKING:
    from humourkit.prompts import Taxonomy

app = typer.Typer()

_Language = Annotated[
    str | None,
    Option(metavar="|".join(each.code for each in LANGUAGES), help="Default: that of the taxonomy's file."),
]


@app.command("taxonomy")
def show_taxonomy(
    taxonomy: TaxonomyFile = None,
    language: _Language = None,
    template: Annotated[
        Path | None, Option(help="Write a blank file for an owner of the book to fill in.")
    ] = None,
    copy: Annotated[Path | None, Option(help="Write a copy of the taxonomy to edit.")] = None,
    overwrite: Overwrite = False,
    as_json: AsJson = False,
) -> None:
    """Show the categories, or write a file to edit. Says which of their fields are attested."""
    from humourkit.outputs import check_destination, whole_file
    from humourkit.prompts import BOOK_TEMPLATE

    loaded = _worded(taxonomy, language)
    if template and copy and template.resolve() == copy.resolve():
        raise InputError("--template and --copy name one file. Give each its own.")
    wanted = {template: BOOK_TEMPLATE.read_text(encoding="utf-8")} if template else {}
    wanted |= {copy: loaded.editable_toml()} if copy else {}
    for out in wanted:
        check_destination(out, inputs=[BOOK_TEMPLATE, loaded.path], overwrite=overwrite)
    for out, toml in wanted.items():
        with whole_file(out) as scratch:
            scratch.write_bytes(toml.encode())
        tell(f"Wrote {out}")
    if as_json or not wanted:
        translation = None if loaded.language == loaded.languages[0] else loaded.language
        signature = sign(taxonomy=loaded.title, file=digest(loaded.toml)[:12], language=translation)
        show(loaded, as_json, {"languages": loaded.languages, "signature": signature})


@app.command("prompt")
def show_prompt(taxonomy: TaxonomyFile = None, language: _Language = None, as_json: AsJson = False) -> None:
    """Show the prompt that a chat model gets. It has every definition and example."""
    from humourkit.prompts import instructions_for

    loaded = _worded(taxonomy, language)
    prompt = instructions_for(loaded)
    if as_json:
        signature = sign(taxonomy=loaded.title, prompt=digest(prompt)[:12])
        keys = {"taxonomy": loaded.title, "language": loaded.language, "prompt": prompt}
        show(keys, as_json, {"signature": signature})
    else:
        tell(f"The prompt ({loaded.language}) built from {loaded.title}:")
        print(printable(prompt))


def _worded(file: Path | str | None, language: str | None) -> "Taxonomy":
    from humourkit.prompts import load_taxonomy

    loaded = load_taxonomy(file)
    if language and (loaded := loaded.in_language(language)).language != language:
        raise InputError(
            f"{loaded.path} is worded only in {' and '.join(loaded.languages)}. "
            f"Add a table [wording.{language}] to it, or leave out --language."
        )
    return loaded
