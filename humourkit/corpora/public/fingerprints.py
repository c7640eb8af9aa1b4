"""Recognising a public task's labels in a user's file, however it was cut, reordered or saved.

For such a task, `data/` holds 31 bits of each row's checksum and one bit for its label. No text can be
recovered from that.
"""

import zlib
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from functools import cache

import numpy as np
from numpy.typing import NDArray

from humourkit.corpora.corpus import Corpus
from humourkit.corpora.kinds import LabelKind, Unspecified, misuse
from humourkit.corpora.public.manifest import DATA, PartSpec, part_specs
from humourkit.errors import LabelKindError

_PURITY = 0.95
_TELLING_ROWS = 20


def fingerprints(corpus: Corpus[LabelKind]) -> NDArray[np.uint32]:
    """Return the contents of the fingerprint file for a corpus whose labels are 0 and 1."""
    return np.unique(_checksums(corpus.normalised) | np.array([x == "1" for x in corpus.labels], np.uint32))


def with_true_kind(corpus: Corpus[LabelKind]) -> Corpus[LabelKind]:
    """Return the corpus with the kind and source of the public task whose labels it holds, if there is one.

    Raises LabelKindError if it was declared as another kind.
    """
    undeclared = isinstance(corpus.kind, Unspecified)
    if (undeclared and len(set(corpus.labels) - {None}) > 2) or not (spec := _recognise(corpus)):
        return corpus
    if not undeclared and type(corpus.kind) is not type(spec.kind):
        raise LabelKindError(
            f"{corpus.name} holds the rows and labels of {spec.task}, so it cannot be read as "
            f"{corpus.kind.name}. {misuse(spec.task, spec.kind, type(corpus.kind))}"
        )
    kind = spec.kind if set(corpus.labels) <= {*spec.kind.meanings, None} else replace(spec.kind, meanings={})
    note = f"These are the rows and labels of {spec.task}."
    return replace(corpus, kind=kind, source=spec.source, notes=(*corpus.notes, note))


def _recognise(corpus: Corpus[LabelKind]) -> PartSpec | None:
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
