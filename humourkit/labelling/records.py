"""Reading a run: one record for each row and sample."""

import json
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path
from typing import TYPE_CHECKING, Any

from humourkit.corpora import Row
from humourkit.corpora.corpus import joint_fingerprint
from humourkit.corpora.writing import check_output, write_rows
from humourkit.labelling import store
from humourkit.labelling.answers import NO_MECHANISM, Answer
from humourkit.labelling.configuration import Configuration
from humourkit.labelling.consensus import consensus_of
from humourkit.prompts import Taxonomy
from humourkit.prompts.taxonomy import parse_taxonomy

if TYPE_CHECKING:
    import pandas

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


@dataclass(frozen=True)
class Record:
    row: Row
    label_kind: str
    sample: int
    answer: Answer | None
    failure: str | None

    @property
    def status(self) -> str:
        return "labelled" if self.answer else "failed" if self.failure else "pending"


@dataclass(frozen=True)
class RunPart:
    name: str
    task: str
    split: str | None
    fingerprint: str
    size: int
    """The rows in the whole part, of which the run may have a sample."""
    label_kind: str
    samples: int


@dataclass(frozen=True)
class LabelledRow:
    row: Row
    label_kind: str
    answers: tuple[Answer, ...]
    """One for each sample that has one."""
    answer: Answer | None
    """Their consensus, or a person's first answer. None if every sample failed or is pending."""


@dataclass(frozen=True)
class Run:
    folder: Path
    configuration: Configuration
    taxonomy: Taxonomy
    parts: tuple[RunPart, ...]
    signature: str

    def rows(self) -> Iterator[LabelledRow]:
        for (row, kind), records in groupby(self.records(), lambda record: (record.row, record.label_kind)):
            answers = tuple(record.answer for record in records if record.answer)
            counted = answers[:1] if self.configuration.by_person else answers
            yield LabelledRow(row, kind, answers, consensus_of(counted, self.taxonomy) if answers else None)

    def records(self) -> Iterator[Record]:
        with store.reading(self.folder) as run:
            for *row, kind, sample, stored, reason in run.database.execute(_RECORDS):
                # A person sees only a few rows twice, so the others' second samples are not pending.
                if sample > 1 and not stored and self.configuration.by_person:
                    continue
                yield Record(Row(*row), kind, sample, _answer(stored) if stored else None, reason)

    def columns(self) -> list[str]:
        return [
            *(
                "part",
                "row",
                "id",
                "text",
                "corpus_label",
                "corpus_label_kind",
                "sample",
                "status",
                "failure",
            ),
            *("primary", "primary_name", "further", "bonuses"),
            *(f"p_primary_{name}" for name in self._primaries()),
            *(f"p_{category.id}" for category in self.taxonomy.categories),
            *("labelled_by", "taxonomy", "signature"),
        ]

    def cells(self, record: Record) -> list[Any]:
        row, answer, names = record.row, record.answer, self._primaries()
        primary = (answer.primary_probabilities if answer else None) or {}
        present = (answer.probabilities if answer else None) or {}
        labels = (
            [answer.primary, names[answer.primary], " ".join(answer.further), " ".join(answer.bonuses)]
            if answer
            else [None] * 4
        )
        return [
            *(row.part, row.number, row.id, row.text, row.label, record.label_kind, record.sample),
            *(record.status, record.failure, *labels),
            *map(primary.get, names),
            *(present.get(category.id) for category in self.taxonomy.categories),
            *(self.configuration.labelled_by, self.taxonomy.title, self.signature),
        ]

    def to_pandas(self) -> "pandas.DataFrame":
        import pandas

        return pandas.DataFrame(list(map(self.cells, self.records())), columns=self.columns())

    def _primaries(self) -> dict[str, str]:
        return {
            **{mechanism.id: mechanism.name for mechanism in self.taxonomy.mechanisms},
            NO_MECHANISM: "无",
        }


@dataclass(frozen=True)
class Export:
    out: Path
    labelled: int
    failed: int
    pending: int
    taxonomy: str
    notes: tuple[str, ...]
    signature: str


def _answer(stored: str) -> Answer:
    fields = json.loads(stored)
    return Answer(**{**fields, "further": tuple(fields["further"]), "bonuses": tuple(fields["bonuses"])})


def open_run(folder: Path | str) -> Run:
    folder = Path(folder)
    with store.reading(folder) as run:
        configuration = Configuration(**run.meta("configuration"))
        taxonomy = parse_taxonomy(run.meta("taxonomy"), folder / store.FILE)
        parts = tuple(RunPart(*part) for part in run.database.execute("SELECT * FROM parts ORDER BY rowid"))
    corpus = joint_fingerprint([part.fingerprint for part in parts])
    return Run(folder, configuration, taxonomy, parts, configuration.signature(corpus, taxonomy.title))


def export_run(folder: Path | str, out: Path | str, *, overwrite: bool = False) -> Export:
    """Write one record for each row and sample. A row without an answer has a status and no labels."""
    run, statuses = open_run(folder), Counter[str]()
    check_output(Path(out), overwrite=overwrite)

    def rows() -> Iterator[list[Any]]:
        for record in run.records():
            statuses[record.status] += 1
            yield run.cells(record)

    notes = write_rows(run.columns(), rows(), Path(out))
    counts = statuses["labelled"], statuses["failed"], statuses["pending"]
    return Export(Path(out), *counts, run.taxonomy.title, tuple(notes), run.signature)
