"""Labels as a table in a file: every answer of one run, or the consensus of several."""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from humourkit.corpora.writer import check_output, write_rows
from humourkit.errors import InputError
from humourkit.labelling.answers import PRIMARY, disagreement, majority_of
from humourkit.labelling.runs.calibration import Calibration
from humourkit.labelling.runs.raters import Runs, common_texts, joint_signature, raters_of
from humourkit.labelling.runs.records import ROW_COLUMNS, answer_cells, answer_columns, open_run, row_cells
from humourkit.labelling.runs.team import Team, is_unanimous, open_labels, tied_in
from humourkit.results import result
from humourkit.signature import sign


@result
class Export:
    """What `export_run` wrote, with its records counted by status."""

    out: Path
    labelled: int
    failed: int
    pending: int
    labelled_by: str
    made_by: str
    taxonomy: str
    calibrated: tuple[str, ...]
    """The categories whose labels come from a threshold."""
    notes: tuple[str, ...]
    signature: str


def export_run(
    folder: Runs,
    out: Path | str,
    *,
    calibration: Calibration | Path | str | None = None,
    overwrite: bool = False,
) -> Export:
    """Write one record for each row and sample. A row without an answer has a status and no labels.

    Args:
        folder: The run's folder, or several people's runs, which give one record for each row.
        out: The file to write, whose ending chooses CSV, TSV, JSON, JSONL, Parquet or xlsx.
        calibration: Thresholds, or their file, to set the labels by.
        overwrite: Replace `out` if it exists. An input of the run is never replaced.

    Returns:
        How many records were written, and any notes.
    """
    run, statuses = open_labels(folder), Counter[str]()
    if calibration is not None:
        if isinstance(run, Team):
            raise InputError("A calibration sets a model's labels, and these are people's.")
        run = open_run(run.folder, calibration=calibration)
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
        made_by=run.configuration.made_by,
        taxonomy=run.taxonomy.title,
        calibrated=tuple(run.calibration.thresholds if run.calibration else ()),
        notes=tuple(notes),
        signature=run.signature,
    )


_SUPPORT = "votes", "primary_votes", "disagreement", "labelled_by", "taxonomy", "signature", "unsettled"


@result
class ConsensusExport:
    """What `export_consensus` wrote."""

    out: Path
    rows: int
    unsettled: int
    """Those of the rows whose votes tie on the primary mechanism, or on a category."""
    left_out: int
    """Distinct texts that some run has no answer for."""
    notes: tuple[str, ...]
    signature: str


def export_consensus(runs: Runs, out: Path | str, *, overwrite: bool = False) -> ConsensusExport:
    """Write the consensus of `runs` to the file `out`, for each row that they all labelled.

    Each run has one vote, and a lone run's samples have one each. A ruling overrules all but unanimity.
    It returns how many rows were written, tied or left out.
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

    # A person's answer to a row that came round again is no second vote.
    by_sample = len(voters) == 1 and not voters[0].run.configuration.by_person

    def rows() -> Iterator[list[Any]]:
        for labelled in voters[0].run.rows():
            if (text := labelled.row.text) not in common:
                continue
            votes = labelled.answers if by_sample else [voter.answer(text) for voter in voters]
            unanimous = len(voters) > 1 and is_unanimous(votes)
            deciding = [judge for judge in judges if text in judge.rows and not unanimous] or voters
            answer = majority_of([rater.answer(text) for rater in deciding], taxonomy)
            tied = answer.unsettled
            agreeing = [vote.primary == answer.primary for vote in votes if PRIMARY not in vote.unknown]
            tally[bool(tied)] += 1
            yield [
                *row_cells(labelled.row, labelled.label_kind),
                *answer_cells(answer, taxonomy),
                *(len(votes), 0 if PRIMARY in tied else sum(agreeing), disagreement(votes)),
                " + ".join(rater.run.configuration.labelled_by for rater in deciding),
                *(taxonomy.title, signature),
                tied_in(answer),
            ]

    notes = write_rows([*ROW_COLUMNS, *answer_columns(taxonomy), *_SUPPORT], rows(), Path(out))
    texts = {text for voter in voters for text in (*voter.rows, *voter.unanswered)}
    return ConsensusExport(
        Path(out), tally.total(), tally[True], len(texts - common), tuple(notes), signature
    )
