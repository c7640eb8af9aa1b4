"""What a review adds to a run: the order of its jokes, and every answer ever given to each."""

import json
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from humourkit.errors import InputError
from humourkit.labelling.answers import Answer
from humourkit.labelling.review.form import answer_from, fields_of
from humourkit.labelling.review.rulings import SOURCES, Others, Standing, Watcher, described, gist_of
from humourkit.labelling.runs import store
from humourkit.labelling.runs.configuration import Configuration, Labeller
from humourkit.labelling.runs.records import Run, open_run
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
FROM review_queue q JOIN texts USING (hash) LEFT JOIN answers USING (hash, sample) ORDER BY position
"""


@dataclass(frozen=True)
class Showing:
    """One turn in the queue. A joke that comes round again, or whose dispute has changed, has several."""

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
        self.blind = configuration.labeller == Labeller.HUMAN
        self._database = run.database
        self._asked: list[Showing] | None = None
        self._standing: Standing | None = None

    def turns(self) -> list[Showing]:
        """Every turn ever queued, with those that show answers which have since changed."""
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
                _SHOWINGS
            )
        ]

    def showings(self) -> list[Showing]:
        """The turns that the person is asked, in order. A dispute keeps its position when it changes."""
        if self._asked is None:
            self._asked = self.turns() if self.blind else self._current(self.turns())
        return self._asked

    def standing(self) -> Standing:
        """Look at an adjudication's sources. `showings` then follows what they say."""
        if (standing := self._watcher.standing()) is not self._standing:
            self._standing, self._asked = standing, None
        return standing

    def at(self, position: int) -> Showing | None:
        """The turn at that position or, if its dispute has gone, the next."""
        return next((showing for showing in self.showings() if showing.position >= position), None)

    def before(self, position: int) -> Showing | None:
        return next((showing for showing in reversed(self.showings()) if showing.position < position), None)

    def coded(self, code: str) -> Showing | None:
        return next((showing for showing in self.showings() if showing.code == code), None)

    def open_after(self, position: int) -> Showing | None:
        return next((each for each in self.showings() if each.position > position and not each.answer), None)

    def enqueue(self, turns: Iterable[tuple[store.Key, Others]]) -> None:
        """Add to the end of the queue. A turn that is there already stays as it is."""
        # Not random, so that the command which made a lost run makes one that takes its workbooks.
        salt = f"{self.configuration.labelled_by} {self.configuration.sampling['seed']} {self.taxonomy.name}"
        queued = {showing.key: showing.others for showing in self.turns()}
        with self._database as database:
            for key, others in turns:
                if key not in queued:
                    named = f"{salt} {key[0]} {key[1]}" + (f" {gist_of(others)}" if others else "")
                    # The letter keeps a spreadsheet from reading the code as a number.
                    turn = [f"J{digest(named)[:12].upper()}", *key, json.dumps(others)]
                    database.execute("INSERT INTO review_queue VALUES (NULL, ?, ?, ?, ?)", turn)
                elif gist_of(queued[key]) != gist_of(others):
                    raise InputError(
                        f"{self.run.folder} shows other answers for these jokes, and runs are never mixed. "
                        "Choose another --out."
                    )
            most = "(SELECT ifnull(max(sample), 1) FROM review_queue)" if self.blind else "1"
            database.execute(f"UPDATE parts SET samples = {most}")
        self._asked = self._standing = None
        self._watcher.forget()

    def follow_sources_of(self, adjudication: Run) -> None:
        """Compare the same runs as somebody else's adjudication, unless this one has its own."""
        if self.blind or self.run.meta(SOURCES) or self.run.folder.samefile(adjudication.folder):
            return
        if not (theirs := Watcher(adjudication).standing()).missing:
            self.run.set_meta(SOURCES, described(theirs.sources, self.run.folder))
            self._watcher.forget()

    def copy_rows(self, folder: Path, hashes: Collection[str]) -> None:
        """Take another run's parts, and its first row for each of those texts that this run lacks."""
        lacking = set(hashes) - {name for (name,) in self._database.execute("SELECT hash FROM rows")}
        if not lacking:
            return
        with store.reading(folder) as source, self._database as database:
            self.run.add_origins({folder / at for origin in source.origins() for at in origin["places"]})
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
        saved = {}
        with self._database as database:
            for showing, answer in answers:
                database.execute(
                    "INSERT INTO review_revisions VALUES (?, ?, ?, ?, ?, CURRENT_TIMESTAMP)",
                    [*showing.key, showing.revision + 1, json.dumps(fields_of(answer)), source],
                )
                database.execute("DELETE FROM answers WHERE hash = ? AND sample = ?", showing.key)
                self.run.stage_answer(showing.key, answer, Reply("", None, None))
                saved[showing.key] = replace(showing, answer=answer, revision=showing.revision + 1)
        if self._asked:
            self._asked = [saved.get(showing.key, showing) for showing in self._asked]

    @cached_property
    def _watcher(self) -> Watcher:
        return Watcher(open_run(self.run.folder))

    def _current(self, turns: list[Showing]) -> list[Showing]:
        standing = self._standing or self.standing()
        positions = positions_of(turns)
        current = [
            replace(turn, position=positions[turn.text], others=standing.disputes[turn.text])
            for turn in turns
            if standing.turns.get(turn.text) == turn.key[1]
            and (turn.answer or turn.text not in standing.held_back)
        ]
        return sorted(current, key=lambda showing: showing.position)


def positions_of(turns: Iterable[Showing]) -> dict[str, int]:
    """By text, the position that a dispute has on the page, whichever of its turns is the current one."""
    return {text: at for at, text in enumerate(dict.fromkeys(turn.text for turn in turns), 1)}


def holds_review(folder: Path) -> bool:
    if not store.holds_run(folder):
        return False
    with store.reading(folder) as run:
        return run.has_table("review_queue")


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
    """Every turn ever queued there, as an old workbook may name any. Empty if it holds no review."""
    if not holds_review(folder):
        return []
    with reading(folder) as book:
        return book.turns()
