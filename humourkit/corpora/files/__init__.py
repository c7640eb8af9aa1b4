"""Reading a user's file into a table, by its format."""

from dataclasses import replace
from pathlib import Path

from humourkit.corpora.files import binary, delimited, records
from humourkit.corpora.files.columns import FileOptions
from humourkit.corpora.files.content import LEGACY_ENCODINGS, decode, read_bytes
from humourkit.corpora.files.formulas import guarded
from humourkit.corpora.files.labels import as_number
from humourkit.corpora.files.records import json_values
from humourkit.corpora.files.workbooks import sheets_in
from humourkit.corpora.table import Table
from humourkit.errors import InputError

__all__ = [
    "LEGACY_ENCODINGS",
    "FileOptions",
    "as_number",
    "decode",
    "format_of",
    "guarded",
    "json_values",
    "read_bytes",
    "read_table",
    "sheets_in",
]

_TEXT_READERS = {
    ".csv": delimited.read_delimited,
    ".tsv": delimited.read_delimited,
    ".tab": delimited.read_delimited,
    ".txt": delimited.read_lines,
    ".json": records.read_json,
    ".jsonl": records.read_json,
    ".ndjson": records.read_json,
}
_BINARY_READERS = {
    ".parquet": binary.read_parquet,
    ".xlsx": binary.read_workbook,
    ".xlsm": binary.read_workbook,
    ".xls": binary.read_workbook,
    ".ods": binary.read_workbook,
}


def format_of(path: Path) -> str:
    return Path(path.name.lower().removesuffix(".gz")).suffix


def read_table(path: Path, options: FileOptions) -> Table:
    suffix = format_of(path)
    if suffix in _BINARY_READERS:
        return _BINARY_READERS[suffix](read_bytes(path), options, str(path))
    if suffix not in _TEXT_READERS:
        known = ", ".join([*_TEXT_READERS, *_BINARY_READERS])
        raise InputError(
            f"Cannot tell the format of {path} from its name. These are read, gzipped too: {known}."
        )
    text, encoding = decode(read_bytes(path), options.encoding, str(path))
    table = _TEXT_READERS[suffix](text, options, str(path))
    if options.encoding or text.isascii() or encoding.startswith("utf"):
        return table
    return replace(
        table, notes=(f"Read as {encoding}. If the text looks wrong, pass --encoding.", *table.notes)
    )
