"""Corpora with typed labels: public ones by name, and users' own files, frames and datasets."""

from humourkit.corpora.builder import parts_of_table
from humourkit.corpora.corpus import Corpus, Row, Source, fingerprint_of, pool, tasks_of
from humourkit.corpora.files import FileOptions
from humourkit.corpora.kinds import (
    KINDS,
    Category,
    Controversy,
    Funniness,
    Humorous,
    LabelKind,
    Mechanism,
    Offence,
    Origin,
    Popularity,
    PunPresence,
    PunType,
    Unspecified,
)
from humourkit.corpora.loader import Corpora, Missing, Selection, as_selection, from_frame, load, load_parts
from humourkit.corpora.public.catalogue import CatalogueEntry, catalogue
from humourkit.corpora.storage import Storage
from humourkit.corpora.table import Table
from humourkit.corpora.writer import write_table

__all__ = [
    "KINDS",
    "CatalogueEntry",
    "Category",
    "Controversy",
    "Corpora",
    "Corpus",
    "FileOptions",
    "Funniness",
    "Humorous",
    "LabelKind",
    "Mechanism",
    "Missing",
    "Offence",
    "Origin",
    "Popularity",
    "PunPresence",
    "PunType",
    "Row",
    "Selection",
    "Source",
    "Storage",
    "Table",
    "Unspecified",
    "as_selection",
    "catalogue",
    "fingerprint_of",
    "from_frame",
    "load",
    "load_parts",
    "parts_of_table",
    "pool",
    "tasks_of",
    "write_table",
]
