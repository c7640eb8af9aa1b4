"""What public corpora there are."""

from dataclasses import dataclass

from humourkit.corpora.corpus import Source
from humourkit.corpora.kinds import LabelKind
from humourkit.corpora.manifest import PartSpec, part_specs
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
