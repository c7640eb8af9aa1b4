"""The full audit, which runs every check over every kind of copy, and the gate on its findings."""

from collections.abc import Iterable

import numpy as np

from humourkit.audit.checks import CHECKS
from humourkit.audit.checks.findings import Finding, Severity
from humourkit.audit.checks.tasks import Task
from humourkit.audit.copies import Copies
from humourkit.audit.duplicates import DuplicatesResult, run_checks, searched_tasks
from humourkit.audit.families import Family, find_families
from humourkit.audit.matches import ALL_KINDS, CLOSE_KINDS, Kinds, MatchKind
from humourkit.audit.self_agreement import LabelledCopies
from humourkit.corpora import as_selection
from humourkit.corpora.loader import Corpora
from humourkit.defaults import NEAR_THRESHOLD
from humourkit.errors import InputError
from humourkit.results import result
from humourkit.text import SLACK

SCORE_BINS = 40


@result
class LabelPairs:
    """`pairs[i][j]` identical or near pairs of one joke have the labels i and j."""

    corpus: str
    labels: tuple[str, ...]
    pairs: tuple[tuple[int, ...], ...]


@result
class AuditReport(DuplicatesResult):
    """Every check's findings, with the joke families and the figures behind the page's plots."""

    families: tuple[Family, ...]
    confusions: tuple[LabelPairs, ...]
    score_counts: dict[MatchKind, tuple[int, ...]]
    """Pairs of rows of each kind, in equal bins of score from 0 to 1."""


def run_audit(corpora: Corpora, threshold: float = NEAR_THRESHOLD, kinds: Kinds = ALL_KINDS) -> AuditReport:
    """Run every check on some corpora, and return the findings, worst first, with the joke families.

    Args:
        corpora: A name, a path, a `Corpus`, a DataFrame, or a list of those.
        threshold: The least similarity of a near copy, above 0 and at most 1.
        kinds: Which of identical, near, retold and fragment to seek, with commas, or "all".

    >>> [finding.check for finding in run_audit("demo").findings]
    ['conflicts', 'split-leakage', 'duplicates', 'garbled']
    """
    selection = as_selection(corpora)
    tasks = searched_tasks(selection.parts, threshold, kinds)
    copies = tasks[0].copies
    return AuditReport(
        **vars(run_checks(tasks, selection.missing, CHECKS.values())),
        families=find_families(copies),
        confusions=tuple(_confusion(task) for task in tasks if task.duplicates.near.labelled_repeats),
        score_counts=_score_counts(copies),
    )


def failing(audit: DuplicatesResult, fail_on: str | Iterable[str]) -> tuple[Finding, ...]:
    """Return an audit's findings from the checks named in `fail_on`, or of a named severity and worse.

    If there are none but something could not be checked, this raises `InputError` rather than passing.

    >>> [finding.check for finding in failing(run_audit("demo"), "empty,garbled")]
    ['garbled']
    """
    names = gate_names(fail_on)
    least = max((severity for severity in Severity if str(severity) in names), default=-1)
    found = tuple(each for each in audit.findings if each.check in names or each.severity <= least)
    if names and not found:
        if idle := sorted((names & CHECKS.keys()) - audit.checks_run):
            check = CHECKS[idle[0]]
            needs = ", and ".join(
                filter(None, ["" if check.in_duplicates else "`audit report`", check.needs])
            )
            raise InputError(f"The check {check.check} did not run, so it cannot pass. It needs {needs}.")
        if audit.missing:
            raise InputError(f"The gate cannot pass, because {audit.missing[0].name} is missing.")
    return found


def gate_names(fail_on: str | Iterable[str]) -> set[str]:
    """Return the checks and severities that `fail_on` lists, with commas, and refuse any that is unknown."""
    given = [fail_on] if isinstance(fail_on, str) else fail_on
    names = {name.strip().lower() for listed in given for name in listed.split(",")}
    if unknown := names - {*CHECKS, *map(str, Severity)}:
        raise InputError(
            f"--fail-on does not know {min(unknown)!r}. Name a check ({', '.join(sorted(CHECKS))}) "
            f"or a least severity ({', '.join(map(str, Severity))})."
        )
    return names


def _confusion(task: Task) -> LabelPairs:
    pairs = LabelledCopies(task.copies, task.corpus, task.classes).confusion(CLOSE_KINDS)
    return LabelPairs(task.name, task.classes.names, tuple(map(tuple, pairs.tolist())))


def _score_counts(copies: Copies) -> dict[MatchKind, tuple[int, ...]]:
    counts = copies.counts(np.arange(len(copies.text_of)))
    pairs = np.zeros((len(MatchKind), SCORE_BINS))
    for at, (left, right, score) in copies.links.blocks():
        bins = np.minimum((score + SLACK) * SCORE_BINS, SCORE_BINS - 1).astype(np.int16)
        cells = bins + copies.link_kinds[at].astype(np.int16) * SCORE_BINS
        pairs += np.bincount(cells, counts[left] * counts[right], pairs.size).reshape(pairs.shape)
    pairs[MatchKind.IDENTICAL, -1] = np.sum(counts * (counts - 1) // 2)
    return {kind: tuple(pairs[kind].astype(int).tolist()) for kind in copies.kinds}
