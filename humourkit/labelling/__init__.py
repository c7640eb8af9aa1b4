"""Labelling mechanisms and language bonuses, reading what was stored, and asking how far to trust it."""

from humourkit.labelling.answers import NO_MECHANISM, Answer
from humourkit.labelling.labellers import Labeller, open_labeller
from humourkit.labelling.runs.calibration import Calibration, load_calibration
from humourkit.labelling.runs.export import export_consensus, export_run
from humourkit.labelling.runs.health import Health, label_health
from humourkit.labelling.runs.plan import Plan, plan_run
from humourkit.labelling.runs.records import LabelledRow, Record, Run, open_run
from humourkit.labelling.runs.runner import Progress, RunResult, run_labelling
from humourkit.labelling.runs.team import Team, open_labels
from humourkit.labelling.trust.report import LabelReport, report_on_labels
from humourkit.labelling.trust.stability import Stability, measure_stability
from humourkit.labelling.trust.validation import Validation, validate_run

__all__ = [
    "NO_MECHANISM",
    "Answer",
    "Calibration",
    "Health",
    "LabelReport",
    "LabelledRow",
    "Labeller",
    "Plan",
    "Progress",
    "Record",
    "Run",
    "RunResult",
    "Stability",
    "Team",
    "Validation",
    "export_consensus",
    "export_run",
    "label_health",
    "load_calibration",
    "measure_stability",
    "open_labeller",
    "open_labels",
    "open_run",
    "plan_run",
    "report_on_labels",
    "run_labelling",
    "validate_run",
]
