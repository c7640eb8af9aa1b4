"""Pooling parts into a table that is fit to write: one text column, one label column, and unique ids."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace
from pathlib import PurePath
from typing import Any

from humourkit.corpora.corpus import Corpus, Kind, pool
from humourkit.corpora.table import Table, unique_names


def merged(parts: Sequence[Corpus[Kind]]) -> Corpus[Kind]:
    """Like `pool`, but where the parts name a column differently it becomes `text`, `label` or `id`.

    Ids that two parts share gain their part's name, and `source_id` keeps each as it was.
    """
    corpus = pool(parts)
    if len(parts) == 1:
        return corpus
    sources: dict[str, list[tuple[str, ...]]] = {
        "id": [(part.id_column,) if part.id_column else () for part in parts],
        "text": [part.text_columns for part in parts],
        "label": [(part.label_column,) if part.label_column else () for part in parts],
    }
    ids, columns = corpus.ids, dict[str, Sequence[Any]]()
    uses = Counter(name for part in parts for name in set(part.ids))
    if any(sources["id"]) and max(uses.values()) > 1:
        prefixes = unique_names(PurePath(part.name).stem for part in parts)
        ids = tuple(
            f"{prefix}-{name}" for prefix, part in zip(prefixes, parts, strict=True) for name in part.ids
        )
    for role, values in (("id", ids), ("text", corpus.texts), ("label", corpus.labels)):
        if len(set(sources[role])) > 1 or (role == "id" and ids != corpus.ids):
            columns[role] = values
    if not columns:
        return corpus
    others: dict[str, list[Any]] = defaultdict(lambda: [None] * len(corpus))
    start = 0
    for at, part in enumerate(parts):
        # Columns that were joined into the text stay, since joining them cannot be undone.
        moved = {sources[role][at] for role in columns}
        for name, cells in part.table.columns.items():
            if (name,) not in moved:
                others[name][start : start + len(part)] = cells
        start += len(part)
    added = {"source_id": corpus.ids} if ids != corpus.ids else {}
    added["source_part"] = tuple(part.name for part in parts for _ in part.texts)
    table = Table(columns, index=corpus.table.index).with_columns(others).with_columns(added)
    return replace(corpus, ids=ids, table=table)
