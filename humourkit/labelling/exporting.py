"""Every answer of a run, as a table."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from humourkit.corpora.writing import check_output, write_rows
from humourkit.labelling.calibration import Calibration
from humourkit.labelling.records import open_run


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
