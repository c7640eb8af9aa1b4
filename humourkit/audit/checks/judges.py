"""Real agreement, where each judge's grade is given, and the ceiling that it puts on any correlation."""

from collections.abc import Iterator
from typing import Self

from humourkit.audit.checks.findings import Finding, Severity, Words
from humourkit.audit.checks.tasks import Task
from humourkit.results import result
from humourkit.stats import Reliability, reliability
from humourkit.wording import figure, percent


@result
class JudgeAgreement(Finding):
    """How far the judges agree with each other."""

    check = "judges"
    needs = "each judge's grade"
    in_duplicates = True

    reliability: Reliability

    @classmethod
    def can_run(cls, task: Task) -> bool:
        """Say whether the task gives each judge's grade."""
        return bool(task.corpus.judges)

    @classmethod
    def find(cls, task: Task) -> Iterator[Self]:
        """Yield the judges' reliability, if any row has two grades."""
        if found := reliability(task.corpus.judges or ()):
            noisy = found.ceiling is not None and found.ceiling < 0.9
            yield cls(task.name, Severity.warning_if(noisy), found.items / len(task.corpus), found)

    def words(self) -> Words:
        """Say how the judges' disagreement caps a correlation."""
        found = self.reliability
        detail = (
            f"Over {found.grades:,} grades of {found.items:,} rows, two judges give the same grade "
            f"{percent(found.agreement)} of the time, against {percent(found.chance)} by chance. "
            f"Krippendorff's alpha is {figure(found.alpha)}."
        )
        if found.ceiling is None:
            return Words(f"Every row of {self.corpus} has the same mean grade", detail)
        return Words(
            f"In {self.corpus}, the judges' disagreement caps any correlation with the mean "
            f"grade at about {found.ceiling:.2f}",
            f"{detail} The mean grade has a reliability of {found.mean_reliability:.2f}, "
            "and the cap is its square root.",
            "Read a model's correlation against that cap, not against 1.",
        )
