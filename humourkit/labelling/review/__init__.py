"""People's labels, from a local page or a workbook, stored as an ordinary run."""

from humourkit.labelling.review.adjudicating import prepare_adjudication
from humourkit.labelling.review.cells import BadCell, BadCellsError
from humourkit.labelling.review.importing import Imported, import_answers
from humourkit.labelling.review.preparing import prepare_review
from humourkit.labelling.review.serving import serving
from humourkit.labelling.review.summary import Review, open_review
from humourkit.labelling.review.workbook import Workbook, export_workbook

__all__ = [
    "BadCell",
    "BadCellsError",
    "Imported",
    "Review",
    "Workbook",
    "export_workbook",
    "import_answers",
    "open_review",
    "prepare_adjudication",
    "prepare_review",
    "serving",
]
