"""Which of an adjudicator's rulings stand.

A turn in the queue is a joke together with the answers that were shown for it, and never changes. When those
answers do, the joke gets another turn. A ruling counts only while its turn shows the current answers, so
whatever reads an adjudication asks here, and nothing has to be deleted.
"""

import json
import logging
import os
import re
from collections import defaultdict
from collections.abc import Collection, Hashable, Iterable, Mapping
from contextlib import suppress
from contextvars import ContextVar
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from humourkit.errors import InputError
from humourkit.labelling.answers import PRIMARY
from humourkit.labelling.labellers import PersonRole
from humourkit.labelling.review.form import fields_of
from humourkit.labelling.runs import store
from humourkit.labelling.runs.calibration import Calibration
from humourkit.labelling.runs.records import Run, open_run

# Other runs' answers to one joke as an adjudicator sees them, by the name of each. Empty in a blind review.
Others = Mapping[str, Mapping[str, Any]]
SOURCES, SCOPE, LAST_KNOWN = "adjudication sources", "adjudication scope", "adjudication standing"
# Two adjudications may each compare the other.
_being_checked: ContextVar[frozenset[Path]] = ContextVar("being_checked", default=frozenset())


def answers_of(name: str, run: Run, alone: bool) -> dict[str, Others]:
    """Return by text the run's answer under `name`. Samples are given apart if it is `alone` or they tie."""
    answers: dict[str, Others] = {}
    for labelled in run.rows():
        if not labelled.answer:
            continue
        if alone or PRIMARY in labelled.answer.unknown:
            samples = enumerate(labelled.answers, 1)
            answers[labelled.row.text] = {f"{name} #{n}": fields_of(answer) for n, answer in samples}
        else:
            answers[labelled.row.text] = {name: fields_of(labelled.answer)}
    return answers


def side_by_side(answers: Iterable[Mapping[str, Others]], sources: Collection[str]) -> dict[str, Others]:
    """Join several runs' `answers` by text, where two of the `sources`, or a lone one's samples, answer."""
    joined: dict[str, dict[str, Mapping[str, Any]]] = defaultdict(dict)
    for each in answers:
        for text, given in each.items():
            joined[text].update(given)
    return {
        text: dict(sorted(given.items()))
        for text, given in joined.items()
        if len(given if len(sources) == 1 else {source_of(name, sources) for name in given}) > 1
    }


def still_to_see_blind(sources: Iterable[Run], annotator: str) -> set[str]:
    """Return the texts left in the annotator's own blind run, which seeing other answers would spoil."""
    texts: set[str] = set()
    for run in sources:
        if (run.configuration.labeller, run.configuration.model) == (PersonRole.HUMAN, annotator):
            with store.reading(run.folder) as own:
                if own.has_table("review_queue"):
                    query = (
                        "SELECT text FROM review_queue JOIN texts USING (hash) "
                        "LEFT JOIN answers USING (hash, sample) WHERE answer IS NULL"
                    )
                    texts.update(text for (text,) in own.database.execute(query))
    return texts


def gist_of(others: Others) -> str:
    """Return what a ruling on these answers rests on. A reworded note is no reason to ask again."""
    return json.dumps({name: {**given, "note": ""} for name, given in others.items()}, sort_keys=True)


def is_disputed(others: Others) -> bool:
    """Return whether any two of these answers differ in their labels."""
    labels = {(given["primary"], *given["further"], *given["bonuses"]) for given in others.values()}
    return len(labels) > 1


@dataclass(frozen=True)
class Standing:
    """An adjudication, held against its sources as they are at one moment."""

    sources: Mapping[str, Run]
    missing: tuple[str, ...]
    """The sources that cannot be found. Their answers are taken to be those last seen."""
    disputes: Mapping[str, Others]
    """By text, the current answers wherever they differ."""
    turns: Mapping[str, int]
    """By text, the `sample` of the turn that shows just those answers, if there is one."""
    held_back: set[str]
    """The texts that the adjudicator has yet to answer blind."""


class Watcher:
    """Follows an adjudication's sources, and reads one again only when it has changed."""

    def __init__(self, adjudication: Run) -> None:
        self._run = adjudication
        self._read: dict[str, tuple[Hashable, dict[str, Others]]] = {}
        self._last: Standing | None = None

    def forget(self) -> None:
        """Call this when the adjudication's own queue has changed."""
        self._last = None

    def standing(self) -> Standing:
        """Return what the sources say now. It is the same object as last time, if none has changed."""
        with suppress(InputError, OSError):  # A source that has gone is looked for afresh.
            if self._last and all(
                _stamp_of(run) == self._read[name][0] for name, run in self._last.sources.items()
            ):
                return self._last
        token = _being_checked.set(_being_checked.get() | {self._run.folder.resolve()})
        try:
            self._last = self._compare()
        finally:
            _being_checked.reset(token)
        return self._last

    def _compare(self) -> Standing:
        shown: dict[str, dict[int, Others]] = defaultdict(dict)
        with store.reading(self._run.folder) as run:
            stored, last_known = run.meta(SOURCES, {}), run.meta(LAST_KNOWN)
            query = "SELECT text, sample, others FROM review_queue JOIN texts USING (hash) ORDER BY position"
            for text, sample, others in run.database.execute(query):
                shown[text][sample] = json.loads(others)
        wanted = self._sources(stored, shown)
        sources = {name: run for name, run in wanted.items() if run}
        missing = tuple(sorted(wanted.keys() - sources.keys()))
        for name, source in sources.items():
            stamp = _stamp_of(source)
            if name not in self._read or self._read[name][0] != stamp:
                self._read[name] = stamp, answers_of(name, source, alone=len(wanted) == 1)

        remembered = {}
        for text, turns in shown.items() if missing else ():
            sample = max(turns) if last_known is None else last_known.get(store.text_hash(text))
            others = turns.get(sample, {})
            remembered[text] = {name: others[name] for name in others if source_of(name, wanted) in missing}
        current = side_by_side([remembered, *(self._read[name][1] for name in sources)], wanted)
        disputes = {text: others for text, others in current.items() if is_disputed(others)}
        standing = {
            text: sample
            for text in shown.keys() & disputes.keys()
            for sample, others in shown[text].items()
            if gist_of(others) == gist_of(disputes[text])
        }
        held_back = still_to_see_blind(sources.values(), self._run.configuration.model)
        return Standing(sources, missing, disputes, standing, held_back)

    def _sources(
        self, stored: Mapping[str, Any], shown: Mapping[str, Mapping[int, Others]]
    ) -> dict[str, Run | None]:
        def found_for(sources: Collection[str]) -> dict[str, Run | None]:
            hashes: dict[str, set[str]] = defaultdict(set)
            for text, turns in shown.items():
                for name in {name for others in turns.values() for name in others}:
                    hashes[source_of(name, sources)].add(store.text_hash(text))
            return {
                n: _find_source(self._run, n, stored.get(n, {}), hashes[n]) for n in sorted(stored or hashes)
            }

        found = found_for(stored)
        if not stored and not all(found.values()):
            # Only the names are left to go by, and a person's own may end like a sample's, in "#2".
            whole = found_for({name for turns in shown.values() for each in turns.values() for name in each})
            found = whole if any(whole.values()) else found
        return {
            name: run if run and run.folder.resolve() not in _being_checked.get() else None
            for name, run in found.items()
        }


def standing_rulings(adjudication: Run) -> dict[str, int | None]:
    """Return by text the `sample` of the turn whose ruling counts, or None for a dispute that has none yet.

    A text on which the sources have come to agree is left out.
    """
    standing = Watcher(adjudication).standing()
    if standing.missing and not _being_checked.get():
        _warn_once(
            f"Cannot find the run of {' or '.join(standing.missing)}, so the rulings in "
            f"{adjudication.folder} are held against its answers as last seen. Put it next to that folder.",
            adjudication.folder.resolve(),
        )
    return {text: standing.turns.get(text) for text in standing.disputes}


@cache
def _warn_once(message: str, _folder: Path) -> None:
    logging.getLogger("humourkit").warning(message)


def described(sources: Mapping[str, Run], folder: Path) -> dict[str, Any]:
    """Return what the adjudication in `folder` stores, to find these runs again."""
    return {
        name: {
            "places": _places(run.folder.resolve(), folder.resolve()),
            "identity": run.configuration.identity,
            "calibration": run.calibration and vars(run.calibration),
        }
        for name, run in sources.items()
    }


def _places(source: Path, folder: Path) -> list[str]:
    with suppress(ValueError):  # On Windows, no path leads from one drive to another.
        return [Path(os.path.relpath(source, folder)).as_posix(), str(source)]
    return [str(source)]


def source_of(name: str, sources: Collection[str]) -> str:
    """Return the source of an answer shown as `name`. A run's samples are shown as `NAME #1` and so on."""
    return name if name in sources else re.sub(r" #\d+$", "", name)


def _find_source(adjudication: Run, name: str, stored: Mapping[str, Any], shown: set[str]) -> Run | None:
    """The run whose answers were shown under `name`, to the texts with the hashes `shown`.

    It is looked for among the runs read beside the adjudication, then where it was, then in nearby folders.
    """

    def fits(run: Run) -> bool:
        made = run.configuration
        if run.taxonomy.difference(adjudication.taxonomy) or run.folder.samefile(adjudication.folder):
            return False
        if stored:
            return made.identity == stored["identity"] and name.startswith(made.labelled_by)
        return name in (made.labelled_by, f"{made.labelled_by} ({run.folder.resolve().name})")

    def only_one(runs: Iterable[Run]) -> Run | None:
        # The same person's run of another corpus has the same configuration.
        fitting = [run for run in filter(fits, runs) if shown <= _answered(run)]
        return fitting[0] if len(fitting) == 1 else None

    here = adjudication.folder.resolve()
    found = (
        only_one(adjudication.beside)
        or next(filter(fits, _runs_in(_seen_from_here(here / at) for at in stored.get("places", ()))), None)
        or only_one(
            _runs_in({each.resolve() for base in (here.parent, Path("runs")) for each in base.glob("*/")})
        )
    )
    if found and stored.get("calibration"):
        return open_run(found.folder, calibration=Calibration(**stored["calibration"]))
    return found


def _seen_from_here(folder: Path) -> Path:
    whole = folder.resolve()
    return whole.relative_to(Path.cwd()) if whole.is_relative_to(Path.cwd()) else whole


def _runs_in(folders: Iterable[Path]) -> Iterable[Run]:
    for folder in folders:
        with suppress(InputError, OSError, ValueError):  # Not every folder holds a sound run.
            yield open_run(_seen_from_here(folder))


def _answered(run: Run) -> set[str]:
    with store.reading(run.folder) as opened:
        return {name for name, _ in opened.answered()}


def _stamp_of(run: Run) -> Hashable:
    """Changes whenever the run's answers may have, and takes far less time than reading them."""
    if run.configuration.labeller == PersonRole.ADJUDICATOR:
        return object()  # Its answers depend on further runs.
    with store.reading(run.folder) as opened:
        # While a run is being written to, its file's time stands still.
        tables = ["rows", "answers", *filter(opened.has_table, ["review_revisions", "review_queue"])]
        sizes = [opened.database.execute(f"SELECT count(*) FROM {table}").fetchone() for table in tables]
    return (run.folder / store.FILE).stat().st_mtime_ns, *sizes
