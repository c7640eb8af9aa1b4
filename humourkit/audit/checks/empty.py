"""Rows with no text, and rows with no label where others have one."""

from collections.abc import Iterator

from humourkit.audit.checks.bad_rows import BadRows
from humourkit.audit.checks.context import Context
from humourkit.audit.checks.findings import Severity


class EmptyRows(BadRows):
    check = "empty"


class UnlabelledRows(BadRows):
    check = "unlabelled"


def ran(context: Context) -> set[str]:
    return {EmptyRows.check, *(UnlabelledRows.check for task in context.tasks if task.classes.names)}


def check(context: Context) -> Iterator[BadRows]:
    for task in context.tasks:
        corpus = task.corpus
        yield from EmptyRows.among(corpus, [at for at, text in enumerate(corpus.texts) if not text.strip()])
        if task.classes.names:
            unlabelled = [at for at, label in enumerate(corpus.labels) if label is None]
            yield from UnlabelledRows.among(corpus, unlabelled, Severity.NOTE)
