"""People's labels, from a local page, a workbook, Label Studio or any table, stored as ordinary runs.

`preparation` makes a person's run and queues its jokes. `web` and `exchange` put them to the person, and
`ledger` stores every answer. `rulings` says which of an adjudicator's answers still count.
"""

from humourkit.labelling.review.exchange.any_file import import_labels
from humourkit.labelling.review.exchange.faults import BadCell, BadCellsError
from humourkit.labelling.review.exchange.importer import Imported, import_answers
from humourkit.labelling.review.exchange.label_studio import LabelStudioProject, export_label_studio
from humourkit.labelling.review.exchange.receipts import ImportedLabels
from humourkit.labelling.review.exchange.workbook import Workbook, export_workbook
from humourkit.labelling.review.preparation import prepare_adjudication, prepare_review
from humourkit.labelling.review.summary import Review, open_review
from humourkit.labelling.review.web.server import serving

__all__ = [
    "BadCell",
    "BadCellsError",
    "Imported",
    "ImportedLabels",
    "LabelStudioProject",
    "Review",
    "Workbook",
    "export_label_studio",
    "export_workbook",
    "import_answers",
    "import_labels",
    "open_review",
    "prepare_adjudication",
    "prepare_review",
    "serving",
]
