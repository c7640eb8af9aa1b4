"""Reading a user's file into a table, by its format."""

import re
from pathlib import Path

from humourkit.corpora.files.binary import WORKBOOKS, read_parquet, sheet_in
from humourkit.corpora.files.content import format_of, read_bytes, read_text
from humourkit.corpora.files.grid import Account, Columns, columns_in
from humourkit.corpora.files.names import Headings, corpus_headings
from humourkit.corpora.files.options import FileOptions
from humourkit.corpora.files.records import read_json
from humourkit.corpora.files.text import is_table, jokes_in, rows_in
from humourkit.corpora.table import Table
from humourkit.errors import InputError

DELIMITED = (".csv", ".tsv", ".tab", ".txt")
_JSON = (".json", ".jsonl", ".ndjson")
_LIKE_JSON = re.compile(r"""^(\[\s*)?\{\s*["'][^"'\n]+["']\s*:|\A\s*\[[\s\[]*".*"\s*,""", re.M)


def read_table(path: Path, options: FileOptions, headings: Headings | None = None) -> Table:
    """A file's columns. `headings` are the names that mark its header: by default, those of a corpus."""
    asked = options.text_column, options.label_column, options.id_column, options.split_column
    account, suffix = Account(str(path), options, headings or corpus_headings(*asked)), format_of(path)
    if options.layout not in (None, "lines", "paragraphs", "table", "json"):
        raise InputError(f"--layout must be lines, paragraphs, table or json, not {options.layout!r}.")
    if suffix in WORKBOOKS:
        columns = columns_in(sheet_in(read_bytes(path), account), account)
    elif suffix == ".parquet":
        columns = read_parquet(read_bytes(path), str(path))
    elif suffix in DELIMITED + _JSON or options.layout:
        text, account.notes = read_text(path, options.encoding)
        columns = _columns_in_text(text, suffix, account)
    else:
        raise InputError(
            f"Cannot tell the format of {path} from its name. These are read, gzipped too: "
            f"{', '.join([*DELIMITED, *_JSON, '.parquet', *WORKBOOKS])}. For other text files, pass --layout."
        )
    for name in re.split("[+,]", ",".join(filter(None, asked))):
        outer, *keys = name.split(".")
        if name not in columns and outer in columns:
            columns[name] = columns[outer]
            for key in keys:
                columns[name] = [cell.get(key) if isinstance(cell, dict) else None for cell in columns[name]]
    return Table(columns, tuple(account.notes), None, tuple(account.skipped), account.header_assumed)


def _columns_in_text(text: str, suffix: str, account: Account) -> Columns:
    """One --layout serves all of a command's files, so it gives way where a name tells the format."""
    layout, like_json = account.options.layout, _LIKE_JSON.search(text, 0, 5000)
    if suffix in _JSON or (layout == "json" and (like_json or suffix not in DELIMITED[:-1])):
        return read_json(text, account)
    if like_json and layout is None:
        raise InputError(f"{account.where} looks like JSON. Pass --layout json, or else lines or table.")
    if suffix in DELIMITED[:-1] or layout == "table" or (layout is None and is_table(text, account.headings)):
        rows, separator = rows_in(text, account.headings, account.where)
        return columns_in(rows, account, separator)
    return jokes_in(text, account)
