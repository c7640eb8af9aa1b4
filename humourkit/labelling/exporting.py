"""Runs as tables: every answer of one run, or the consensus of several."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from humourkit.corpora.writing import check_output, write_rows
from humourkit.errors import InputError
from humourkit.labelling.aligning import Runs, common_texts, joint_signature, raters_of
from humourkit.labelling.calibration import Calibration
from humourkit.labelling.columns import ROW_COLUMNS, answer_cells, answer_columns, row_cells
from humourkit.labelling.consensus import consensus_of
from humourkit.labelling.disagreement import disagreement
from humourkit.labelling.records import open_run
from humourkit.signature import sign


@dataclass(frozen=True)
class Export:
    out: Path
    labelled: int
    failed: int
    pending: int
    labelled_by: str
    taxonomy: str
    calibrated: tuple[str, ...]
    """The categories whose labels come from a threshold."""
    notes: tuple[str, ...]
    signature: str


@dataclass(frozen=True)
class ConsensusExport:
    out: Path
    rows: int
    left_out: int
    """Rows of the first run whose text some run has no answer for."""
    notes: tuple[str, ...]
    signature: str


def export_run(
    folder: Path | str,
    out: Path | str,
    *,
    calibration: Calibration | Path | str | None = None,
    overwrite: bool = False,
) -> Export:
    """Write one record for each row and sample. A row without an answer has a status and no labels."""
    run, statuses = open_run(folder, calibration=calibration), Counter[str]()
    check_output(Path(out), inputs=run.files, overwrite=overwrite)

    def rows() -> Iterator[list[Any]]:
        for record in run.records():
            statuses[record.status] += 1
            yield run.cells(record)

    notes = write_rows(run.columns(), rows(), Path(out))
    return Export(
        Path(out),
        *(statuses["labelled"], statuses["failed"], statuses["pending"]),
        labelled_by=run.configuration.labelled_by,
        taxonomy=run.taxonomy.title,
        calibrated=tuple(run.calibration.thresholds if run.calibration else ()),
        notes=tuple(notes),
        signature=run.signature,
    )


def export_consensus(runs: Runs, out: Path | str, *, overwrite: bool = False) -> ConsensusExport:
    """Write one record for each row that every run labelled.

    Each run has one vote, and a lone run's samples have one each. An adjudicator's answer overrules them.
    """
    raters = raters_of(runs)
    check_output(
        Path(out), inputs=[file for rater in raters for file in rater.run.files], overwrite=overwrite
    )
    voters = [rater for rater in raters if rater.blind] or raters
    judges = [rater for rater in raters if not any(rater is voter for voter in voters)]
    first, common = voters[0].run, set(common_texts(voters))
    if not common:
        raise InputError("These runs have no labelled text in common, so they have no consensus.")
    signature, tally = sign(runs=joint_signature(raters), taxonomy=first.taxonomy.title), Counter[bool]()

    def rows() -> Iterator[list[Any]]:
        for labelled in first.rows():
            tally[(text := labelled.row.text) in common] += 1
            if text not in common:
                continue
            votes = [answer for voter in voters if (answer := voter.rows[text].answer)]
            votes = votes if len(voters) > 1 else list(labelled.answers)
            deciding = [judge for judge in judges if text in judge.rows] or voters
            answer = consensus_of([a for rater in deciding if (a := rater.rows[text].answer)], first.taxonomy)
            yield [
                *row_cells(labelled.row, labelled.label_kind),
                *answer_cells(answer, first.taxonomy),
                *(len(votes), sum(vote.primary == answer.primary for vote in votes), disagreement(votes)),
                " + ".join(rater.run.configuration.labelled_by for rater in deciding),
                *(first.taxonomy.title, signature),
            ]

    support = "votes", "primary_votes", "disagreement", "labelled_by", "taxonomy", "signature"
    notes = write_rows([*ROW_COLUMNS, *answer_columns(first.taxonomy), *support], rows(), Path(out))
    return ConsensusExport(Path(out), tally[True], tally[False], tuple(notes), signature)
