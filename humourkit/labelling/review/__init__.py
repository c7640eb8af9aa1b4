"""People's labels, from a local page or a workbook, stored as an ordinary run."""

from humourkit.labelling.review.adjudication import prepare_adjudication
from humourkit.labelling.review.blind import prepare_review
from humourkit.labelling.review.exchange.importer import Imported, import_answers
from humourkit.labelling.review.exchange.sheet import BadCell, BadCellsError
from humourkit.labelling.review.exchange.workbook import Workbook, export_workbook
from humourkit.labelling.review.summary import Review, open_review
from humourkit.labelling.review.web.server import serving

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
