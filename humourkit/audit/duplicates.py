"""Duplicates within corpora, and the overlap between two."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from types import ModuleType

import numpy as np

from humourkit.arrays import lengths_of
from humourkit.audit.checks import conflicts, duplication, judges, label_meaning, overlap, split_leakage
from humourkit.audit.checks.context import Context, PartDuplicates, duplicates_within, gathered
from humourkit.audit.checks.findings import Finding, worst_first
from humourkit.audit.checks.overlap import Overlap, closest_matches, overlap_of, overlaps_with
from humourkit.audit.copies import Copies, Match
from humourkit.audit.matches import CLOSE_KINDS, Kinds, reported_kinds
from humourkit.corpora import Missing, as_selection
from humourkit.corpora.loader import Corpora
from humourkit.corpora.writer import check_output, write_rows
from humourkit.defaults import NEAR_THRESHOLD
from humourkit.errors import InputError
from humourkit.results import result

COPY_CHECKS = (label_meaning, conflicts, split_leakage, overlap, duplication, judges)
_PAIR_COLUMNS = [
    *("kind", "score", "labels_agree"),
    *(f"{name}_{side}" for side in "ab" for name in ("part", "row", "id", "label", "text")),
    "template",
]
# Roughly in characters. Pairs grow with the square of the copies, and would fill a disk unasked.
_LARGEST_LIST, _TIMES_THE_CORPUS, _BESIDE_THE_TEXTS = 300_000_000, 20, 100


@result
class _Searched:
    missing: tuple[Missing, ...]
    threshold: float
    signature: str
    copies: Copies = field(repr=False, compare=False)

    def matches(self) -> Iterator[Match]:
        raise NotImplementedError

    def _check_size(self) -> None:
        pass

    def write_pairs(self, out: Path | str, *, overwrite: bool = False) -> list[str]:
        """Write `matches()`, one pair a row, in the format that the name ends with. Returns notes."""
        self._check_size()
        task_of = {
            split.name: part.label_scale for part in self.copies.parts for split in part.splits or [part]
        }

        def cells(match: Match) -> list[object]:
            a, b = match.a, match.b
            comparable = task_of[a.part] == task_of[b.part] and a.label is not None and b.label is not None
            sides = [cell for row in (a, b) for cell in (row.part, row.number, row.id, row.label, row.text)]
            return [
                str(match.kind),
                round(match.score, 6),
                a.label == b.label if comparable else None,
                *sides,
                match.template,
            ]

        check_output(Path(out), inputs=self.copies.files, overwrite=overwrite)
        return write_rows(_PAIR_COLUMNS, map(cells, self.matches()), Path(out))


@dataclass(frozen=True)
class DuplicatesResult(_Searched):
    parts: tuple[PartDuplicates, ...]
    pooled: tuple[PartDuplicates, ...]
    """One for each task that has several splits here."""
    overlaps: tuple[Overlap, ...]
    """Every part against every other."""
    findings: tuple[Finding, ...]
    checks_run: frozenset[str]

    def matches(self) -> Iterator[Match]:
        """Every pair of rows that are copies, within parts and between them."""
        return self.copies.matches()

    def _check_size(self) -> None:
        copies = self.copies
        counts = copies.counts(np.arange(len(copies.text_of)))
        partners = np.maximum(counts - 1, 0)
        for _, (left, right, _) in copies.links.blocks():
            np.add.at(partners, left, counts[right])
            np.add.at(partners, right, counts[left])
        sizes = counts * (lengths_of(copies.texts) + _BESIDE_THE_TEXTS)
        if sizes @ partners > max(_LARGEST_LIST, _TIMES_THE_CORPUS * sizes.sum()):
            row = copies.row(int(partners[copies.text_of].argmax()))
            raise InputError(
                f"A list of all {counts @ partners // 2:,} pairs would be over the limit of about "
                f"{_LARGEST_LIST // 10**6} MB. {row.name} alone matches {partners.max():,} rows. "
                "`audit dedupe` lists each repeat once, and `audit report --out` each family."
            )


@dataclass(frozen=True)
class OverlapResult(_Searched):
    overlap: Overlap
    closest: tuple[Match, ...] = field(repr=False)
    notes: tuple[str, ...]

    def matches(self) -> Iterator[Match]:
        """Each row of the first corpus that has a copy in the second, with its closest one."""
        return iter(self.closest)


def find_duplicates(
    corpora: Corpora, threshold: float = NEAR_THRESHOLD, kinds: Kinds = CLOSE_KINDS
) -> DuplicatesResult:
    """Copies and label self-agreement in each part, and pooled over the splits of each task."""
    selection = as_selection(corpora)
    copies = Copies(gathered(selection.parts), threshold, reported_kinds(kinds))
    return audit_copies(Context(copies), selection.missing, COPY_CHECKS)


def audit_copies(
    context: Context, missing: tuple[Missing, ...], checks: Sequence[ModuleType]
) -> DuplicatesResult:
    copies = context.copies
    each = [[part] for part in copies.parts]
    columns = [overlaps_with(copies, each, b) for b in each] if len(each) > 1 else []
    alone = {task.corpus: task for task in context.tasks if len(task.splits) == 1}
    return DuplicatesResult(
        missing=missing,
        threshold=copies.threshold,
        signature=copies.signature(),
        copies=copies,
        parts=tuple(
            alone[p].duplicates if p in alone else duplicates_within(copies, p) for p in copies.parts
        ),
        pooled=tuple(task.duplicates for task in context.tasks if len(task.splits) > 1),
        overlaps=tuple(
            found for a, row in enumerate(zip(*columns, strict=True)) for b, found in enumerate(row) if a != b
        ),
        findings=worst_first(finding for check in checks for finding in check.check(context)),
        checks_run=frozenset(name for check in checks for name in check.ran(context)),
    )


def find_overlap(
    a: Corpora, b: Corpora, threshold: float = NEAR_THRESHOLD, kinds: Kinds = CLOSE_KINDS
) -> OverlapResult:
    """The rows of `a` that have a copy in `b`."""
    first, second = as_selection(a), as_selection(b)
    parts = list(dict.fromkeys(first.parts + second.parts))
    sought = reported_kinds(kinds)
    copies = Copies(parts, threshold, sought, between=(first.parts, second.parts))
    return OverlapResult(
        missing=tuple(dict.fromkeys(first.missing + second.missing)),
        threshold=threshold,
        signature=copies.signature(),
        copies=copies,
        overlap=overlap_of(copies, first.parts, second.parts),
        closest=closest_matches(copies, first.parts, second.parts),
        notes=tuple(dict.fromkeys(first.notes + second.notes)),
    )
