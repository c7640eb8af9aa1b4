"""From names to corpora."""

import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from difflib import get_close_matches
from pathlib import Path
from typing import Any, overload

from humourkit.corpora.corpus import Corpus, Kind, pool
from humourkit.corpora.files import FileOptions
from humourkit.corpora.kinds import LabelKind, kind_named, misuse
from humourkit.corpora.public.catalogue import load_public
from humourkit.corpora.public.manifest import PartSpec, part_specs, public_names
from humourkit.corpora.storage import Storage
from humourkit.corpora.table import table_of_frame
from humourkit.corpora.user_data import load_file, load_from_hub, parts_of_table
from humourkit.errors import CorpusUnavailableError, InputError, LabelKindError
from humourkit.settings import matching_paths


@dataclass(frozen=True)
class Missing:
    name: str
    reason: str


@dataclass(frozen=True)
class Selection:
    """The parts that some names cover, and those among them that could not be had."""

    parts: tuple[Corpus[LabelKind], ...]
    missing: tuple[Missing, ...] = ()

    @property
    def notes(self) -> tuple[str, ...]:
        """What reading each part skipped or assumed."""
        return tuple(f"{part.name}: {note}" for part in self.parts for note in part.notes)

    @property
    def files(self) -> tuple[Path, ...]:
        return tuple(file for part in self.parts for file in part.files)


Corpora = Selection | Corpus[LabelKind] | str | Path | Iterable[Corpus[LabelKind] | str | Path]


def load_parts(
    *names: str | Path,
    options: FileOptions | None = None,
    storage: Storage | None = None,
    whole: bool = False,
) -> Selection:
    """Load every part that the names cover.

    A part that cannot be had is listed as missing, unless it was named outright, no part under its
    name can be had, or `whole` is set. `options` apply to users' own files and to `hf:` names.
    """
    options, storage = options or FileOptions(), storage or Storage()
    parts: dict[object, Corpus[LabelKind]] = {}
    missing: dict[str, Missing] = {}
    covered = {name: _specs_under(name) for name in names}
    if all(covered.values()):
        _check_options_fit([spec for specs in covered.values() for spec in specs], options)
    for name, specs in covered.items():
        if not specs:
            for part in _load_own(name, options, storage):
                parts.setdefault(identity_of(part), part)
        for spec in specs:
            try:
                if spec.name not in parts and spec.name not in missing:
                    parts[spec.name] = load_public(spec, storage)
            except CorpusUnavailableError as error:
                missing[spec.name] = Missing(spec.name, str(error))
        absent = [missing[spec.name] for spec in specs if spec.name in missing]
        if absent and (whole or len(absent) == len(specs)):
            raise CorpusUnavailableError("\n".join(f"{part.name}: {part.reason}" for part in absent))
    return Selection(tuple(parts.values()), tuple(missing.values()))


def identity_of(part: Corpus[LabelKind]) -> object:
    """One file may be named by several paths, and may hold several parts."""
    file = part.files[0] if part.files else None
    return (file.resolve(), part.name.removeprefix(str(file))) if file else part.name


def as_selection(corpora: Corpora, *, whole: bool = False) -> Selection:
    """Whatever the audits accept: a selection, a corpus, a name or path, or several of those."""
    missing = corpora.missing if isinstance(corpora, Selection) else ()
    if isinstance(corpora, Selection):
        corpora = corpora.parts
    if hasattr(corpora, "iloc") or hasattr(corpora, "features"):
        corpora = from_frame(corpora)
    given = [corpora] if isinstance(corpora, Corpus | str | Path) else list(corpora)
    named = load_parts(*(item for item in given if not isinstance(item, Corpus)), whole=whole)
    loaded = [part for item in given if isinstance(item, Corpus) for part in item.splits or [item]]
    parts = (*dict.fromkeys(loaded), *named.parts)
    if not parts:
        raise InputError("No corpus was named, so there is nothing to check.")
    if len({part.name for part in parts}) < len(parts):
        raise InputError(
            "Two of these corpora have one name. Give each its own, as from_frame(name=...) does."
        )
    return Selection(parts, missing + named.missing)


@overload
def load(
    name: str | Path, label_kind: type[Kind], *, storage: Storage | None = None, **options: Any
) -> Corpus[Kind]: ...
@overload
def load(
    name: str | Path, label_kind: str | None = None, *, storage: Storage | None = None, **options: Any
) -> Corpus[LabelKind]: ...
def load(
    name: str | Path,
    label_kind: type[LabelKind] | str | None = None,
    *,
    storage: Storage | None = None,
    **options: Any,
) -> Corpus[LabelKind]:
    """One corpus, with its splits pooled. `options` are the fields of `FileOptions`.

    `label_kind` declares what a file's labels are, and checks a public corpus's.
    """
    selection = load_parts(name, options=_options(label_kind, options), storage=storage, whole=True)
    return pool(selection.parts)


@overload
def from_frame(frame: Any, label_kind: type[Kind], *, name: str = ..., **options: Any) -> Corpus[Kind]: ...
@overload
def from_frame(
    frame: Any, label_kind: str | None = None, *, name: str = ..., **options: Any
) -> Corpus[LabelKind]: ...
def from_frame(
    frame: Any, label_kind: type[LabelKind] | str | None = None, *, name: str = "data", **options: Any
) -> Corpus[LabelKind]:
    """A corpus from a pandas DataFrame or a `datasets.Dataset`."""
    return pool(parts_of_table(table_of_frame(frame), name, _options(label_kind, options)))


def _options(kind: type[LabelKind] | str | None, fields: dict[str, Any]) -> FileOptions:
    return FileOptions(label_kind=kind.name if isinstance(kind, type) else kind, **fields)


def is_public(name: str | Path) -> bool:
    return bool(_specs_under(name))


def _specs_under(name: str | Path) -> list[PartSpec]:
    return [] if isinstance(name, Path) else [s for s in part_specs() if s.is_under(name.lower().rstrip("/"))]


def _check_options_fit(specs: Sequence[PartSpec], options: FileOptions) -> None:
    """With no file for them to describe, options must not be ignored in silence."""
    if options.label_kind:
        wanted = kind_named(options.label_kind)
        for spec in specs:
            if not isinstance(spec.kind, wanted):
                raise LabelKindError(misuse(spec.task, spec.kind, wanted))
    if specs and replace(options, label_kind=None, labels_needed=True) != FileOptions():
        raise InputError(
            f"Column, sheet and encoding options are for your own files: {specs[0].task} has fixed ones. "
            "`humourkit audit corpora` lists the other labels that it offers."
        )


def _load_own(name: str | Path, options: FileOptions, storage: Storage) -> list[Corpus[LabelKind]]:
    if isinstance(name, str) and name.startswith("hf:"):
        return load_from_hub(name, options, storage)
    path = Path(name).expanduser()
    if os.path.isdir(path):  # noqa: PTH112 (Path's own tests raise when they are given a long text.)
        raise InputError(f"{path} is a folder. Name the files in it, such as {path / '*.csv'}.")
    if os.path.exists(path):  # noqa: PTH110
        return load_file(path, options)
    if matches := [match for match in matching_paths(str(path), Path()) if match.is_file()]:
        return [part for match in matches for part in load_file(match, options)]
    close = get_close_matches(str(name), public_names(), 3)
    hint = f"Did you mean {' or '.join(close)}?" if close else "`humourkit audit corpora` lists the corpora."
    if not (close or path.suffix or (str(name).isascii() and " " not in str(name))):
        hint = "In Python, pass texts as a DataFrame with a column named text."
    raise InputError(f"There is no file or corpus named {str(name)[:200]!r}. {hint}")
