"""The one reader of users' files. It drops no row that could be data, and stops where a file is ambiguous."""

from humourkit.corpora.files.binary import sheets_in
from humourkit.corpora.files.cells import as_number
from humourkit.corpora.files.content import LEGACY_ENCODINGS, decode, format_of, read_bytes
from humourkit.corpora.files.formulas import guarded
from humourkit.corpora.files.options import FileOptions
from humourkit.corpora.files.reading import read_table
from humourkit.corpora.files.records import json_values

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
