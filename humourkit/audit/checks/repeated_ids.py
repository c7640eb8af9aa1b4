"""Rows that share an id, and so would be merged by any join on it."""

from collections import Counter
from collections.abc import Iterator

from humourkit.audit.checks.bad_rows import BadRows
from humourkit.audit.checks.context import Context
from humourkit.audit.checks.findings import Severity


class RepeatedIds(BadRows):
    check = "repeated-ids"


def ran(context: Context) -> set[str]:
    return {RepeatedIds.check}


def check(context: Context) -> Iterator[RepeatedIds]:
    for task in context.tasks:
        files = [file for split in task.splits for file in split.splits or [split]]
        ids = sorted((set(file.ids) for file in files), key=len)
        # Splits that each number their own rows share most ids, and mean nothing by it.
        restarting = len(ids) > 1 and 2 * len(ids[0] & ids[-1]) > len(ids[0])
        for corpus in task.splits if restarting else [task.corpus]:
            scopes = (corpus.splits if restarting else ()) or [corpus]
            names = [(scope, name) for scope, file in enumerate(scopes) for name in file.ids]
            uses = Counter(names)
            repeated = [at for at, name in enumerate(names) if name[1] and uses[name] > 1]
            yield from RepeatedIds.among(corpus, sorted(repeated, key=names.__getitem__), Severity.WARNING)
