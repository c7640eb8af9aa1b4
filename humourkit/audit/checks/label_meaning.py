"""Labels that are known to be taken for something that they are not."""

from collections.abc import Iterator
from dataclasses import dataclass

from humourkit.audit.checks.context import Context
from humourkit.audit.checks.findings import Finding, Severity
from humourkit.corpora import LabelKind


@dataclass(frozen=True)
class MisreadLabel(Finding):
    check = "label-meaning"

    kind: LabelKind


def ran(context: Context) -> set[str]:
    return {MisreadLabel.check}


def check(context: Context) -> Iterator[MisreadLabel]:
    for task in context.tasks:
        if task.corpus.kind.caution:
            yield MisreadLabel(task.name, Severity.WARNING, 1.0, task.corpus.kind)
