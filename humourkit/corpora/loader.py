"""From names, paths, DataFrames and datasets to corpora."""

import os
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from difflib import get_close_matches
from pathlib import Path
from typing import Any, overload

from humourkit.corpora.builder import parts_of_table, split_in
from humourkit.corpora.corpus import Corpus, Kind, pool
from humourkit.corpora.files import FileOptions, read_table
from humourkit.corpora.kinds import LabelKind, kind_named, misuse
from humourkit.corpora.public.catalogue import load_public
from humourkit.corpora.public.manifest import PartSpec, part_specs, public_names
from humourkit.corpora.storage import Storage
from humourkit.corpora.table import is_frame, table_of_frame
from humourkit.errors import CorpusUnavailableError, InputError, LabelKindError
from humourkit.results import result
from humourkit.settings import matching_paths


@dataclass(frozen=True)
class Missing:
    """A part of a public corpus that could not be had. `reason` says which file to put where."""

    name: str
    reason: str


@result
class Selection:
    """The `parts` that some names cover, and those among them that are `missing`."""

    parts: tuple[Corpus[LabelKind], ...]
    missing: tuple[Missing, ...] = ()

    @property
    def notes(self) -> tuple[str, ...]:
        """What reading each part skipped or assumed, after the part's name."""
        return tuple(f"{part.name}: {note}" for part in self.parts for note in part.notes)

    @property
    def files(self) -> tuple[Path, ...]:
        """The files that the parts were read from."""
        return tuple(file for part in self.parts for file in part.files)


Corpora = Selection | Corpus[LabelKind] | str | Path | Iterable[Corpus[LabelKind] | str | Path]
_Parts = list[Corpus[LabelKind]]
_Reader = Callable[[Any, FileOptions, Storage], _Parts]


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
    """Return one corpus, with its splits pooled.

    Args:
        name: A public corpus such as `ccl2019/task2`, a file's path, a pattern of paths, or `hf:NAME`.
        label_kind: Declares what a file's labels measure, and checks a public corpus's.
        storage: Where public corpora are kept.
        options: The fields of `FileOptions`, such as `text_column="body"`.

    >>> load("demo", "funniness")
    <Corpus demo: 124 rows, funniness labels>
    """
    return pool(load_parts(name, options=_options(label_kind, options), storage=storage, whole=True).parts)


@overload
def from_frame(frame: Any, label_kind: type[Kind], *, name: str = ..., **options: Any) -> Corpus[Kind]: ...
@overload
def from_frame(
    frame: Any, label_kind: str | None = None, *, name: str = ..., **options: Any
) -> Corpus[LabelKind]: ...
def from_frame(
    frame: Any, label_kind: type[LabelKind] | str | None = None, *, name: str = "data", **options: Any
) -> Corpus[LabelKind]:
    """Return the corpus in a pandas DataFrame or a `datasets.Dataset`, called `name`.

    `label_kind` and `options` are as for `load`.

    >>> import pandas
    >>> from_frame(pandas.DataFrame({"joke": ["One.", "Two."], "grade": [1, 5]}), "funniness").labels
    ('1', '5')
    """
    return pool(parts_of_table(table_of_frame(frame), name, _options(label_kind, options)))


def load_parts(
    *names: str | Path,
    options: FileOptions | None = None,
    storage: Storage | None = None,
    whole: bool = False,
) -> Selection:
    """Return every part that the names cover, unpooled, with a list of those that cannot be had.

    Args:
        names: Each as for `load`.
        options: How to read users' own files and `hf:` names.
        storage: Where public corpora are kept.
        whole: Raise CorpusUnavailableError for any missing part. Otherwise that is raised only for
            a name that has no part to be had.

    >>> [part.name for part in load_parts("demo").parts]
    ['demo/train', 'demo/test']
    """
    return _gather(names, options or FileOptions(), storage or Storage(), whole, load_own)


def load_own(source: Any, options: FileOptions, storage: Storage) -> _Parts:
    """Return the parts of a user's own `source`: a path, a pattern, an `hf:` name, a frame or a dataset."""
    if not isinstance(source, str | os.PathLike):
        return parts_of_table(table_of_frame(source), "data", options)
    if isinstance(source, str) and source.startswith("hf:"):
        return _load_from_hub(source, options, storage)
    name, path = str(source), Path(source).expanduser()
    if os.path.isdir(path):  # noqa: PTH112 (Path's own tests raise when they are given a long text.)
        raise InputError(f"{path} is a folder. Name the files in it, such as {path / '*.csv'}.")
    if os.path.exists(path):  # noqa: PTH110
        return _load_file(path, options)
    if matches := [match for match in matching_paths(str(path), Path()) if match.is_file()]:
        return [part for match in matches for part in _load_file(match, options)]
    close = get_close_matches(name, public_names(), 3)
    hint = f"Did you mean {' or '.join(close)}?" if close else "`humourkit audit corpora` lists the corpora."
    if not (close or path.suffix or (name.isascii() and " " not in name)):
        hint = "In Python, pass texts as a DataFrame with a column named text."
    raise InputError(f"There is no file or corpus named {name[:200]!r}. {hint}")


def as_selection(
    corpora: Corpora,
    *,
    options: FileOptions | None = None,
    storage: Storage | None = None,
    whole: bool = False,
    read: _Reader = load_own,
) -> Selection:
    """Return the parts of a selection, a corpus, a name, a path, a DataFrame, or a list of those.

    `options`, `storage` and `whole` are as for `load_parts`. `read` stands in for `load_own`.
    """
    missing = corpora.missing if isinstance(corpora, Selection) else ()
    if isinstance(corpora, Selection):
        corpora = corpora.parts
    sources = [corpora] if isinstance(corpora, Corpus | str | Path) or is_frame(corpora) else list(corpora)
    found = _gather(sources, options or FileOptions(), storage or Storage(), whole, read)
    if not found.parts:
        raise InputError("No corpus was named, so there is nothing to check.")
    if len({part.name for part in found.parts}) < len(found.parts):
        raise InputError(
            "Two of these corpora have one name. Give each its own, as from_frame(name=...) does."
        )
    return Selection(found.parts, missing + found.missing)


def is_public(name: str | Path) -> bool:
    """Return whether a name covers any part of a public corpus. A `Path` never does."""
    return bool(_specs_under(name))


def _gather(
    sources: Sequence[Any], options: FileOptions, storage: Storage, whole: bool, read: _Reader
) -> Selection:
    parts: dict[object, Corpus[LabelKind]] = {}
    missing: dict[str, Missing] = {}
    covered = list(map(_specs_under, sources))
    if all(covered):
        _check_options_fit([spec for specs in covered for spec in specs], options)
    for source, specs in zip(sources, covered, strict=True):
        if isinstance(source, Corpus):
            parts |= {part: part for part in source.splits or [source]}
        elif not specs:
            for part in read(source, options, storage):
                parts.setdefault(part if is_frame(source) else _identity(part), part)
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


def _identity(part: Corpus[LabelKind]) -> object:
    """One file may be named by several paths, and may hold several parts."""
    file = part.files[0] if part.files else None
    return (file.resolve(), part.name.removeprefix(str(file))) if file else part.name


def _options(kind: type[LabelKind] | str | None, fields: dict[str, Any]) -> FileOptions:
    return FileOptions(label_kind=kind.name if isinstance(kind, type) else kind, **fields)


def _specs_under(name: object) -> list[PartSpec]:
    return [s for s in part_specs() if s.is_under(name.lower().rstrip("/"))] if isinstance(name, str) else []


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


def _load_file(path: Path, options: FileOptions) -> _Parts:
    """Files whose paths differ only as train, dev and test are splits of one task."""
    stem, fields = Path(path.name.removesuffix(".gz")).stem, {}
    (in_name, name), (in_folder, folder) = split_in(stem), split_in(path.parent.name)
    if options.split_column is None and (in_name or in_folder):
        task = path.with_name(name) if in_name else path.parent.with_name(folder) / stem
        fields = {"task": str(task), "split": in_name or in_folder}
    return parts_of_table(read_table(path, options), str(path), options, files=(path,), **fields)


def _load_from_hub(name: str, options: FileOptions, storage: Storage) -> _Parts:
    import datasets

    _, path, *rest = name.split(":")
    if not path or len(rest) > 2:
        raise InputError(f"Cannot read {name!r}. Write hf:NAME, hf:NAME:SPLIT or hf:NAME:CONFIG:SPLIT.")
    config, wanted = ["", "", *rest][-2:]
    before = datasets.config.HF_HUB_OFFLINE, datasets.config.HF_UPDATE_DOWNLOAD_COUNTS
    datasets.config.HF_HUB_OFFLINE = before[0] or storage.is_offline
    datasets.config.HF_UPDATE_DOWNLOAD_COUNTS = False
    try:
        splits = datasets.load_dataset(path, config or None)
    except Exception as error:  # The library raises many unrelated types for a bad name or no network.
        raise CorpusUnavailableError(f"Cannot load {name}: {error.__cause__ or error}") from None
    finally:
        datasets.config.HF_HUB_OFFLINE, datasets.config.HF_UPDATE_DOWNLOAD_COUNTS = before
    if wanted and wanted not in splits:
        raise InputError(f"{name}: there is no split {wanted!r}. The splits are {', '.join(splits)}.")
    task = ":".join(filter(None, ["hf", path, config]))
    return [
        replace(part, task=task, split=part.split or split_in(split)[0] or split)
        for split in ([wanted] if wanted else map(str, splits))
        for part in parts_of_table(table_of_frame(splits[split]), f"{task}:{split}", options)
    ]
