"""Loading a user's own data: a file, a DataFrame or a Hugging Face dataset."""

import re
import zlib
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from humourkit.corpora.builder import build_corpus
from humourkit.corpora.corpus import Corpus
from humourkit.corpora.files import FileOptions, read_table
from humourkit.corpora.files.columns import Roles
from humourkit.corpora.files.names import TEXT, has_name
from humourkit.corpora.files.options import NONE
from humourkit.corpora.kinds import LabelKind, Unspecified, kind_named, misuse
from humourkit.corpora.public.manifest import DATA, PartSpec, part_specs
from humourkit.corpora.storage import Storage
from humourkit.corpora.table import Table, as_text, table_of_frame
from humourkit.errors import CorpusUnavailableError, InputError, LabelKindError

# Recognising a public task's labels in a user's file, however it was cut, reordered or saved.
# For such a task, `data/` holds 31 bits of each row's checksum and one bit for its label. No text
# can be recovered from that.
_PURITY = 0.95
_TELLING_ROWS = 20


def fingerprints(corpus: Corpus[LabelKind]) -> NDArray[np.uint32]:
    """The contents of a fingerprint file, for a task whose labels are 0 and 1."""
    return np.unique(_checksums(corpus.normalised) | np.array([x == "1" for x in corpus.labels], np.uint32))


def recognise(corpus: Corpus[LabelKind]) -> PartSpec | None:
    """The public task whose labels these are. The same texts with labels of their own are not it."""
    specs = {spec.fingerprints: spec for spec in part_specs() if spec.fingerprints}
    labelled = [index for index, label in enumerate(corpus.labels) if label is not None]
    if not labelled:
        return None
    checksums = _checksums([corpus.normalised[index] for index in labelled])
    for name, spec in specs.items():
        known = _known(name)
        nearest = known[np.searchsorted(known, checksums).clip(max=len(known) - 1)]
        found = np.flatnonzero(nearest >> 1 == checksums >> 1).tolist()
        meetings = Counter((str(nearest[at] & 1), corpus.labels[labelled[at]]) for at in found)
        if _same_labels(meetings, len(labelled)):
            return spec
    return None


@cache
def _known(name: str) -> NDArray[np.uint32]:
    return np.asarray(np.load(DATA / name), np.uint32)


def _checksums(normalised: Sequence[str]) -> NDArray[np.uint32]:
    return np.array([zlib.crc32(text.encode("utf-8", "replace")) & ~1 for text in normalised], np.uint32)


def _same_labels(meetings: Counter[tuple[str, str | None]], rows: int) -> bool:
    """`meetings` counts recognised rows by the task's label and the user's."""
    total = meetings.total()
    mostly_known = 2 * total > rows
    if mostly_known and meetings["0", "0"] + meetings["1", "1"] >= _PURITY * total:
        return True
    # Renamed labels, or the task mixed into other rows: the two classes still differ in label.
    zeros, ones = (
        Counter({label: n for (own, label), n in meetings.items() if own == code}) for code in "01"
    )
    if min(zeros.total(), ones.total()) < (3 if mostly_known else _TELLING_ROWS):
        return False
    label, count = zeros.most_common(1)[0]
    return count >= _PURITY * zeros.total() and ones[label] <= (1 - _PURITY) * ones.total()


_SPLITS = {
    "train": "train|training|训练集?|訓練集?",
    "dev": "dev|development|val|valid|validation|验证集?|驗證集?|开发集|開發集",
    "test": "test|testing|eval|测试集?|測試集?",
}


def split_in(name: str) -> tuple[str | None, str]:
    """The split that a name mentions, and the name with a star in its place."""
    for split, words in _SPLITS.items():
        rest, found = re.subn(rf"(?<![a-z])(?:{words})(?![a-z])", "*", name, flags=re.IGNORECASE)
        if found:
            return split, rest
    return None, name


def load_file(path: Path, options: FileOptions) -> list[Corpus[LabelKind]]:
    """Files whose paths differ only as train, dev and test are splits of one task."""
    stem, fields = Path(path.name.removesuffix(".gz")).stem, {}
    (in_name, name), (in_folder, folder) = split_in(stem), split_in(path.parent.name)
    if options.split_column is None and (in_name or in_folder):
        task = path.with_name(name) if in_name else path.parent.with_name(folder) / stem
        fields = {"task": str(task), "split": in_name or in_folder}
    return parts_of_table(read_table(path, options), str(path), options, files=(path,), **fields)


def parts_of_table(table: Table, name: str, options: FileOptions, **fields: Any) -> list[Corpus[LabelKind]]:
    """`fields` of the corpus are set here, since a later copy would have to normalise its texts again."""
    declared = kind_named(options.label_kind or Unspecified.name)
    corpus, roles = build_corpus(table, name, declared(), options)
    corpus = _with_true_kind(replace(corpus, notes=(*corpus.notes, *_column_notes(roles, options)), **fields))
    if options.label_kind and not any(corpus.labels) and options.label_column != NONE:
        raise InputError(
            f"{name} has no labels to be {declared.name}. Name their column with --label-column."
        )
    if roles.split is None:
        return [corpus]
    rows: dict[str, list[int]] = {}
    spellings: dict[str, str] = {}
    for index, cell in enumerate(table.columns[roles.split]):
        value = as_text(cell).strip() or "unassigned"
        rows.setdefault(spellings.setdefault(value.casefold(), value), []).append(index)
    first, *others = (
        corpus.take(held, f"{name}/{value}", split_in(value)[0] or value) for value, held in rows.items()
    )
    return [first, *(replace(part, skipped=(), table=replace(part.table, skipped=())) for part in others)]


def _column_notes(roles: Roles, options: FileOptions) -> Iterator[str]:
    """Say which columns were chosen wherever there were others to choose."""
    text, others = ",".join(map("+".join, roles.text)), ", ".join(map(repr, roles.unused[:12]))
    if not (options.text_column or has_name(text, TEXT[0])):
        yield f"No column is named text, so it was taken from {text!r}."
    if not others or (options.text_column and options.label_column):
        return
    if roles.label is None and options.label_column is None and options.labels_needed and not roles.judges:
        yield f"No column is named like a label. To audit labels, choose one of {others} with --label-column."
    else:
        label = "" if roles.label is None else f" The labels are from {roles.label!r}."
        yield f"Took the text from {text!r}, and not from {others}.{label}"


def _with_true_kind(corpus: Corpus[LabelKind]) -> Corpus[LabelKind]:
    undeclared = isinstance(corpus.kind, Unspecified)
    if (undeclared and len(set(corpus.labels) - {None}) > 2) or not (spec := recognise(corpus)):
        return corpus
    if not undeclared and type(corpus.kind) is not type(spec.kind):
        raise LabelKindError(
            f"{corpus.name} holds the rows and labels of {spec.task}, so it cannot be read as "
            f"{corpus.kind.name}. {misuse(spec.task, spec.kind, type(corpus.kind))}"
        )
    kind = spec.kind if set(corpus.labels) <= {*spec.kind.meanings, None} else replace(spec.kind, meanings={})
    note = f"These are the rows and labels of {spec.task}."
    return replace(corpus, kind=kind, source=spec.source, notes=(*corpus.notes, note))


def load_from_hub(name: str, options: FileOptions, storage: Storage) -> list[Corpus[LabelKind]]:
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
