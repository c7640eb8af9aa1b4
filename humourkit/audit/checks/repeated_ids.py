"""Rows that share an id, and so would be merged by any join on it."""

from collections import Counter
from collections.abc import Iterator
from typing import Self

from humourkit.audit.checks.findings import BadRows, Severity, Words
from humourkit.audit.checks.tasks import Task
from humourkit.corpora.table import counted


class RepeatedIds(BadRows):
    """Rows whose id another row has too."""

    check = "repeated-ids"

    @classmethod
    def find(cls, task: Task) -> Iterator[Self]:
        """Yield the rows that share an id, within the task or within each of its splits."""
        files = [file for split in task.splits for file in split.splits or [split]]
        ids = sorted((set(file.ids) for file in files), key=len)
        # Splits that each number their own rows share most ids, and mean nothing by it.
        restarting = len(ids) > 1 and 2 * len(ids[0] & ids[-1]) > len(ids[0])
        for corpus in task.splits if restarting else [task.corpus]:
            scopes = (corpus.splits if restarting else ()) or [corpus]
            names = [(scope, name) for scope, file in enumerate(scopes) for name in file.ids]
            uses = Counter(names)
            repeated = [at for at, name in enumerate(names) if name[1] and uses[name] > 1]
            yield from cls.among(corpus, sorted(repeated, key=names.__getitem__), Severity.WARNING)

    def words(self) -> Words:
        """Say how many rows share how many ids."""
        repeated = counted(len({row.id for row in self.rows}), "id")
        return Words(
            f"{len(self.rows):,} rows of {self.corpus} share {repeated}",
            "They stay apart here, but a join on the id would merge or multiply them.",
            evidence=self.rows,
        )
