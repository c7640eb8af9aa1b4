"""Every check, over every kind of copy."""

from dataclasses import dataclass

import numpy as np

from humourkit.audit.checks import balance, empty, garbled, repeated_ids, shift, shortcuts
from humourkit.audit.checks.context import Context, Task, gathered
from humourkit.audit.copies import Copies
from humourkit.audit.duplicates import COPY_CHECKS, DuplicatesResult, audit_copies
from humourkit.audit.families import Family, find_families
from humourkit.audit.matches import (
    ALL_KINDS,
    CLOSE_KINDS,
    Kinds,
    MatchKind,
    reported_kinds,
)
from humourkit.audit.self_agreement import LabelledCopies
from humourkit.corpora import as_selection
from humourkit.corpora.loader import Corpora
from humourkit.defaults import NEAR_THRESHOLD
from humourkit.text import SLACK

_CHECKS = (*COPY_CHECKS, shortcuts, shift, balance, empty, garbled, repeated_ids)
SCORE_BINS = 40


@dataclass(frozen=True)
class Confusion:
    """`pairs[i][j]` identical or near pairs of one joke have the labels i and j."""

    corpus: str
    labels: tuple[str, ...]
    pairs: tuple[tuple[int, ...], ...]


@dataclass(frozen=True)
class AuditReport(DuplicatesResult):
    families: tuple[Family, ...]
    confusions: tuple[Confusion, ...]
    score_counts: dict[MatchKind, tuple[int, ...]]
    """Pairs of rows of each kind, in equal bins of score from 0 to 1."""


def run_audit(corpora: Corpora, threshold: float = NEAR_THRESHOLD, kinds: Kinds = ALL_KINDS) -> AuditReport:
    selection = as_selection(corpora)
    copies = Copies(gathered(selection.parts), threshold, reported_kinds(kinds))
    context = Context(copies)
    return AuditReport(
        **vars(audit_copies(context, selection.missing, _CHECKS)),
        families=find_families(copies),
        confusions=tuple(_confusion(task) for task in context.tasks if task.duplicates.near.labelled_repeats),
        score_counts=_score_counts(copies),
    )


def _confusion(task: Task) -> Confusion:
    pairs = LabelledCopies(task.copies, task.corpus, task.classes).confusion(CLOSE_KINDS)
    return Confusion(task.name, task.classes.names, tuple(map(tuple, pairs.tolist())))


def _score_counts(copies: Copies) -> dict[MatchKind, tuple[int, ...]]:
    counts = copies.counts(np.arange(len(copies.text_of)))
    pairs = np.zeros((len(MatchKind), SCORE_BINS))
    for at, (left, right, score) in copies.links.blocks():
        bins = np.minimum((score + SLACK) * SCORE_BINS, SCORE_BINS - 1).astype(np.int16)
        cells = bins + copies.link_kinds[at].astype(np.int16) * SCORE_BINS
        pairs += np.bincount(cells, counts[left] * counts[right], pairs.size).reshape(pairs.shape)
    pairs[MatchKind.IDENTICAL, -1] = np.sum(counts * (counts - 1) // 2)
    return {kind: tuple(pairs[kind].astype(int).tolist()) for kind in copies.kinds}
