"""A run's folder: one SQLite file, in which each answer is committed as it arrives.

Answers are keyed by text and sample, not by row, so a corpus can grow or be reordered.
"""

import hashlib
import json
import os
import sqlite3
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager, suppress
from dataclasses import asdict
from pathlib import Path
from typing import Any

import filelock

from humourkit.corpora import Corpus, LabelKind
from humourkit.errors import InputError
from humourkit.labelling.answers import Answer
from humourkit.labelling.runs.configuration import Configuration
from humourkit.models import Reply
from humourkit.prompts.taxonomy import RECONSTRUCTION, Taxonomy
from humourkit.signature import digest

FORMAT = 2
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

# A text's hash, and a sample number from 1.
Key = tuple[str, int]


def text_hash(text: str) -> str:
    return digest(text)[:32]


class Store:
    def __init__(self, database: sqlite3.Connection, folder: Path) -> None:
        self.database, self.folder = database, folder

    def meta(self, key: str, default: Any = None) -> Any:
        found = self.database.execute("SELECT value FROM meta WHERE key = ?", [key]).fetchone()
        return json.loads(found[0]) if found else default

    def set_meta(self, key: str, value: Any) -> None:
        if self.meta(key) != value:
            with self.database as database:
                database.execute("INSERT OR REPLACE INTO meta VALUES (?, ?)", [key, json.dumps(value)])

    def has_table(self, name: str) -> bool:
        return bool(self.database.execute("SELECT 1 FROM sqlite_master WHERE name = ?", [name]).fetchone())

    def contents_digest(self) -> str:
        """Changes with any row, answer or failure, and not with the order in which they came."""
        whole = hashlib.sha256()
        for query in _CONTENTS:
            for values in self.database.execute(query):
                whole.update(("\x1f".join(map(str, values)) + "\x1e").encode())
        return whole.hexdigest()

    def origins(self) -> list[dict[str, Any]]:
        """The `places`, `bytes` and `sha256` of each file that the run was made from, where it says."""
        found = self.database.execute("SELECT value FROM meta WHERE key GLOB 'origin *'")
        return [json.loads(value) for (value,) in found]

    def add_origins(self, files: Iterable[Path]) -> None:
        """A file's place is kept from the root and from the run's folder, since either may move."""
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

    def check_configuration(self, configuration: Configuration) -> None:
        if changed := configuration.differences(Configuration(**self.meta("configuration"))):
            raise InputError(
                f"{self.folder} holds answers made with another {' and '.join(changed)}, and runs are never "
                "mixed. Choose another --out, or leave it out to get a folder for each configuration."
            )

    def size(self) -> int:
        """The number of records: one for each row and sample."""
        return int(
            self.database.execute("SELECT total(samples) FROM parts JOIN rows ON part = name").fetchone()[0]
        )

    def answered(self) -> set[Key]:
        return set(self.database.execute("SELECT hash, sample FROM answers"))

    def failures(self) -> dict[Key, str]:
        return {
            (h, s): reason
            for h, s, reason in self.database.execute("SELECT hash, sample, reason FROM failures")
        }

    def add_rows(
        self, part: Corpus[LabelKind], indices: Sequence[int], samples: int, keep: Collection[str]
    ) -> None:
        """Rows add to those of earlier runs, unless the part has changed since. Answers always stay.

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

    def add_answer(self, key: Key, answer: Answer, reply: Reply) -> None:
        with self.database:
            self.stage_answer(key, answer, reply)

    def stage_answer(self, key: Key, answer: Answer, reply: Reply) -> None:
        """Like `add_answer`, inside a transaction that the caller commits."""
        usage = reply.prompt_tokens, reply.completion_tokens, reply.cached_tokens
        self.database.execute(
            "INSERT INTO answers VALUES (?, ?, ?, ?, ?, ?, ?, CURRENT_TIMESTAMP)",
            [*key, json.dumps(vars(answer)), reply.text, *usage],
        )
        self.database.execute("DELETE FROM failures WHERE hash = ? AND sample = ?", key)

    def add_failure(self, key: Key, reason: str, reply: str | None) -> None:
        # An error's text can hold half a character.
        storable = [text and text.encode("utf-8", "replace").decode() for text in (reason, reply)]
        with self.database as database:
            database.execute("INSERT OR REPLACE INTO failures VALUES (?, ?, ?, ?)", [*key, *storable])


@contextmanager
def reading(folder: Path) -> Iterator[Store]:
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
    """Create or reopen a run, which no other process may write to meanwhile."""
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
        if is_new(database):
            meta = {"configuration": asdict(configuration), "taxonomy": taxonomy.toml}
            database.executescript(f"BEGIN; {_TABLES} PRAGMA user_version = {FORMAT};")
            database.executemany(
                "INSERT INTO meta VALUES (?, ?)", [(k, json.dumps(v)) for k, v in meta.items()]
            )
            database.commit()
        _check_format(database, folder)
        store = Store(database, folder)
        store.check_configuration(configuration)
        database.executescript("PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL;")
        try:
            if taxonomy.path != RECONSTRUCTION and taxonomy.path.name != FILE:
                store.add_origins([taxonomy.path])
            yield store
        finally:
            # At rest a run is one file, which can be copied, or read from a read-only disk.
            with suppress(sqlite3.Error):
                database.executescript("PRAGMA busy_timeout = 0; PRAGMA journal_mode = DELETE;")


def holds_run(folder: Path) -> bool:
    if not (folder / FILE).is_file():
        return False
    with _connected(folder) as database:
        return not is_new(database)


def is_new(database: sqlite3.Connection) -> bool:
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
