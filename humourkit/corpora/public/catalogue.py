"""Listing the public corpora, and loading one part of one."""

from dataclasses import dataclass

from humourkit.corpora.builder import build_corpus
from humourkit.corpora.columns import Roles
from humourkit.corpora.corpus import Corpus, Source
from humourkit.corpora.files import FileOptions
from humourkit.corpora.kinds import LabelKind
from humourkit.corpora.public import readers
from humourkit.corpora.public.manifest import PartSpec, part_specs
from humourkit.corpora.storage import Storage
from humourkit.errors import InputError


@dataclass(frozen=True)
class CatalogueEntry:
    """One part of a public corpus, and whether its files are on disk. `rows` is None if unconfirmed."""

    name: str
    task: str
    rows: int | None
    kind: LabelKind
    source: Source
    on_disk: bool
    problem: str | None
    """Why a copy that is on disk cannot be used."""


class Catalogue(list[CatalogueEntry]):
    """A list of the public corpora's parts."""

    def __repr__(self) -> str:
        return f"<Catalogue: {len(self)} parts, {sum(entry.on_disk for entry in self)} on disk>"


def catalogue(storage: Storage | None = None) -> Catalogue:
    """Return an entry for each part of each public corpus, sought in `storage`. Nothing is downloaded."""
    return Catalogue(_entry(spec, storage or Storage()) for spec in part_specs())


def _entry(spec: PartSpec, storage: Storage) -> CatalogueEntry:
    try:
        on_disk, problem = all(storage.on_disk(file) for file in spec.files), None
    except InputError as error:
        on_disk, problem = False, str(error)
    return CatalogueEntry(spec.name, spec.task, spec.rows, spec.kind, spec.source, on_disk, problem)


def load_public(spec: PartSpec, storage: Storage) -> Corpus[LabelKind]:
    """Return the part that `spec` describes, with its files fetched through `storage`."""
    paths = tuple(storage.fetch(file) for file in spec.files)
    table = getattr(readers, spec.reader)(*paths)
    if spec.rows is not None and len(table) != spec.rows:
        raise InputError(f"{spec.name} should have {spec.rows:,} rows, but {paths[0]} gives {len(table):,}.")
    roles = Roles(table, FileOptions(**spec.columns), spec.name)
    return build_corpus(
        roles, spec.kind, public=True, task=spec.task, split=spec.split, source=spec.source, files=paths
    )
