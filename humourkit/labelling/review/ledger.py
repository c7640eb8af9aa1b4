"""What a review adds to a run: the order of its jokes, and every answer ever given to each."""

import json
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

from humourkit.errors import InputError
from humourkit.labelling.answers import Answer, disagreement
from humourkit.labelling.labellers import Configuration, PersonRole
from humourkit.labelling.review import rulings
from humourkit.labelling.review.form import answer_from, fields_of
from humourkit.labelling.review.rulings import Others, Standing, Watcher, gist_of
from humourkit.labelling.review.sample import first_of_each_family
from humourkit.labelling.runs import store
from humourkit.labelling.runs.draws import draws_in, record_draws
from humourkit.labelling.runs.records import Run, open_run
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


@dataclass(frozen=True)
class Backlog:
    """The disputes that have no turn in an adjudicator's queue."""

    due: tuple[str, ...] = ()
    """The texts that are to join it."""
    beyond_sample: int = 0
    held_back: int = 0


class Ledger:
    """A person's queue and answers. `run` is the open store, and `opened` the same run as others read it."""

    def __init__(self, run: store.Store, opened: Run) -> None:
        self.run, self.opened = run, opened
        self.configuration, self.taxonomy = opened.configuration, opened.taxonomy
        self.blind = self.configuration.labeller == PersonRole.HUMAN
        self._database, self._watcher, self._backlog = run.database, Watcher(opened), Backlog()
        self._asked: list[Showing] | None = None
        self._standing: Standing | None = None
        self._followed: Standing | None = None

    def turns(self) -> list[Showing]:
        """Return every turn ever queued, with those that show answers which have since changed."""
        turns = []
        for position, code, name, sample, text, others, stored, revision in self._database.execute(_SHOWINGS):
            answer = answer_from(json.loads(stored), self.taxonomy) if stored else None
            turns.append(Showing(position, code, (name, sample), text, json.loads(others), answer, revision))
        return turns

    def showings(self) -> list[Showing]:
        """Return the turns that the person is asked, in order. A dispute that changes keeps its position."""
        if self._asked is None:
            self._asked = self.turns() if self.blind else self._current(self.turns())
        return self._asked

    def at(self, position: int) -> Showing | None:
        """Return the turn at that position or, if its dispute has gone, the next."""
        return next((showing for showing in self.showings() if showing.position >= position), None)

    def enqueue(self, turns: Iterable[tuple[store.Key, Others]]) -> None:
        """Add turns to the end of the queue. One that is there already stays as it is."""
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

    def copy_rows(self, folder: Path, hashes: Collection[str]) -> None:
        """Take another run's parts, and its first row for each of those texts that this run lacks."""
        if self.blind:  # The rows keep their chances of having been drawn.
            record_draws(self.run, draws_in(folder))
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
        """Store all of these answers from `source`, or none. One that is replaced stays as a revision."""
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
                self.run.stage_answer(showing.key, answer)
                saved[showing.key] = replace(showing, answer=answer, revision=showing.revision + 1)
        if self._asked:
            self._asked = [saved.get(showing.key, showing) for showing in self._asked]

    def last_sources(self) -> dict[store.Key, str]:
        """Return the `source` that each stored answer was saved from."""
        saved = self._database.execute("SELECT hash, sample, source FROM review_revisions ORDER BY revision")
        return {(name, sample): source for name, sample, source in saved}

    def follow(self, sources: Mapping[str, Run]) -> None:
        """Make these runs, by the names shown, the ones that this adjudication compares."""
        self.run.set_meta(rulings.SOURCES, rulings.described(sources, self.run.folder))
        self._watcher.forget()

    def standing(self) -> Standing:
        """Return what an adjudication's sources say now. `showings` then follows that."""
        if (standing := self._watcher.standing()) is not self._standing:
            self._standing, self._asked = standing, None
        return standing

    def backlog(self, standing: Standing) -> Backlog:
        """Return what an adjudication's queue lacks, given what its sources say. Nothing is written."""
        queued = {turn.text for turn in self.turns()}
        # Without a scope it is not known which corpus was named, so only jokes already queued are followed.
        scope = self.run.meta(rulings.SCOPE, {"sample": None, "only": []})
        disputed, only = set(standing.disputes), set(scope["only"] or ())
        if scope["only"] is not None:
            disputed = {text for text in disputed if text in queued or store.text_hash(text) in only}
        lacking = disputed - standing.turns.keys() - standing.held_back
        if standing.missing:
            lacking &= queued  # Any other dispute would be shown without one of its answers.

        def rank(text: str) -> tuple[float, str]:
            answers = [answer_from(given, self.taxonomy) for given in standing.disputes[text].values()]
            return -disagreement(answers), digest(f"{self.configuration.sampling['seed']} {text}")

        kept, new = sorted(disputed & queued), sorted(lacking - queued, key=rank)
        texts, taken = kept + new, set(map(store.text_hash, kept))
        drawn = [texts[at] for at in first_of_each_family(texts, taken)] if new else []
        room = len(drawn) if scope["sample"] is None else max(0, scope["sample"] - len(kept))
        held_back = disputed & standing.held_back - {showing.text for showing in self.showings()}
        return Backlog((*sorted(lacking & queued), *drawn[:room]), len(drawn[room:]), len(held_back))

    def catch_up(self) -> Backlog:
        """Give each new or changed dispute a turn, and return the backlog found. A blind review has none."""
        if not self.blind and (standing := self.standing()) is not self._followed:
            self._backlog = self.backlog(standing)
            known = {store.text_hash(text): sample for text, sample in standing.turns.items()}
            if due := {store.text_hash(text): standing.disputes[text] for text in self._backlog.due}:
                earlier = Counter(turn.key[0] for turn in self.turns())
                known |= {name: earlier[name] + 1 for name in due}
                for source in standing.sources.values():
                    self.copy_rows(source.folder, due)
                self.enqueue(((name, known[name]), others) for name, others in due.items())
            self.run.set_meta(rulings.LAST_KNOWN, known)
            self._followed = standing
        return self._backlog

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
    """Return by text the position that a dispute has on the page, whichever of its turns is current."""
    return {text: at for at, text in enumerate(dict.fromkeys(turn.text for turn in turns), 1)}


def holds_review(folder: Path) -> bool:
    """Return whether a folder holds a run that `label review` made."""
    if not store.holds_run(folder):
        return False
    with store.reading(folder) as run:
        return run.has_table("review_queue")


@contextmanager
def reading(folder: Path) -> Iterator[Ledger]:
    """Give the ledger of the review in `folder`, to read. Any other run is an InputError."""
    opened = open_run(folder)
    if not holds_review(folder):
        raise InputError(f"{folder} was not made by `humourkit label review`.")
    with store.reading(folder) as run:
        yield Ledger(run, opened)


@contextmanager
def writing(folder: Path, configuration: Configuration, taxonomy: Taxonomy) -> Iterator[Ledger]:
    """Make or reopen the review in `folder`, and give its ledger. No other process may write meanwhile."""
    with store.writing(folder, configuration, taxonomy) as run:
        # A model can be asked again after a power cut, and a person cannot. macOS needs the second.
        run.database.executescript(
            f"PRAGMA synchronous = FULL; PRAGMA fullfsync = ON; BEGIN; {_TABLES} COMMIT;"
        )
        yield Ledger(run, open_run(folder))


def showings_in(folder: Path) -> list[Showing]:
    """Return every turn ever queued in `folder`, or none if it holds no review."""
    if not holds_review(folder):
        return []
    with reading(folder) as book:
        return book.turns()
