"""Rows that share an id, and so would be merged by any join on it."""

from collections import Counter
from collections.abc import Iterator

from humourkit.audit.checks.bad_rows import BadRows
from humourkit.audit.context import Context
from humourkit.audit.findings import Severity


class RepeatedIds(BadRows):
    check = "repeated-ids"


def ran(context: Context) -> set[str]:
    return {RepeatedIds.check}


def check(context: Context) -> Iterator[RepeatedIds]:
    for task in context.tasks:
        ids = sorted((set(split.ids) for split in task.splits), key=len)
        # Splits that each number their own rows share most ids, and mean nothing by it.
        restarting = len(ids) > 1 and 2 * len(ids[0] & ids[-1]) > len(ids[0])
        for corpus in task.splits if restarting else [task.corpus]:
            uses = Counter(corpus.ids)
            repeated = [at for at, name in enumerate(corpus.ids) if name and uses[name] > 1]
            yield from RepeatedIds.among(
                corpus, sorted(repeated, key=corpus.ids.__getitem__), Severity.WARNING
            )
