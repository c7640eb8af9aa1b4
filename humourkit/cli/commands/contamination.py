"""`humourkit audit contamination`."""

import os
from pathlib import Path
from typing import Annotated, Any

import typer
from typer import Option
from typer.core import TyperCommand

from humourkit.cli.console import APP_SETTINGS, show, tell
from humourkit.cli.failures import COULD_NOT_RUN, FOUND
from humourkit.cli.options import AsJson, Corpora, Overwrite, Reader
from humourkit.defaults import NEAR_THRESHOLD
from humourkit.errors import InputError

app = typer.Typer(**APP_SETTINGS)


class _ManyShards(TyperCommand):
    """A shell turns `--in *.jsonl` into many words, and every one of them belongs to the dump."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        words, in_dump = list[str](), False
        for word in args:
            if word.startswith("-"):
                in_dump = word.partition("=")[0] == "--in"
            elif in_dump and words[-1] != "--in":
                words.append("--in")
            words.append(word)
        return super().parse_args(ctx, words)


@app.command(cls=_ManyShards)
def contamination(
    reader: Reader,
    names: Corpora,
    dump: Annotated[
        list[str],
        Option("--in", metavar="PATTERN...", help="The dump's files, folders or patterns, after the corpus."),
    ],
    hits: Annotated[
        Path | None, Option(help="Write every hit to this CSV, JSONL, Parquet or xlsx file.")
    ] = None,
    clean: Annotated[Path | None, Option(help="Write the rows that were not found to this file.")] = None,
    threshold: Annotated[
        float, Option(help="The least similarity of a hit, from 0.7 to 1.")
    ] = NEAR_THRESHOLD,
    field: Annotated[
        str | None,
        Option(help="A document's key or column. A+B joins two. Default: text+content+raw_content+body."),
    ] = None,
    dump_encoding: Annotated[str, Option(help="The encoding of the dump's JSON Lines and text.")] = "utf-8",
    allow_unread: Annotated[
        bool, Option("--allow-unread", help="Write --clean even if some of the dump could not be read.")
    ] = False,
    workers: Annotated[
        int | None, Option(min=1, help="The most processes. Default: one for each core.")
    ] = None,
    ray: Annotated[
        str | None, Option(metavar="ADDRESS", help="Scan on the Ray cluster at this HOST:PORT, or auto.")
    ] = None,
    state: Annotated[
        Path | None, Option(help="The folder for what resuming needs. Default: in humourkit's cache.")
    ] = None,
    overwrite: Overwrite = False,
    as_json: AsJson = False,
) -> None:
    """Find a corpus's rows in a pre-training dump. It reads JSON Lines, Parquet and text, and resumes."""
    from humourkit.audit.contamination.scan import find_contamination, shards_of
    from humourkit.corpora import pool
    from humourkit.corpora.streaming import DumpOptions
    from humourkit.corpora.writer import check_output

    options = DumpOptions(DumpOptions.fields if field is None else tuple(field.split("+")), dump_encoding)
    selection = reader.load(names, labels=False)
    # A scan may take days, so whatever would stop the writing is met first.
    for out in filter(None, (hits, clean)):
        check_output(out, inputs=[*selection.files, *shards_of(dump).found], overwrite=overwrite)
    if hits and clean and os.path.realpath(hits) == os.path.realpath(clean):
        raise InputError("--hits and --clean name the same file.")
    if clean:
        pool(selection.parts)
    result = find_contamination(
        selection,
        dump,
        threshold,
        options=options,
        workers=workers,
        ray=ray,
        state=state,
        keep_state=True,
        progress=True,
    )
    if hits:
        tell(*result.write_hits(hits, overwrite=overwrite), f"Wrote {hits}")
    show(result, as_json)
    if clean:
        tell(*result.write_clean(clean, overwrite=overwrite, allow_unread=allow_unread), f"Wrote {clean}")
    if result.complete:
        result.forget()
    if not result.clean:
        raise typer.Exit(FOUND if result.found else COULD_NOT_RUN)
