"""Duplicates within corpora, and the overlap between two."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import field
from pathlib import Path

import numpy as np

from humourkit.arrays import lengths_of
from humourkit.audit.checks import CHECKS
from humourkit.audit.checks.findings import Finding
from humourkit.audit.checks.overlap import Overlap, closest_matches, documents_note, overlap_of, overlaps_with
from humourkit.audit.checks.tasks import PartDuplicates, Task, duplicates_within, gathered
from humourkit.audit.copies import AnyCorpus, Copies, Match
from humourkit.audit.matches import CLOSE_KINDS, Kinds, reported_kinds
from humourkit.corpora import Missing, as_selection, tasks_of
from humourkit.corpora.loader import Corpora
from humourkit.corpora.writer import check_output, write_rows
from humourkit.defaults import NEAR_THRESHOLD
from humourkit.errors import InputError
from humourkit.results import result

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


@result
class DuplicatesResult(_Searched):
    """The copies in some corpora, and what the checks found. `missing` parts could not be had."""

    parts: tuple[PartDuplicates, ...]
    pooled: tuple[PartDuplicates, ...]
    """One for each task that has several splits here."""
    overlaps: tuple[Overlap, ...]
    """Every part against every other."""
    findings: tuple[Finding, ...]
    """Worst first."""
    checks_run: frozenset[str]
    """The names of the checks that had what they need."""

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


@result
class OverlapResult(_Searched):
    """How many rows of one corpus have a copy in another. `matches()` lists them."""

    overlap: Overlap
    closest: tuple[Match, ...] = field(repr=False)
    notes: tuple[str, ...]

    def matches(self) -> Iterator[Match]:
        """Each row of the first corpus that has a copy in the second, with its closest one."""
        return iter(self.closest)


def find_duplicates(
    corpora: Corpora, threshold: float = NEAR_THRESHOLD, kinds: Kinds = CLOSE_KINDS
) -> DuplicatesResult:
    """Find the copies in each part, and in each task's splits pooled, and test their labels against chance.

    Args:
        corpora: A name, a path, a `Corpus`, a DataFrame, or a list of those.
        threshold: The least similarity of a near copy, above 0 and at most 1.
        kinds: Which of identical, near, retold and fragment to seek, with commas, or "all".

    >>> str(find_duplicates("demo").pooled[0].near.verdict)
    'below-chance'
    """
    selection = as_selection(corpora)
    tasks = searched_tasks(selection.parts, threshold, kinds)
    return run_checks(tasks, selection.missing, [check for check in CHECKS.values() if check.in_duplicates])


def searched_tasks(parts: Sequence[AnyCorpus], threshold: float, kinds: Kinds) -> list[Task]:
    """Search the parts for copies, and return them grouped into tasks."""
    copies = Copies(gathered(parts), threshold, reported_kinds(kinds))
    return [Task(copies, splits) for splits in tasks_of(copies.parts)]


def run_checks(
    tasks: Sequence[Task], missing: tuple[Missing, ...], checks: Iterable[type[Finding]]
) -> DuplicatesResult:
    """Run each check on the tasks that have what it needs, and return its findings beside the copies."""
    copies = tasks[0].copies
    runnable = {check: suited for check in checks if (suited := list(filter(check.can_run, tasks)))}
    findings = [finding for check, suited in runnable.items() for finding in check.find_all(suited)]
    each = [[part] for part in copies.parts]
    columns = [overlaps_with(copies, each, b) for b in each] if len(each) > 1 else []
    alone = {task.corpus: task for task in tasks if len(task.splits) == 1}
    return DuplicatesResult(
        missing=missing,
        threshold=copies.threshold,
        signature=copies.signature(),
        copies=copies,
        parts=tuple(
            alone[p].duplicates if p in alone else duplicates_within(copies, p) for p in copies.parts
        ),
        pooled=tuple(task.duplicates for task in tasks if len(task.splits) > 1),
        overlaps=tuple(
            found for a, row in enumerate(zip(*columns, strict=True)) for b, found in enumerate(row) if a != b
        ),
        findings=tuple(sorted(findings, key=lambda finding: (finding.severity, -finding.share))),
        checks_run=frozenset(check.check for check in runnable),
    )


def find_overlap(
    a: Corpora, b: Corpora, threshold: float = NEAR_THRESHOLD, kinds: Kinds = CLOSE_KINDS
) -> OverlapResult:
    """Find the rows of `a` that have a copy in `b`. The arguments are as for `find_duplicates`.

    >>> find_overlap("demo/test", "demo/train").overlap.copied > 0
    True
    """
    first, second = as_selection(a), as_selection(b)
    parts = list(dict.fromkeys(first.parts + second.parts))
    sought = reported_kinds(kinds)
    copies = Copies(parts, threshold, sought, between=(first.parts, second.parts))
    overlap = overlap_of(copies, first.parts, second.parts)
    return OverlapResult(
        missing=tuple(dict.fromkeys(first.missing + second.missing)),
        threshold=threshold,
        signature=copies.signature(),
        copies=copies,
        overlap=overlap,
        closest=closest_matches(copies, first.parts, second.parts),
        notes=(
            *dict.fromkeys(first.notes + second.notes),
            *documents_note(first.parts, second.parts, overlap),
        ),
    )
