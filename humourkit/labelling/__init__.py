"""Labelling mechanisms and language bonuses with a model, and reading what was stored."""

from humourkit.labelling.answers import NO_MECHANISM, Answer
from humourkit.labelling.planning import Plan, plan_run
from humourkit.labelling.records import Record, Run, export_run, open_run
from humourkit.labelling.running import Progress, RunResult, run_labelling

__all__ = [
    "NO_MECHANISM",
    "Answer",
    "Plan",
    "Progress",
    "Record",
    "Run",
    "RunResult",
    "export_run",
    "open_run",
    "plan_run",
    "run_labelling",
]
