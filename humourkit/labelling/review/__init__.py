"""People's labels, from a local page or a workbook, stored as an ordinary run.

`preparation` makes a person's run and queues its jokes. `web` and `exchange` put them to the person, and
`ledger` stores every answer. `rulings` says which of an adjudicator's answers still count.
"""

from humourkit.labelling.review.exchange.importer import BadCell, BadCellsError, Imported, import_answers
from humourkit.labelling.review.exchange.workbook import Workbook, export_workbook
from humourkit.labelling.review.preparation import prepare_adjudication, prepare_review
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
