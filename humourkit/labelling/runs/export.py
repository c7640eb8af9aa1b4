"""Every answer of a run, as a table."""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from humourkit.corpora.writer import check_output, write_rows
from humourkit.errors import InputError
from humourkit.labelling.consensus import PRIMARY, disagreement, majority_of, unsettled
from humourkit.labelling.runs.calibration import Calibration
from humourkit.labelling.runs.raters import Runs, common_texts, joint_signature, raters_of
from humourkit.labelling.runs.records import ROW_COLUMNS, answer_cells, answer_columns, open_run, row_cells
from humourkit.results import result
from humourkit.signature import sign


@result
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


_SUPPORT = "votes", "primary_votes", "disagreement", "labelled_by", "taxonomy", "signature", "unsettled"


@result
class ConsensusExport:
    out: Path
    rows: int
    unsettled: int
    """Those of the rows whose votes tie on the primary mechanism, or on a category."""
    left_out: int
    """Distinct texts that some run has no answer for."""
    notes: tuple[str, ...]
    signature: str


def export_consensus(runs: Runs, out: Path | str, *, overwrite: bool = False) -> ConsensusExport:
    """Write one record for each row that every run labelled, whatever the order of `runs`.

    Each run has one vote, and a lone run's samples have one each. A ruling overrules all but unanimity.
    """
    raters = raters_of(runs)
    check_output(
        Path(out), inputs=[file for rater in raters for file in rater.run.files], overwrite=overwrite
    )
    voters = [rater for rater in raters if rater.blind] or raters
    judges = [rater for rater in raters if not any(rater is voter for voter in voters)]
    taxonomy, common = voters[0].run.taxonomy, set(common_texts(voters))
    if not common:
        raise InputError("These runs have no labelled text in common, so they have no consensus.")
    signature, tally = sign(runs=joint_signature(raters), taxonomy=taxonomy.title), Counter[bool]()

    def rows() -> Iterator[list[Any]]:
        for labelled in voters[0].run.rows():
            if (text := labelled.row.text) not in common:
                continue
            votes = [voter.answer(text) for voter in voters] if len(voters) > 1 else list(labelled.answers)
            # The adjudicator may have compared other runs, or other answers, than these.
            unanimous = len(votes) > 1 and not disagreement(votes) and not any(map(unsettled, votes))
            deciding = [judge for judge in judges if text in judge.rows and not unanimous] or voters
            answer = majority_of([rater.vote(text) for rater in deciding], taxonomy)
            cells, tied = answer_cells(answer, taxonomy), unsettled(answer)
            if PRIMARY in tied:
                cells[:2] = None, None
            agreeing = [vote.primary == answer.primary for vote in votes if PRIMARY not in unsettled(vote)]
            tally[bool(tied)] += 1
            yield [
                *row_cells(labelled.row, labelled.label_kind),
                *cells,
                *(len(votes), 0 if PRIMARY in tied else sum(agreeing), disagreement(votes)),
                " + ".join(rater.run.configuration.labelled_by for rater in deciding),
                *(
                    taxonomy.title,
                    signature,
                    " ".join("primary" if name == PRIMARY else name for name in tied),
                ),
            ]

    notes = write_rows([*ROW_COLUMNS, *answer_columns(taxonomy), *_SUPPORT], rows(), Path(out))
    texts = {text for voter in voters for text in (*voter.rows, *voter.unanswered)}
    return ConsensusExport(
        Path(out), tally.total(), tally[True], len(texts - common), tuple(notes), signature
    )
