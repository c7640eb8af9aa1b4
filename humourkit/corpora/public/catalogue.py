"""What public corpora there are."""

from dataclasses import dataclass, replace

from humourkit.corpora.builder import build_corpus
from humourkit.corpora.corpus import Corpus, Source
from humourkit.corpora.files import FileOptions
from humourkit.corpora.kinds import LabelKind
from humourkit.corpora.public.manifest import PartSpec, part_specs
from humourkit.corpora.public.readers import READERS
from humourkit.corpora.storage import Storage
from humourkit.errors import InputError


@dataclass(frozen=True)
class CatalogueEntry:
    name: str
    task: str
    rows: int | None
    kind: LabelKind
    source: Source
    on_disk: bool
    problem: str | None
    """Why a copy that is on disk cannot be used."""


def catalogue(storage: Storage | None = None) -> list[CatalogueEntry]:
    """Every part of every public corpus. Nothing is downloaded."""
    return [_entry(spec, storage or Storage()) for spec in part_specs()]


def _entry(spec: PartSpec, storage: Storage) -> CatalogueEntry:
    try:
        on_disk, problem = all(storage.on_disk(file) for file in spec.files), None
    except InputError as error:
        on_disk, problem = False, str(error)
    return CatalogueEntry(spec.name, spec.task, spec.rows, spec.kind, spec.source, on_disk, problem)


def load_public(spec: PartSpec, storage: Storage) -> Corpus[LabelKind]:
    paths = tuple(storage.fetch(file) for file in spec.files)
    corpus, _ = build_corpus(
        READERS[spec.reader](*paths), spec.name, spec.kind, FileOptions(**spec.columns), public=True
    )
    if spec.rows is not None and len(corpus) != spec.rows:
        raise InputError(f"{spec.name} should have {spec.rows:,} rows, but {paths[0]} gives {len(corpus):,}.")
    return replace(corpus, task=spec.task, split=spec.split, source=spec.source, files=paths)
