"""What a check is: a kind of finding that knows its name, how to find itself, and what to say."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from enum import IntEnum
from typing import ClassVar, Self

from humourkit.audit.checks.tasks import Task
from humourkit.audit.copies import AnyCorpus, Match
from humourkit.corpora import Row
from humourkit.corpora.table import counted
from humourkit.results import result


class Severity(IntEnum):
    """How bad a finding is. The worst sorts first."""

    PROBLEM = 0
    WARNING = 1
    NOTE = 2

    def __str__(self) -> str:
        return self.name.lower()

    @staticmethod
    def warning_if(bad: bool) -> "Severity":
        """Return a warning if `bad` holds, and otherwise a note."""
        return Severity.WARNING if bad else Severity.NOTE


@dataclass(frozen=True)
class Words:
    """A finding in plain words: what was found, the figures behind it, what to do, and rows to quote."""

    headline: str
    detail: str
    advice: str = ""
    evidence: Sequence[Match | Row] = ()


@result
class Finding:
    """Something wrong with a corpus. A subclass is a check, and the fields that it adds go in the JSON."""

    check: ClassVar[str]
    """The check's name, as `--fail-on` takes it."""
    needs: ClassVar[str] = ""
    """What `can_run` asks for, in words."""
    in_duplicates: ClassVar[bool] = False
    """Whether `audit duplicates` runs it, as well as `audit report`."""

    corpus: str
    severity: Severity
    share: float
    """How much of the corpus it touches, which orders findings of one severity."""

    @classmethod
    def can_run(cls, task: Task) -> bool:
        """Say whether a task has what the check needs. A gate never passes a check that could not run."""
        return True

    @classmethod
    def find(cls, task: Task) -> Iterable[Self]:
        """Return the findings in one task on which the check can run."""
        raise NotImplementedError

    @classmethod
    def find_all(cls, tasks: Sequence[Task]) -> Iterable[Self]:
        """Return the findings in all such tasks. Only a check that compares tasks overrides this."""
        return (finding for task in tasks for finding in cls.find(task))

    def words(self) -> Words:
        """Return the finding in plain words, for every kind of report."""
        raise NotImplementedError


@result
class BadRows(Finding):
    """A finding that lists single rows."""

    rows: tuple[Row, ...]

    @classmethod
    def among(cls, corpus: AnyCorpus, indices: Sequence[int], severity: Severity | None = None) -> list[Self]:
        """Return one finding on these rows, or none for no rows. By default one row in 100 is a warning."""
        if not indices:
            return []
        share = len(indices) / len(corpus)
        if severity is None:
            severity = Severity.warning_if(share >= 0.01)
        return [cls(corpus.name, severity, share, tuple(map(corpus.row, indices)))]

    def _have(self, what: str, detail: str) -> Words:
        return Words(f"{rows_have(len(self.rows), self.corpus)} {what}", detail, evidence=self.rows)


def rows_have(count: int, corpus: str) -> str:
    """Return the start of a headline, such as "3 rows of demo have"."""
    return f"{counted(count, 'row')} of {corpus} {'has' if count == 1 else 'have'}"


def by_kind(identical: int, near: int, retold: int | None, fragment: int | None) -> str:
    """List the counts of each kind of copy that are not zero. `near` includes the identical."""
    counts = {"identical": identical, "near": near - identical, "retold": retold, "fragment": fragment}
    return ", ".join(f"{count:,} {kind}" for kind, count in counts.items() if count)
