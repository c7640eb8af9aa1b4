"""Loading a public corpus from its manifest."""

from dataclasses import replace

from humourkit.corpora.building import build_corpus
from humourkit.corpora.corpus import Corpus
from humourkit.corpora.files import FileOptions
from humourkit.corpora.kinds import LabelKind
from humourkit.corpora.manifest import PartSpec
from humourkit.corpora.readers import READERS
from humourkit.corpora.storage import Storage
from humourkit.errors import InputError


def load_public(spec: PartSpec, storage: Storage) -> Corpus[LabelKind]:
    paths = tuple(storage.fetch(file) for file in spec.files)
    corpus, _ = build_corpus(
        READERS[spec.reader](*paths), spec.name, spec.kind, FileOptions(**spec.columns), public=True
    )
    if spec.rows is not None and len(corpus) != spec.rows:
        raise InputError(f"{spec.name} should have {spec.rows:,} rows, but {paths[0]} gives {len(corpus):,}.")
    return replace(corpus, task=spec.task, split=spec.split, source=spec.source, files=paths)
