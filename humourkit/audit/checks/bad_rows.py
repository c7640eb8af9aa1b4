"""What the checks on single rows share."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

from humourkit.audit.checks.findings import Finding, Severity
from humourkit.audit.copies import AnyCorpus
from humourkit.corpora import Row


@dataclass(frozen=True)
class BadRows(Finding):
    rows: tuple[Row, ...]

    @classmethod
    def among(cls, corpus: AnyCorpus, indices: Sequence[int], severity: Severity | None = None) -> list[Self]:
        """One finding, or none if no row is named. It is a warning once it touches a row in a hundred."""
        if not indices:
            return []
        share = len(indices) / len(corpus)
        if severity is None:
            severity = Severity.WARNING if share >= 0.01 else Severity.NOTE
        return [cls(corpus.name, severity, share, tuple(map(corpus.row, indices)))]
