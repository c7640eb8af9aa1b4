"""Rows with no text, and rows with no label where others have one."""

from typing import Self

from humourkit.audit.checks.findings import BadRows, Severity, Words
from humourkit.audit.checks.tasks import Task


class EmptyRows(BadRows):
    """Rows with no text."""

    check = "empty"

    @classmethod
    def find(cls, task: Task) -> list[Self]:
        """Return the task's blank rows."""
        return cls.among(task.corpus, [at for at, text in enumerate(task.corpus.texts) if not text.strip()])

    def words(self) -> Words:
        """Say how many rows are blank."""
        return self._have("no text", "They are kept, and match nothing.")


class UnlabelledRows(BadRows):
    """Rows with no label, in a task that has labels."""

    check = "unlabelled"
    needs = "labels"

    @classmethod
    def can_run(cls, task: Task) -> bool:
        """Say whether the task has labels."""
        return bool(task.classes.names)

    @classmethod
    def find(cls, task: Task) -> list[Self]:
        """Return the task's rows that have no label."""
        unlabelled = [at for at, label in enumerate(task.corpus.labels) if label is None]
        return cls.among(task.corpus, unlabelled, Severity.NOTE)

    def words(self) -> Words:
        """Say how many rows have no label."""
        return self._have("no label", "They are searched for copies, and left out of every figure on labels.")
