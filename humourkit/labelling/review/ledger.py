"""What a review adds to a run: the order of its jokes, and every answer ever given to each."""

import json
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from humourkit.errors import InputError
from humourkit.labelling import store
from humourkit.labelling.answers import Answer
from humourkit.labelling.configuration import Configuration
from humourkit.labelling.records import open_run
from humourkit.labelling.review.form import answer_from, fields_of
from humourkit.models import Reply
from humourkit.prompts import Taxonomy
from humourkit.signature import digest

_TABLES = """
CREATE TABLE IF NOT EXISTS review_queue (
    position INTEGER PRIMARY KEY, code TEXT NOT NULL UNIQUE, hash TEXT NOT NULL, sample INTEGER NOT NULL,
    others TEXT NOT NULL, UNIQUE (hash, sample)
);
CREATE TABLE IF NOT EXISTS review_revisions (
    hash TEXT NOT NULL, sample INTEGER NOT NULL, revision INTEGER NOT NULL, answer TEXT NOT NULL,
    source TEXT NOT NULL, saved_at TEXT NOT NULL DEFAULT CURRENT_TIMESTAMP,
    PRIMARY KEY (hash, sample, revision)
);
"""
_SHOWINGS = """
SELECT position, code, hash, sample, text, others, answer,
    (SELECT count(*) FROM review_revisions r WHERE r.hash = q.hash AND r.sample = q.sample)
FROM review_queue q JOIN texts USING (hash) LEFT JOIN answers USING (hash, sample)
"""
# Other runs' answers as an adjudicator sees them, by the name of each. Empty in a blind review.
Others = Mapping[str, Mapping[str, Any]]


@dataclass(frozen=True)
class Showing:
    """One turn in the queue. A joke that comes round again has two."""

    position: int
    code: str
    """Names the turn on the page and in a workbook, and gives nothing away."""
    key: store.Key
    text: str
    others: Others
    answer: Answer | None
    revision: int


class Ledger:
    def __init__(self, run: store.Store, configuration: Configuration, taxonomy: Taxonomy) -> None:
        self.run, self.configuration, self.taxonomy = run, configuration, taxonomy
        self._database = run.database

    def showings(self) -> list[Showing]:
        return self._select("ORDER BY position")

    def at(self, position: int) -> Showing | None:
        return next(iter(self._select("WHERE position = ?", position)), None)

    def coded(self, code: str) -> Showing | None:
        return next(iter(self._select("WHERE code = ?", code)), None)

    def open_after(self, position: int) -> Showing | None:
        found = self._select("WHERE position > ? AND answer IS NULL ORDER BY position LIMIT 1", position)
        return next(iter(found), None)

    def last_answered(self) -> int:
        return self._number("SELECT max(position) FROM answers JOIN review_queue USING (hash, sample)")

    def total(self) -> int:
        return self._number("SELECT max(position) FROM review_queue")

    def answered(self) -> int:
        return self._number("SELECT count(*) FROM answers")

    def enqueue(self, turns: Iterable[tuple[store.Key, Others]]) -> None:
        """Add to the end of the queue. A turn that is there already stays as it is."""
        # Not random, so that the command which made a lost run makes one that takes its workbooks.
        salt = f"{self.configuration.labelled_by} {self.configuration.sampling['seed']} {self.taxonomy.name}"
        with self._database as database:
            database.executemany(
                "INSERT INTO review_queue VALUES (NULL, ?, ?, ?, ?) ON CONFLICT (hash, sample) DO NOTHING",
                # The letter keeps a spreadsheet from reading the code as a number.
                (
                    (f"J{digest(f'{salt} {key[0]} {key[1]}')[:12].upper()}", *key, json.dumps(others))
                    for key, others in turns
                ),
            )
            database.execute("UPDATE parts SET samples = (SELECT ifnull(max(sample), 1) FROM review_queue)")

    def copy_rows(self, folder: Path, hashes: Collection[str]) -> None:
        """Take another run's parts, and its first row for each of those texts that this run lacks."""
        lacking = set(hashes) - {name for (name,) in self._database.execute("SELECT hash FROM rows")}
        if not lacking:
            return
        with store.reading(folder) as source, self._database as database:
            known = dict(database.execute("SELECT fingerprint, name FROM parts"))
            for name, task, split, fingerprint, *sizes in source.database.execute(
                "SELECT * FROM parts ORDER BY rowid"
            ):
                if fingerprint not in known:
                    # Two runs may hold different versions of one file.
                    known[fingerprint] = f"{name}@{fingerprint}" if name in known.values() else name
                    part = [known[fingerprint], task, split, fingerprint, *sizes]
                    database.execute("INSERT INTO parts VALUES (?, ?, ?, ?, ?, ?, ?)", part)
                for text_hash, text, *row in source.database.execute(
                    "SELECT hash, text, number, id, hash, label FROM rows JOIN texts USING (hash) "
                    "WHERE part = ? ORDER BY number",
                    [name],
                ):
                    if text_hash in lacking:
                        lacking.remove(text_hash)
                        database.execute("INSERT OR IGNORE INTO texts VALUES (?, ?)", [text_hash, text])
                        database.execute(
                            "INSERT INTO rows VALUES (?, ?, ?, ?, ?)", [known[fingerprint], *row]
                        )

    def save(self, answers: Iterable[tuple[Showing, Answer]], source: str) -> None:
        """Store all of these or none. An answer that one replaces stays among the revisions."""
        # SQLite would go on writing to a file that has been deleted.
        if not (self.run.folder / store.FILE).is_file():
            raise InputError(f"{self.run.folder} has been moved or deleted.")
        with self._database as database:
            for showing, answer in answers:
                database.execute(
                    "INSERT INTO review_revisions VALUES (?, ?, ?, ?, ?, CURRENT_TIMESTAMP)",
                    [*showing.key, showing.revision + 1, json.dumps(fields_of(answer)), source],
                )
                database.execute("DELETE FROM answers WHERE hash = ? AND sample = ?", showing.key)
                self.run.stage_answer(showing.key, answer, Reply("", None, None))

    def _number(self, query: str) -> int:
        return int(self._database.execute(query).fetchone()[0] or 0)

    def _select(self, clause: str, *values: object) -> list[Showing]:
        return [
            Showing(
                position,
                code,
                (text_hash, sample),
                text,
                json.loads(others),
                answer_from(json.loads(answer), self.taxonomy) if answer else None,
                revision,
            )
            for position, code, text_hash, sample, text, others, answer, revision in self._database.execute(
                _SHOWINGS + clause, values
            )
        ]


def holds_review(folder: Path) -> bool:
    if not store.holds_run(folder):
        return False
    with store.reading(folder) as run:
        return bool(
            run.database.execute("SELECT 1 FROM sqlite_master WHERE name = 'review_queue'").fetchone()
        )


@contextmanager
def reading(folder: Path) -> Iterator[Ledger]:
    run = open_run(folder)
    if not holds_review(folder):
        raise InputError(f"{folder} was not made by `humourkit label review`.")
    with store.reading(folder) as opened:
        yield Ledger(opened, run.configuration, run.taxonomy)


@contextmanager
def writing(folder: Path, configuration: Configuration, taxonomy: Taxonomy) -> Iterator[Ledger]:
    with store.writing(folder, configuration, taxonomy) as run:
        # A model can be asked again after a power cut, and a person cannot. macOS needs the second.
        run.database.executescript(
            f"PRAGMA synchronous = FULL; PRAGMA fullfsync = ON; BEGIN; {_TABLES} COMMIT;"
        )
        yield Ledger(run, configuration, taxonomy)


def showings_in(folder: Path) -> list[Showing]:
    """Empty if the folder holds no review."""
    if not holds_review(folder):
        return []
    with reading(folder) as book:
        return book.showings()
