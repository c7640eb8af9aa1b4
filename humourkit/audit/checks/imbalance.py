"""One label on so many rows that accuracy flatters any model."""

from collections.abc import Iterator
from typing import Self

from humourkit.audit.checks.findings import Finding, Severity, Words
from humourkit.audit.checks.tasks import Task
from humourkit.results import result
from humourkit.wording import percent


@result
class Imbalance(Finding):
    """One label on 65% of the rows or more. `share` is its share, and `counts` each label's rows."""

    check = "imbalance"
    needs = "labels"

    label: str
    counts: dict[str, int]

    @classmethod
    def can_run(cls, task: Task) -> bool:
        """Say whether the task has labels."""
        return bool(task.classes.names)

    @classmethod
    def find(cls, task: Task) -> Iterator[Self]:
        """Yield the task's commonest label, if it is that common."""
        names, counts = task.classes.names, task.classes.counts()
        if (share := float(counts.max() / counts.sum())) >= 0.65:
            listed = dict(zip(names, counts.tolist(), strict=True))
            yield cls(task.name, Severity.warning_if(share >= 0.85), share, names[counts.argmax()], listed)

    def words(self) -> Words:
        """Say what always guessing that label would score."""
        counts = ", ".join(f"{label}: {count:,}" for label, count in self.counts.items())
        return Words(
            f"{percent(self.share)} of the labels in {self.corpus} are {self.label}",
            f"Always guessing it scores that accuracy. Rows by label: {counts}.",
            "Report that baseline, or a score that weights the classes equally.",
        )
