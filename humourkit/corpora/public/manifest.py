"""The manifests in `manifests/`: where each public corpus comes from, and what its labels mean."""

import tomllib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any

from humourkit.corpora.corpus import Source
from humourkit.corpora.kinds import LabelKind, kind_named

DATA = Path(__file__).parent / "data"
MANIFESTS = Path(__file__).parent / "manifests"


@dataclass(frozen=True)
class PinnedFile:
    """A corpus's file at its pinned commit, with a hash to check it by."""

    corpus: str
    path: str
    source: Source
    git_blob: str | None = None
    sha256: str | None = None
    """The hash of the content with plain line ends. See `storage.content_hash`."""


@dataclass(frozen=True)
class PartSpec:
    """One part of a public corpus, such as a task's test split, and how to read it."""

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
        """Return whether a corpus's, task's or part's name covers this part."""
        covered = self.name == name or self.name.startswith(name + "/")
        return covered and not (self.view and len(name) < len(self.task))


@dataclass(frozen=True)
class Yardstick:
    """A task's `validation` table: how the labels that people gave map onto our categories."""

    task: str
    view: bool
    title: str
    categories: Mapping[str, Sequence[str]]
    """For each label, the ids of the categories that answer to it."""
    names: Mapping[str, str] = field(default_factory=dict)
    """What a report calls a label that is only a code."""
    positives_only: bool = False
    """Every row has one of the categories, so the negatives must come from a control."""
    pun_words: Sequence[str] = ()
    """The columns that hold the words which carry a pun, and what they sound like."""
    no_pun: str | None = None
    """The label of the rows that hold no pun of any type."""


@dataclass(frozen=True)
class Control:
    """A manifest's `control` table: rows that serve as negatives for a corpus that has none."""

    title: str
    rows: str
    """The name of a corpus, task or part."""
    label: str | None = None
    """If set, only the rows with this label serve."""


@cache
def _manifests() -> dict[str, dict[str, Any]]:
    paths = sorted(MANIFESTS.glob("*.toml"))
    return {path.stem: tomllib.loads(path.read_text(encoding="utf-8")) for path in paths}


@cache
def part_specs() -> tuple[PartSpec, ...]:
    """Return every part of every public corpus."""
    return tuple(spec for corpus, manifest in _manifests().items() for spec in parts_of(corpus, manifest))


def yardsticks() -> dict[str, Yardstick]:
    """Return each task that runs are validated on, by its corpus's name, or its own if that has several."""
    found = {}
    for corpus, manifest in _manifests().items():
        tasks = {_task_name(corpus, task): task for task in manifest["tasks"] if "validation" in task}
        for name, task in tasks.items():
            yardstick = Yardstick(name, task.get("view", False), **task["validation"])
            found[corpus if len(tasks) == 1 else name] = yardstick
    return found


def controls() -> dict[str, Control]:
    """Return each control, by its corpus's name."""
    return {corpus: Control(**held["control"]) for corpus, held in _manifests().items() if "control" in held}


def public_names() -> list[str]:
    """Return the name of each public corpus, task and part."""
    return sorted({name for spec in part_specs() for name in (spec.name, spec.task, spec.name.split("/")[0])})


def _task_name(corpus: str, task: Mapping[str, Any]) -> str:
    return "/".join(filter(None, [corpus, task.get("name")]))


def parts_of(corpus: str, manifest: Mapping[str, Any]) -> list[PartSpec]:
    """Return the parts that a corpus's parsed manifest declares."""
    source = Source(**manifest["source"])
    files = {name: PinnedFile(corpus, name, source, **hashes) for name, hashes in manifest["files"].items()}
    specs = []
    for task in manifest["tasks"]:
        task_name = _task_name(corpus, task)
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
