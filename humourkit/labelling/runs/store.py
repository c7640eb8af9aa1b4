"""A run's folder: one SQLite file, in which each answer is committed as it arrives.

Answers are keyed by text and sample, not by row, so a corpus can grow or be reordered.
"""

import hashlib
import json
import os
import sqlite3
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, closing, contextmanager, suppress
from dataclasses import asdict
from pathlib import Path
from typing import Any

import filelock

from humourkit.corpora import Corpus, LabelKind
from humourkit.errors import InputError, ModelError
from humourkit.labelling.answers import Answer
from humourkit.labelling.labellers import Configuration, Outcome
from humourkit.prompts.taxonomy import RECONSTRUCTION, Taxonomy
from humourkit.signature import digest

FORMAT = 3
FILE = "run.sqlite"
_TABLES = """
CREATE TABLE meta (key TEXT PRIMARY KEY, value TEXT NOT NULL);
CREATE TABLE parts (
    name TEXT PRIMARY KEY, task TEXT NOT NULL, split TEXT, fingerprint TEXT NOT NULL,
    size INTEGER NOT NULL, label_kind TEXT NOT NULL, samples INTEGER NOT NULL
);
CREATE TABLE texts (hash TEXT PRIMARY KEY, text TEXT NOT NULL);
CREATE TABLE rows (
    part TEXT NOT NULL, number INTEGER NOT NULL, id TEXT NOT NULL, hash TEXT NOT NULL, label TEXT,
    PRIMARY KEY (part, number)
);
CREATE TABLE answers (
    hash TEXT NOT NULL, sample INTEGER NOT NULL, answer TEXT NOT NULL, reply TEXT NOT NULL,
    prompt_tokens INTEGER, completion_tokens INTEGER, cached_tokens INTEGER,
    answered_at TEXT NOT NULL DEFAULT CURRENT_TIMESTAMP,
    PRIMARY KEY (hash, sample)
);
CREATE TABLE failures (
    hash TEXT NOT NULL, sample INTEGER NOT NULL, reason TEXT NOT NULL, reply TEXT,
    PRIMARY KEY (hash, sample)
);
"""

# All that a result can be computed from. Paths, times and a failure's wording are not part of it.
_CONTENTS = (
    "SELECT fingerprint, size, label_kind, samples, split, "
    "min(rowid) OVER (PARTITION BY task) FROM parts ORDER BY rowid",
    "SELECT fingerprint, number, id FROM parts JOIN rows ON part = name ORDER BY parts.rowid, number",
    "SELECT hash, sample, answer FROM answers ORDER BY hash, sample",
    "SELECT hash, sample FROM failures ORDER BY hash, sample",
)

# These fields of an answer are stored only where they say something.
_OPTIONAL = ("not_assessed", "unsettled", "evidence", "sounds_like")

# A text's hash, and a sample number from 1.
Key = tuple[str, int]


def text_hash(text: str) -> str:
    """Return the hash under which a text's answers are stored."""
    return digest(text)[:32]


class Store:
    """An open run's database, from `reading` or `writing`."""

    def __init__(self, database: sqlite3.Connection, folder: Path) -> None:
        self.database, self.folder = database, folder
        self._last_identity: Mapping[str, str] = {}

    def meta(self, key: str, default: Any = None) -> Any:
        """Return the value stored under a key, or else `default`."""
        found = self.database.execute("SELECT value FROM meta WHERE key = ?", [key]).fetchone()
        return json.loads(found[0]) if found else default

    def set_meta(self, key: str, value: Any) -> None:
        """Commit a value, as JSON, under a key."""
        if self.meta(key) != value:
            with self.database as database:
                database.execute("INSERT OR REPLACE INTO meta VALUES (?, ?)", [key, json.dumps(value)])

    def has_table(self, name: str) -> bool:
        """Return whether the database has a table of this name."""
        return bool(self.database.execute("SELECT 1 FROM sqlite_master WHERE name = ?", [name]).fetchone())

    def contents_digest(self) -> str:
        """Return a digest that changes with any row, answer or failure, and not with their order."""
        whole = hashlib.sha256()
        for query in _CONTENTS:
            for values in self.database.execute(query):
                whole.update(("\x1f".join(map(str, values)) + "\x1e").encode())
        return whole.hexdigest()

    def origins(self) -> list[dict[str, Any]]:
        """Return the `places`, `bytes` and `sha256` of each file that the run is known to be made from."""
        found = self.database.execute("SELECT value FROM meta WHERE key GLOB 'origin *'")
        return [json.loads(value) for (value,) in found]

    def add_origins(self, files: Iterable[Path]) -> None:
        """Record input files by their places from the root and from the run, since either may move."""
        for file in (file.resolve() for file in files if file.is_file()):
            places = [str(file)]
            with suppress(ValueError):  # On Windows, no path leads from one drive to another.
                places.append(Path(os.path.relpath(file, self.folder.resolve())).as_posix())
            with file.open("rb") as opened:
                sha256 = hashlib.file_digest(opened, "sha256").hexdigest()
            origin = json.dumps({"places": places, "bytes": file.stat().st_size, "sha256": sha256})
            with self.database as database:
                database.execute(
                    "INSERT OR IGNORE INTO meta VALUES (?, ?)", [f"origin {digest(origin)}", origin]
                )

    def changes_in(self, configuration: Configuration) -> list[str]:
        """Return what `configuration` would change. A chat run whose every request failed can take any."""
        made = Configuration(**self.meta("configuration"))
        is_blank = not self.database.execute("SELECT 1 FROM answers").fetchone()
        return (
            []
            if is_blank and made.labeller == configuration.labeller == "model"
            else configuration.differences(made)
        )

    def check_configuration(self, configuration: Configuration) -> None:
        """Raise InputError unless the run was made under this configuration, or can still take it."""
        if changed := self.changes_in(configuration):
            raise InputError(
                f"{self.folder} holds answers made with another {' and '.join(changed)}, and runs are never "
                "mixed. Choose another --out, or leave it out to get a folder for each configuration."
            )

    def check_identity(self, identity: Mapping[str, str]) -> None:
        """Raise ModelError if the run's answers came from a model that its server described otherwise."""
        stored = self.meta("identity", {})
        if changed := [name for name, value in identity.items() if stored.get(name, value) != value]:
            name = changed[0]
            says = "answers as" if name == "answers_as" else f"has the {name}"
            raise ModelError(
                f"The server has another model behind the same name: it now {says} {identity[name]}, "
                f"and not {stored[name]}. Runs are never mixed, so {self.folder} keeps its answers and "
                "gets no more. Serve the first model again, or choose another --out."
            )

    def size(self) -> int:
        """Return the number of records: one for each row and sample."""
        return int(
            self.database.execute("SELECT total(samples) FROM parts JOIN rows ON part = name").fetchone()[0]
        )

    def answered(self) -> set[Key]:
        """Return the keys that have an answer."""
        return set(self.database.execute("SELECT hash, sample FROM answers"))

    def failures(self) -> dict[Key, str]:
        """Return the last reason for each key that failed and has no answer."""
        return {
            (h, s): reason
            for h, s, reason in self.database.execute("SELECT hash, sample, reason FROM failures")
        }

    def add_rows(
        self, part: Corpus[LabelKind], indices: Sequence[int], samples: int, keep: Collection[str]
    ) -> None:
        """Add a part's rows at `indices`, each to get `samples` answers.

        They add to earlier rows, unless the part has changed since. Answers always stay.
        `keep` names this run's parts, which stay apart however alike they are.
        """
        self.add_origins(part.files)
        with self.database as database:
            # One file may be named by several paths.
            for (name,) in database.execute(
                "SELECT name FROM parts WHERE fingerprint = ?", [part.fingerprint]
            ).fetchall():
                if name != part.name and name not in keep and Path(name).name == Path(part.name).name:
                    database.execute("UPDATE OR REPLACE parts SET name = ? WHERE name = ?", [part.name, name])
                    database.execute("UPDATE OR REPLACE rows SET part = ? WHERE part = ?", [part.name, name])
            earlier = database.execute("SELECT fingerprint FROM parts WHERE name = ?", [part.name]).fetchone()
            if earlier and earlier[0] != part.fingerprint:
                database.execute("DELETE FROM rows WHERE part = ?", [part.name])
            database.execute(
                "INSERT INTO parts VALUES (?, ?, ?, ?, ?, ?, ?) ON CONFLICT DO UPDATE SET "
                "fingerprint = excluded.fingerprint, size = excluded.size, label_kind = excluded.label_kind, "
                "samples = max(samples, excluded.samples)",
                [part.name, part.task, part.split, part.fingerprint, len(part), part.kind.name, samples],
            )
            hashes = {index: text_hash(part.texts[index]) for index in indices}
            database.executemany(
                "INSERT OR IGNORE INTO texts VALUES (?, ?)", ((h, part.texts[i]) for i, h in hashes.items())
            )
            database.executemany(
                "INSERT OR REPLACE INTO rows VALUES (?, ?, ?, ?, ?)",
                ((part.name, i + 1, part.ids[i], h, part.labels[i]) for i, h in hashes.items()),
            )

    def add_outcomes(self, outcomes: Sequence[Outcome]) -> None:
        """Commit a labeller's answers and failures, all or none. Another model's raise ModelError."""
        for identity in (outcome.identity for outcome in outcomes):
            if identity and identity != self._last_identity:
                self.check_identity(identity)
                self.set_meta("identity", self.meta("identity", {}) | dict(identity))
                self._last_identity = identity
        with self.database as database:
            for (key, _), answer, failure, reply, *usage, _, _ in outcomes:
                if answer:
                    self.stage_answer(key, answer, reply or "", usage)
                else:  # An error's text can hold half a character.
                    said = [text and text.encode("utf-8", "replace").decode() for text in (failure, reply)]
                    database.execute("INSERT OR REPLACE INTO failures VALUES (?, ?, ?, ?)", [*key, *said])

    def stage_answer(
        self, key: Key, answer: Answer, reply: str = "", usage: Sequence[int | None] = (None, None, None)
    ) -> None:
        """Add an answer, with any reply and token counts, inside a transaction that the caller commits."""
        fields = {name: value for name, value in vars(answer).items() if value or name not in _OPTIONAL}
        self.database.execute(
            "INSERT INTO answers VALUES (?, ?, ?, ?, ?, ?, ?, CURRENT_TIMESTAMP)",
            [*key, json.dumps(fields), reply, *usage],
        )
        self.database.execute("DELETE FROM failures WHERE hash = ? AND sample = ?", key)


@contextmanager
def reading(folder: Path) -> Iterator[Store]:
    """Open the run in a folder to read it, or raise InputError if there is none."""
    if not (folder / FILE).is_file():
        inside = sorted(file.parent for file in folder.glob(f"*/{FILE}"))
        hint = f" Name one inside it, such as {inside[0]}." if inside else ""
        if folder.suffix.lower() in (".xlsx", ".csv"):
            hint = " `humourkit label import` makes a run of a filled-in workbook."
        raise InputError(f"{folder} is not a labelling run: it has no {FILE}.{hint}")
    with _connected(folder) as database:
        _check_format(database, folder)
        yield Store(database, folder)


@contextmanager
def writing(folder: Path, configuration: Configuration, taxonomy: Taxonomy) -> Iterator[Store]:
    """Create or reopen the run in a folder, which no other process may write to meanwhile."""
    if folder.is_file():
        raise InputError(f"{folder} is a file. A run needs a folder.")
    folder.mkdir(parents=True, exist_ok=True)
    with ExitStack() as stack:
        try:
            stack.enter_context(filelock.FileLock(folder / "run.lock", blocking=False))
        except filelock.Timeout:
            raise InputError(
                f"Another process is labelling into {folder}. Wait, or choose another --out."
            ) from None
        database = stack.enter_context(_connected(folder))
        if _is_new(database):
            meta = {"configuration": asdict(configuration), "taxonomy": taxonomy.toml}
            database.executescript(f"BEGIN; {_TABLES} PRAGMA user_version = {FORMAT};")
            database.executemany(
                "INSERT INTO meta VALUES (?, ?)", [(k, json.dumps(v)) for k, v in meta.items()]
            )
            database.commit()
        _check_format(database, folder)
        store = Store(database, folder)
        store.check_configuration(configuration)
        if configuration.differences(Configuration(**store.meta("configuration"))):
            store.set_meta("taxonomy", taxonomy.toml)
            store.set_meta("configuration", asdict(configuration))
        # An earlier release could not read the answers that this one may add.
        database.executescript(
            f"PRAGMA user_version = {FORMAT}; PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL;"
        )
        try:
            if taxonomy.path != RECONSTRUCTION and taxonomy.path.name != FILE:
                store.add_origins([taxonomy.path])
            yield store
        finally:
            # At rest a run is one file, which can be copied, or read from a read-only disk.
            with suppress(sqlite3.Error):
                database.executescript("PRAGMA busy_timeout = 0; PRAGMA journal_mode = DELETE;")


def holds_run(folder: Path) -> bool:
    """Return whether a folder holds a run that has been started."""
    if not (folder / FILE).is_file():
        return False
    with _connected(folder) as database:
        return not _is_new(database)


def _is_new(database: sqlite3.Connection) -> bool:
    return not database.execute("SELECT 1 FROM sqlite_master").fetchone()


@contextmanager
def _connected(folder: Path) -> Iterator[sqlite3.Connection]:
    try:
        with closing(sqlite3.connect(folder / FILE, timeout=60, check_same_thread=False)) as database:
            yield database
    except sqlite3.Error as error:
        # SQLite reports a full disk or a quota in any of these ways.
        full = getattr(error, "sqlite_errorname", "").startswith(
            ("SQLITE_FULL", "SQLITE_IOERR", "SQLITE_CANTOPEN")
        )
        remedy = " If the disk is full, make room and run it again." if full else ""
        raise InputError(f"Cannot use {folder / FILE}: {error}.{remedy}") from None


def _check_format(database: sqlite3.Connection, folder: Path) -> None:
    found = database.execute("PRAGMA user_version").fetchone()[0]
    if found > FORMAT:
        raise InputError(
            f"{folder} is in run format {found}, and this humourkit reads up to {FORMAT}. Upgrade it."
        )
    if found < 1:
        raise InputError(f"{folder / FILE} is not a humourkit run.")
