"""The one reader of users' files. It drops no row that could be data, and stops where a file is ambiguous."""

from humourkit.corpora.files.account import FileOptions as FileOptions
from humourkit.corpora.files.cells import as_number as as_number
from humourkit.corpora.files.cells import guarded as guarded
from humourkit.corpora.files.content import LEGACY_ENCODINGS as LEGACY_ENCODINGS
from humourkit.corpora.files.content import decode as decode
from humourkit.corpora.files.content import format_of as format_of
from humourkit.corpora.files.content import read_bytes as read_bytes
from humourkit.corpora.files.reader import read_table as read_table
from humourkit.corpora.files.records import json_values as json_values
