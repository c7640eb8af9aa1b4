"""Reading a run: one record for each row and sample."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import groupby
from pathlib import Path
from typing import TYPE_CHECKING, Any

import msgspec

from humourkit.corpora import Row
from humourkit.corpora.corpus import joint_fingerprint
from humourkit.labelling.answers import NO_MECHANISM, PRIMARY, Answer, majority_of
from humourkit.labelling.labellers import Configuration, PersonRole
from humourkit.labelling.labellers.scope import CategoryScope, LearntRows, LearntRowsUnknownError
from humourkit.labelling.runs import store
from humourkit.labelling.runs.calibration import Calibration, load_calibration
from humourkit.labelling.runs.origins import files_of
from humourkit.prompts import Taxonomy
from humourkit.prompts.taxonomy import parse_taxonomy
from humourkit.results import result
from humourkit.signature import digest

if TYPE_CHECKING:
    import pandas

IMPORTED = "imported from a table"
ROW_COLUMNS = ("part", "row", "id", "text", "corpus_label", "corpus_label_kind")


def row_cells(row: Row, label_kind: str) -> list[Any]:
    """Return a row's cells, under `ROW_COLUMNS`."""
    return [row.part, row.number, row.id, row.text, row.label, label_kind]


def answer_columns(taxonomy: Taxonomy) -> list[str]:
    """Return the names of the columns that hold an answer under a taxonomy."""
    return [
        *("primary", "primary_name", "further", "bonuses", "not_assessed", "evidence", "sounds_like"),
        *(f"p_primary_{name}" for name in _primaries(taxonomy)),
        *(f"p_{name}" for name in taxonomy.ids),
    ]


def answer_cells(answer: Answer | None, taxonomy: Taxonomy) -> list[Any]:
    """Return an answer's cells, under `answer_columns`. What is unknown or lacking is None."""
    if answer is None:
        return [None] * len(answer_columns(taxonomy))
    names = _primaries(taxonomy)
    unseen = (name for name in answer.not_assessed if name != PRIMARY)
    return [
        *((None, None) if PRIMARY in answer.unknown else (answer.primary, names[answer.primary])),
        *map(" ".join, (answer.further, answer.bonuses, unseen)),
        *(answer.evidence, answer.sounds_like),
        *map((answer.primary_probabilities or {}).get, names),
        *map((answer.probabilities or {}).get, taxonomy.ids),
    ]


def _primaries(taxonomy: Taxonomy) -> dict[str, str]:
    return {**{mechanism.id: mechanism.name for mechanism in taxonomy.mechanisms}, NO_MECHANISM: "无"}


_RECORDS = """
WITH RECURSIVE numbers(sample) AS (
    SELECT 1 UNION ALL SELECT sample + 1 FROM numbers WHERE sample < (SELECT max(samples) FROM parts)
)
SELECT rows.part, number, id, text, label, label_kind, numbers.sample, answer, reason
FROM parts JOIN rows ON rows.part = parts.name JOIN texts USING (hash)
JOIN numbers ON numbers.sample <= parts.samples
LEFT JOIN answers ON answers.hash = rows.hash AND answers.sample = numbers.sample
LEFT JOIN failures ON failures.hash = rows.hash AND failures.sample = numbers.sample
ORDER BY parts.rowid, number, numbers.sample
"""
_LISTS = ("further", "bonuses", "not_assessed", "unsettled")
_RULINGS = "SELECT hash, sample, answer FROM answers"


@dataclass(frozen=True)
class Record:
    """One sample of one row: its answer, or why it failed, or neither while it is pending."""

    row: Row
    label_kind: str
    sample: int
    answer: Answer | None
    failure: str | None

    @property
    def status(self) -> str:
        """`labelled`, `failed` or `pending`."""
        return "labelled" if self.answer else "failed" if self.failure else "pending"


@dataclass(frozen=True)
class RunPart:
    """A corpus part, as a run recorded it."""

    name: str
    task: str
    split: str | None
    fingerprint: str
    size: int
    """The number of rows in the whole part, of which the run may have a sample."""
    label_kind: str
    samples: int


@dataclass(frozen=True)
class LabelledRow:
    """A row with all of its answers."""

    row: Row
    label_kind: str
    answers: tuple[Answer, ...]
    """The answer of each sample that has one."""
    answer: Answer | None
    """Their consensus, or a person's first answer. None if every sample failed or is pending."""


@result
class Run:
    """A stored run, from `open_run`. Its answers are read from disk each time that they are asked for."""

    folder: Path
    configuration: Configuration
    taxonomy: Taxonomy
    parts: tuple[RunPart, ...]
    calibration: Calibration | None = None
    calibration_file: Path | None = None
    beside: tuple["Run", ...] = ()
    """The runs that it is read with. An adjudication looks among them first for those that it compared."""

    @cached_property
    def signature(self) -> str:
        """How the run was made, and a digest of the rows and answers that it holds."""
        with store.reading(self.folder) as run:
            held = run.contents_digest()
            if (standing := self._standing_rulings(run)) is not None:
                held += json.dumps({text: turn for text, turn in standing.items() if turn}, sort_keys=True)
        return self.configuration.signature(
            joint_fingerprint([part.fingerprint for part in self.parts]),
            self.taxonomy.title,
            calibration=self.calibration.identity if self.calibration else None,
            answers=digest(f"{self.configuration.identity} {self.taxonomy.toml} {held}")[:12],
        )

    @property
    def members(self) -> tuple["Run", ...]:
        """The stored runs that it is read from: itself alone, unless it is a `Team`."""
        return (self,)

    @property
    def files(self) -> list[Path]:
        """The `inputs` of whatever is written from this run: its database, and all that it was made from."""
        return [*filter(None, [self.calibration_file]), *files_of(self.folder)]

    @property
    def learnt(self) -> LearntRows:
        """The rows that its labeller learnt from. Raises LearntRowsUnknownError if that was not kept."""
        if self.configuration.labeller == "learned" and self.imported:
            raise LearntRowsUnknownError(
                f"{self.folder} was imported from a table, which does not say what its labeller "
                "learnt from, so those rows cannot be left out. Use the run that it was exported from."
            )
        with store.reading(self.folder) as run:
            return LearntRows(**run.meta("learnt", {}))

    @property
    def imported(self) -> bool:
        """Whether `label import` made it from a table, whose texts may have been retyped."""
        with store.reading(self.folder) as run:
            return bool(run.meta(IMPORTED))

    @property
    def scope(self) -> tuple[CategoryScope, ...]:
        """What its labeller said of each category and language. A person's run says nothing."""
        with store.reading(self.folder) as run:
            return msgspec.convert(run.meta("scope", []), tuple[CategoryScope, ...])

    def rows(self) -> Iterator[LabelledRow]:
        """Yield each row, with its answers and their consensus."""
        for (row, kind), records in groupby(self.records(), lambda record: (record.row, record.label_kind)):
            answers = tuple(record.answer for record in records if record.answer)
            counted = answers[:1] if self.configuration.by_person else answers
            agreed = majority_of(counted, self.taxonomy, by_probability=True) if answers else None
            yield LabelledRow(row, kind, answers, agreed)

    def records(self) -> Iterator[Record]:
        """Yield a record for each row and sample.

        An adjudication gives only the rows still disputed, and only rulings on their current answers.
        """
        with store.reading(self.folder) as run:
            if (standing := self._standing_rulings(run)) is not None:
                yield from self._rulings(run, standing)
                return
            for *row, kind, sample, stored, reason in run.database.execute(_RECORDS):
                # A person sees only a few rows twice, so the others' second samples are not pending.
                if sample > 1 and not stored and self.configuration.by_person:
                    continue
                yield Record(Row(*row), kind, sample, self._answer(stored) if stored else None, reason)

    def columns(self) -> list[str]:
        """Return the names of the export's columns."""
        return [
            *(*ROW_COLUMNS, "sample", "status", "failure", *answer_columns(self.taxonomy)),
            *(("unsure", "note") if self.configuration.by_person else ()),
            *("labelled_by", "taxonomy", "signature"),
        ]

    def cells(self, record: Record) -> list[Any]:
        """Return a record's cells, under `columns`."""
        answer = record.answer
        remarks = (answer.unsure, answer.note) if answer else (None, None)
        return [
            *row_cells(record.row, record.label_kind),
            *(record.sample, record.status, record.failure, *answer_cells(answer, self.taxonomy)),
            *(remarks if self.configuration.by_person else ()),
            *(self.configuration.labelled_by, self.taxonomy.title, self.signature),
        ]

    def to_pandas(self) -> "pandas.DataFrame":
        """Return a DataFrame with the rows and columns of `label export`."""
        import pandas

        return pandas.DataFrame(list(map(self.cells, self.records())), columns=self.columns())

    def _standing_rulings(self, run: store.Store) -> dict[str, int | None] | None:
        if self.configuration.labeller != PersonRole.ADJUDICATOR or not run.has_table("review_queue"):
            return None
        from humourkit.labelling.review.rulings import standing_rulings  # It opens runs in turn.

        return standing_rulings(self)

    def _rulings(self, run: store.Store, standing: dict[str, int | None]) -> Iterator[Record]:
        rulings = {(name, turn): stored for name, turn, stored in run.database.execute(_RULINGS)}
        for *cells, kind, _, _, _ in run.database.execute(_RECORDS):
            if (row := Row(*cells)).text in standing:
                stored = rulings.get((store.text_hash(row.text), standing[row.text]))
                yield Record(row, kind, 1, self._answer(stored) if stored else None, None)

    def _answer(self, stored: str) -> Answer:
        fields = {"not_assessed": self.configuration.always_unassessed, "unsettled": ()} | json.loads(stored)
        answer = Answer(**fields | {name: tuple(fields[name]) for name in _LISTS})
        return self.calibration.applied_to(answer, self.taxonomy) if self.calibration else answer


def open_run(folder: Path | str, *, calibration: Calibration | Path | str | None = None) -> Run:
    """Open a stored run, of any format, to read it.

    Args:
        folder: The run's folder.
        calibration: Thresholds, or their file, to read the labels through. What is stored never changes.

    >>> from humourkit.labelling import plan_run, run_labelling
    >>> labels = open_run(run_labelling(plan_run("demo", "rules")).folder).to_pandas()
    >>> set(labels["not_assessed"])
    {'implication polysemy free_pun resegmenting'}
    """
    folder = Path(folder)
    with store.reading(folder) as run:
        configuration = Configuration(**run.meta("configuration"))
        taxonomy = parse_taxonomy(run.meta("taxonomy"), folder / store.FILE)
        parts = tuple(RunPart(*part) for part in run.database.execute("SELECT * FROM parts ORDER BY rowid"))
    file = Path(calibration).resolve() if isinstance(calibration, Path | str) else None
    if isinstance(calibration, Path | str):
        calibration = load_calibration(calibration)
    if calibration:
        calibration.check_fits(configuration, taxonomy)
    return Run(folder, configuration, taxonomy, parts, calibration, file)


def read_together(runs: Sequence[Run]) -> list[Run]:
    """Return the same runs, with each adjudication among them held against the others."""
    return [replace(run, beside=tuple(other for other in runs if other is not run)) for run in runs]


def as_run(run: Run | Path | str) -> Run:
    """Return the run in a folder, or a fresh copy of one that is open."""
    # A copy is signed afresh, since answers may have arrived after the run was opened.
    return replace(run) if isinstance(run, Run) else open_run(run)
