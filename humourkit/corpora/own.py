"""Loading a user's own data: a file, a DataFrame or a Hugging Face dataset."""

import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

from humourkit.corpora.building import build_corpus
from humourkit.corpora.corpus import Corpus
from humourkit.corpora.files import read_table
from humourkit.corpora.files.columns import Roles
from humourkit.corpora.files.names import TEXT, has_name
from humourkit.corpora.files.options import NONE, FileOptions
from humourkit.corpora.kinds import LabelKind, Unspecified, kind_named, misuse
from humourkit.corpora.recognising import recognise
from humourkit.corpora.table import Table, as_text
from humourkit.errors import InputError, LabelKindError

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
