"""Reading a user's file into a table, by its format."""

import re
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import Any

from humourkit.corpora.files.binary import WORKBOOKS, ErrorCell, check_sheet, grids_in, read_parquet
from humourkit.corpora.files.body import table_of
from humourkit.corpora.files.content import check_not_garbled, decode, format_of, read_bytes
from humourkit.corpora.files.delimited import grid_of
from humourkit.corpora.files.grid import Grid, starts_with_data
from humourkit.corpora.files.lines import is_table, read_lines
from humourkit.corpora.files.names import Headings, corpus_headings
from humourkit.corpora.files.options import FileOptions
from humourkit.corpora.files.records import looks_like_json, read_json
from humourkit.corpora.table import Skipped, Table, counted, listed
from humourkit.errors import InputError

_LAYOUTS = ("lines", "paragraphs", "table", "json")
DELIMITED = (".csv", ".tsv", ".tab", ".txt")
_JSON = (".json", ".jsonl", ".ndjson")
_FENCE = re.compile(r"\A\s*```\w*\n")


def read_table(path: Path, options: FileOptions, headings: Headings | None = None) -> Table:
    """A file's columns. `headings` are the names that mark its header: by default, those of a corpus."""
    headings, suffix, where = headings or corpus_headings(options), format_of(path), str(path)
    if options.layout not in (None, *_LAYOUTS):
        raise InputError(f"--layout must be one of {', '.join(_LAYOUTS)}, not {options.layout!r}.")
    if suffix in WORKBOOKS:
        table = _read_workbook(grids_in(read_bytes(path), None, where), headings, options, where)
    elif suffix == ".parquet":
        table = read_parquet(read_bytes(path), where)
    elif suffix in DELIMITED + _JSON or options.layout:
        table = _read_text_file(path, headings, options)
    else:
        raise InputError(
            f"Cannot tell the format of {path} from its name. These are read, gzipped too: "
            f"{', '.join([*DELIMITED, *_JSON, '.parquet', *WORKBOOKS])}. For other text files, pass --layout."
        )
    asked = re.split("[+,]", f"{options.text_column},{options.label_column},{options.id_column}")
    paths = [name.split(".") for name in asked if name not in table.columns]
    return table.with_columns(
        {
            ".".join(p): [_inside(c, p[1:]) for c in table.columns[p[0]]]
            for p in paths
            if p[0] in table.columns
        }
    )


def read_text(path: Path, encoding: str | None) -> tuple[str, str]:
    """A file's text and its encoding. A code fence round all of it, as a chat gives one, is left out."""
    text, encoding = decode(read_bytes(path), encoding, str(path))
    fence = _FENCE.match(text)
    if text[-20:].rstrip().endswith("\n```") and (fence or text.count("```") == 1):
        text = _FENCE.sub(lambda found: "\n" * found[0].count("\n"), text.rstrip()[:-3], 1)
    return text, encoding


def _read_text_file(path: Path, headings: Headings, options: FileOptions) -> Table:
    (text, encoding), suffix, where = read_text(path, options.encoding), format_of(path), str(path)
    guessed = not (options.encoding or encoding.startswith("utf") or text.isascii())
    if guessed:
        check_not_garbled(text, encoding, where)
    # One --layout serves all of a command's files, so it is not for those whose names tell their format.
    layout = "json" if suffix in _JSON else None if suffix in DELIMITED[:-1] else options.layout
    if layout == "json":
        table = read_json(text, headings, options, where)
    elif options.layout is None and looks_like_json(text):
        try:
            table = read_json(text, headings, options, where)
        except InputError as error:
            raise InputError(f"{error} If it only looks like JSON, pass --layout lines or table.") from None
    elif layout == "table" or (layout is None and (suffix != ".txt" or is_table(text, headings))):
        table = table_of(grid_of(text, headings, where), headings, options, where)
    else:
        table = read_lines(text, headings, options, where)
    return _noted(
        table, [f"Read as {encoding}. If the text looks wrong, pass --encoding."] if guessed else []
    )


def _read_workbook(grids: dict[str, Grid], headings: Headings, options: FileOptions, where: str) -> Table:
    check_sheet(options.sheet, list(grids), where)
    filled = {name: rows for name, grid in grids.items() if (rows := list(grid.opening.values()))}
    headed = [name for name in filled if grids[name].header(headings)[1]]
    choices = [name for name in filled if name in headed or not headed or starts_with_data(filled[name])]
    if len(choices) > 1 and options.sheet is None:
        raise InputError(f"{where}: choose one of the sheets {listed(choices)} with --sheet.")
    chosen = options.sheet or (choices or list(grids))[0]
    table, notes = table_of(grids[chosen], headings, options, where), []
    if len(filled) > 1 and options.sheet is None:
        notes.append(f"Read only the sheet {chosen!r}, of {listed(filled)}.")
    if broken := [number for number, cells in grids[chosen].records if ErrorCell in map(type, cells)]:
        notes.append(
            f"On {counted(len(broken), 'row')}, from row {broken[0]}, a cell holds an error such as #NAME?. "
            "If it is a joke that starts with =, + or -, type an apostrophe before it."
        )
    others = (name for name in filled if name != chosen)
    unread = (Skipped.of(f"sheet {name!r}", (cells for _, cells in grids[name].records)) for name in others)
    return _noted(replace(table, skipped=(*table.skipped, *unread)), notes)


def _noted(table: Table, notes: Iterable[str]) -> Table:
    return replace(table, notes=(*notes, *table.notes))


def _inside(value: Any, keys: list[str]) -> Any:
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value
