"""The manifests in `manifests/`: where each public corpus comes from, and what its labels mean."""

import tomllib
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from humourkit.corpora.corpus import Source
from humourkit.corpora.kinds import LabelKind, kind_named

DATA = Path(__file__).parent / "data"


@dataclass(frozen=True)
class PinnedFile:
    corpus: str
    path: str
    source: Source
    git_blob: str | None = None
    sha256: str | None = None
    """Of the content with plain line ends. See `storage.content_hash`."""


@dataclass(frozen=True)
class PartSpec:
    name: str
    task: str
    split: str | None
    kind: LabelKind
    source: Source
    reader: str
    columns: Mapping[str, Any]
    files: tuple[PinnedFile, ...]
    rows: int | None
    view: bool
    """Other labels on rows that another task holds too. Loaded only when named."""
    fingerprints: str | None

    def is_under(self, name: str) -> bool:
        covered = self.name == name or self.name.startswith(name + "/")
        return covered and not (self.view and len(name) < len(self.task))


@cache
def part_specs() -> tuple[PartSpec, ...]:
    paths = sorted((Path(__file__).parent / "manifests").glob("*.toml"))
    return tuple(spec for path in paths for spec in parse_manifest(path))


def public_names() -> list[str]:
    """Each corpus, task and part."""
    return sorted({name for spec in part_specs() for name in (spec.name, spec.task, spec.name.split("/")[0])})


def parse_manifest(path: Path) -> list[PartSpec]:
    manifest, corpus = tomllib.loads(path.read_text(encoding="utf-8")), path.stem
    source = Source(**manifest["source"])
    files = {name: PinnedFile(corpus, name, source, **hashes) for name, hashes in manifest["files"].items()}
    specs = []
    for task in manifest["tasks"]:
        task_name = "/".join(filter(None, [corpus, task.get("name")]))
        kind = kind_named(task["kind"])(task.get("labels", {}), task.get("caution"))
        specs += [
            PartSpec(
                name="/".join(filter(None, [task_name, part.get("split")])),
                task=task_name,
                split=part.get("split"),
                kind=kind,
                source=source,
                reader=task.get("reader", "table"),
                columns=task.get("columns", {}),
                files=tuple(files[name] for name in part["files"]),
                rows=part.get("rows"),
                view=task.get("view", False),
                fingerprints=task.get("fingerprints"),
            )
            for part in task["parts"]
        ]
    return specs
