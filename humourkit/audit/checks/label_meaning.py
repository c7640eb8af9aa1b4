"""Labels that are known to be taken for something that they are not."""

from collections.abc import Iterator
from typing import Self

from humourkit.audit.checks.findings import Finding, Severity, Words
from humourkit.audit.checks.tasks import Task
from humourkit.corpora import LabelKind
from humourkit.results import result


@result
class MisreadLabel(Finding):
    """Labels of a kind that carries a caution."""

    check = "label-meaning"
    in_duplicates = True

    kind: LabelKind

    @classmethod
    def find(cls, task: Task) -> Iterator[Self]:
        """Yield a warning if the task's kind of label carries a caution."""
        if task.corpus.kind.caution:
            yield cls(task.name, Severity.WARNING, 1.0, task.corpus.kind)

    def words(self) -> Words:
        """Say what the labels record."""
        return Words(f"The labels of {self.corpus} record {self.kind.explain()}", self.kind.caution or "")
