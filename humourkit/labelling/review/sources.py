"""The runs that an adjudication compares: where they are, and what they answer at this moment."""

import os
import re
from collections import defaultdict
from collections.abc import Collection, Hashable, Iterable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from humourkit.errors import InputError
from humourkit.labelling import store
from humourkit.labelling.calibration import Calibration
from humourkit.labelling.configuration import Labeller
from humourkit.labelling.consensus import PRIMARY, unsettled
from humourkit.labelling.records import Run, open_run
from humourkit.labelling.review.form import fields_of

# Other runs' answers to one joke as an adjudicator sees them, by the name of each. Empty in a blind review.
Others = Mapping[str, Mapping[str, Any]]


def described(sources: Mapping[str, Run], folder: Path) -> dict[str, Any]:
    """What the adjudication in `folder` stores, to find these runs again."""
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
    """A run's samples are shown as `NAME #1`, `NAME #2` and so on."""
    return name if name in sources else re.sub(r" #\d+$", "", name)


def find_source(adjudication: Run, name: str, stored: Mapping[str, Any], shown: set[str]) -> Run | None:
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


def stamp_of(run: Run) -> Hashable:
    """Changes whenever the run's answers may have, and takes far less time than reading them."""
    if run.configuration.labeller == Labeller.ADJUDICATOR:
        return object()  # Its answers depend on further runs.
    with store.reading(run.folder) as opened:
        # While a run is being written to, its file's time stands still.
        tables = ["rows", "answers", *filter(opened.has_table, ["review_revisions", "review_queue"])]
        sizes = [opened.database.execute(f"SELECT count(*) FROM {table}").fetchone() for table in tables]
    return (run.folder / store.FILE).stat().st_mtime_ns, *sizes


def answers_of(name: str, run: Run, alone: bool) -> dict[str, Others]:
    """By text, the run's answer under its name. Its samples are given apart if it is `alone`, or they tie."""
    answers: dict[str, Others] = {}
    for labelled in run.rows():
        if not labelled.answer:
            continue
        if alone or PRIMARY in unsettled(labelled.answer):
            samples = enumerate(labelled.answers, 1)
            answers[labelled.row.text] = {f"{name} #{n}": fields_of(answer) for n, answer in samples}
        else:
            answers[labelled.row.text] = {name: fields_of(labelled.answer)}
    return answers


def side_by_side(answers: Iterable[Mapping[str, Others]], sources: Collection[str]) -> dict[str, Others]:
    """By text, the answers in the order of their names, where two sources, or two lone samples, answer."""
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
    """Seeing other answers to these texts would spoil the adjudicator's own blind run."""
    texts: set[str] = set()
    for run in sources:
        if (run.configuration.labeller, run.configuration.model) == (Labeller.HUMAN, annotator):
            with store.reading(run.folder) as own:
                if own.has_table("review_queue"):
                    query = (
                        "SELECT text FROM review_queue JOIN texts USING (hash) "
                        "LEFT JOIN answers USING (hash, sample) WHERE answer IS NULL"
                    )
                    texts.update(text for (text,) in own.database.execute(query))
    return texts
