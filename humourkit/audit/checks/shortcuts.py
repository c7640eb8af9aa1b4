"""Things that predict the label without reading the joke: length, punctuation, presence elsewhere."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from humourkit.arrays import Mask, lengths_of
from humourkit.audit.checks.findings import Finding, Severity, Words
from humourkit.audit.checks.tasks import Task
from humourkit.audit.copies import NO_MATCH
from humourkit.audit.labels import correlate_with_funniness, exact_classes, span_name
from humourkit.audit.matches import MatchKind
from humourkit.corpora import Funniness
from humourkit.results import result
from humourkit.stats import exact_interval, quantile_bins
from humourkit.wording import percent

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
    """A mark on some rows that can be seen without reading them."""

    feature: str
    """`length`, `punctuation` or `presence`."""
    value: str
    """A range of normalised lengths, a mark, or a kind of copy."""
    present: bool


@result
class Shortcut(Finding):
    """A cue that predicts a label: it marks `rows` rows, of which `with_label` have that label."""

    check = "shortcuts"
    needs = "two or more distinct labels"

    cue: Cue
    label: str
    rows: int
    with_label: int
    base_rate: float
    rho: float | None
    """For length and funniness, their rank correlation."""

    @classmethod
    def can_run(cls, task: Task) -> bool:
        """Say whether the task has two labels to tell apart."""
        return len(task.classes.names) > 1

    @classmethod
    def find(cls, task: Task) -> Iterator["Shortcut"]:
        """Yield the most telling cue of each feature, where there is one."""
        features = [list(cues(task)) for cues in (_lengths, _punctuation, _presence)]
        tests = sum(map(len, features)) * len(task.classes.names)
        for cues in features:
            found = [shortcut for cue, rows in cues if (shortcut := _strongest(task, cue, rows, tests))]
            # Presence lists its most specific cue first. Elsewhere, name the cue that tells most.
            if found:
                yield found[0] if found[0].cue.feature == "presence" else max(found, key=_information)

    def words(self) -> Words:
        """Say which cue predicts which label, against its base rate."""
        what = "presence in another corpus" if self.cue.feature == "presence" else self.cue.feature
        rows = f"{self.rows:,} rows {_described(self.cue)}"
        count = (
            f"All {rows}"
            if self.with_label == self.rows
            else f"Of the {rows}, {percent(self.with_label / self.rows)}"
        )
        rho = "" if self.rho is None else f" Length and grade have a rank correlation of {self.rho:.2f}."
        return Words(
            f"In {self.corpus}, {what} predicts the label",
            f"{count} have label {self.label}, against a base rate of {percent(self.base_rate)}.{rho}",
            "A model can use this without understanding the joke, "
            "so compare against a baseline that uses it.",
        )


def _described(cue: Cue) -> str:
    if cue.feature == "length":
        return f"of {cue.value} characters"
    article = "no" if not cue.present else "an" if cue.value[0] in "aeiou" else "a"
    return f"with {article} {cue.value}" + (" in the other corpora" if cue.feature == "presence" else "")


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


def _presence(task: Task) -> Iterator[tuple[Cue, Mask]]:
    if task.other_parts:
        kind = task.copies.closest(task.rows, task.copies.rows_of(task.other_parts), repeats_only=True).kind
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
    severity = Severity.PROBLEM if lift >= 0.8 and share >= 0.1 else Severity.warning_if(lift >= 0.4)
    rho, corpus = None, task.corpus
    if (
        cue.feature == "length"
        and isinstance(corpus.kind, Funniness)
        and exact_classes(corpus).values is not None
    ):
        rho = correlate_with_funniness(corpus.require(Funniness), lengths_of(corpus.normalised))
    figures = len(rows), int(here[label]), float(base[label])
    return Shortcut(task.name, severity, share, cue, classes.names[label], *figures, rho)


def _information(shortcut: Shortcut) -> tuple[int, float]:
    excess = shortcut.with_label / shortcut.rows - shortcut.base_rate
    return -shortcut.severity, shortcut.rows * excess**2 / (shortcut.base_rate * (1 - shortcut.base_rate))
