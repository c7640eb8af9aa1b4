"""Things that predict the label without reading the joke: length, punctuation, presence elsewhere."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from humourkit.arrays import Mask, lengths_of
from humourkit.audit.checks.context import Context, Task
from humourkit.audit.checks.findings import Finding, Severity
from humourkit.audit.copies import NO_MATCH
from humourkit.audit.labels import correlate_with_funniness, exact_classes, span_name
from humourkit.audit.matches import MatchKind
from humourkit.corpora import Funniness
from humourkit.stats import exact_interval, quantile_bins

PUNCTUATION = {
    "question mark": r"[?？]",
    "exclamation mark": r"[!！]",
    "quotation mark": r'["“”「」『』]',
    "colon": r"[:：]",
    "ellipsis": r"…|\.\.\.|。。。",
    "half-width comma": r",",
    "bracket": r"[()（）\[\]【】]",
    "space": r"[ \u3000](?<=\S.)[ \u3000]*\S",
    "line break": r"\n",
}
CLOSINGS = {"closing full stop": r"[.。]", "closing punctuation": r"\W"}
# A cue must mark this many rows, and surely take a label this far from its base rate towards certainty.
_FEWEST_ROWS, _LEAST_SHARE, _LEAST_LIFT = 20, 0.02, 0.2


@dataclass(frozen=True)
class Cue:
    feature: str
    """`length`, `punctuation` or `presence`."""
    value: str
    """A range of normalised lengths, a mark, or a kind of copy."""
    present: bool


@dataclass(frozen=True)
class Shortcut(Finding):
    check = "shortcuts"

    cue: Cue
    label: str
    rows: int
    with_label: int
    base_rate: float
    rho: float | None
    """For length and funniness, their rank correlation."""


def ran(context: Context) -> set[str]:
    return {Shortcut.check for task in context.tasks if len(task.classes.names) > 1}


def check(context: Context) -> Iterator[Shortcut]:
    for task in context.tasks:
        if len(task.classes.names) < 2:
            continue
        features = [list(_lengths(task)), list(_punctuation(task)), list(_presence(context, task))]
        tests = sum(map(len, features)) * len(task.classes.names)
        for cues in features:
            found = [shortcut for cue, rows in cues if (shortcut := _strongest(task, cue, rows, tests))]
            # Presence lists its most specific cue first. Elsewhere, name the cue that tells most.
            if found:
                yield found[0] if found[0].cue.feature == "presence" else max(found, key=_information)


def _lengths(task: Task) -> Iterator[tuple[Cue, Mask]]:
    lengths = lengths_of(task.corpus.normalised)
    _, tops = quantile_bins(lengths, 5)
    for top in tops[:-1]:
        for rows in (lengths <= top, lengths > top):
            yield Cue("length", span_name(lengths[rows].min(), lengths[rows].max()), True), rows


def _punctuation(task: Task) -> Iterator[tuple[Cue, Mask]]:
    texts = list(map(str.strip, task.corpus.texts))
    for patterns, searched in ((PUNCTUATION, texts), (CLOSINGS, [text[-1:] for text in texts])):
        for mark, pattern in patterns.items():
            rows = np.fromiter(map(bool, map(re.compile(pattern).search, searched)), bool)
            yield Cue("punctuation", mark, True), rows
            yield Cue("punctuation", mark, False), ~rows


def _presence(context: Context, task: Task) -> Iterator[tuple[Cue, Mask]]:
    if len(context.tasks) > 1:
        kind = context.copies.closest(task.rows, context.rows_outside(task), repeats_only=True).kind
        yield Cue("presence", "identical copy", True), kind == MatchKind.IDENTICAL
        yield Cue("presence", "copy", True), kind != NO_MATCH
        yield Cue("presence", "copy", False), kind == NO_MATCH


def _strongest(task: Task, cue: Cue, marked: Mask, tests: int) -> Shortcut | None:
    classes = task.classes
    rows = np.flatnonzero(marked & (classes.codes >= 0))
    everywhere, here = classes.counts(), classes.counts(rows)
    if len(rows) < max(_FEWEST_ROWS, _LEAST_SHARE * everywhere.sum()):
        return None
    base = everywhere / everywhere.sum()
    label = int(np.argmax((here / len(rows) - base) / (1 - base)))
    # Copies are not fresh evidence, so each family counts once, and the level allows for every cue tried.
    _, firsts = np.unique(task.copies.family_of[task.rows[rows]], return_index=True)
    low, _ = exact_interval(int(classes.counts(rows[firsts])[label]), len(firsts), 1 - 0.05 / tests)
    lift = (min(low, here[label] / len(rows)) - base[label]) / (1 - base[label])
    if lift < _LEAST_LIFT:
        return None
    share = float(len(rows) / everywhere.sum())
    severity = (
        Severity.PROBLEM
        if lift >= 0.8 and share >= 0.1
        else Severity.WARNING
        if lift >= 0.4
        else Severity.NOTE
    )
    rho = None
    if (
        cue.feature == "length"
        and isinstance(task.corpus.kind, Funniness)
        and exact_classes(task.corpus).values is not None
    ):
        rho = correlate_with_funniness(task.corpus.require(Funniness), lengths_of(task.corpus.normalised))
    return Shortcut(
        task.name,
        severity,
        share,
        cue,
        classes.names[label],
        len(rows),
        int(here[label]),
        float(base[label]),
        rho,
    )


def _information(shortcut: Shortcut) -> tuple[int, float]:
    excess = shortcut.with_label / shortcut.rows - shortcut.base_rate
    return -shortcut.severity, shortcut.rows * excess**2 / (shortcut.base_rate * (1 - shortcut.base_rate))
