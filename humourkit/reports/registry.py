"""Which function says each kind of result."""

from itertools import chain
from pkgutil import resolve_name
from typing import Any

from humourkit.errors import InputError
from humourkit.reports.blocks import Blocks, Line

# From a result's class to a function in `areas`. They are names, so that a command loads only its own area.
SAYERS = {
    "Catalogue": "corpora:catalogue",
    "LeakageResult": "guards:leakage",
    "AuditReport": "audit:audit_report",
    "DuplicatesResult": "audit:duplicates",
    "OverlapResult": "audit:overlap",
    "Contamination": "contamination:contamination",
    "Split": "audit:split",
    "Deduped": "audit:deduped",
    "BenchmarkScore": "scoring:benchmark_score",
    "Taxonomy": "labelling:taxonomy",
    "Plan": "labelling:dry_run",
    "Preview": "labelling:preview",
    "RunResult": "labelling:run_result",
    "Health": "labelling:health",
    "Export": "labelling:export",
    "ConsensusExport": "labelling:consensus_export",
    "Calibration": "labelling:calibration",
    "LabellerScope": "training:labeller_scope",
    "Training": "training:training",
    "Review": "review:review",
    "Workbook": "review:workbook",
    "Imported": "review:imported",
    "ImportedLabels": "review:imported_labels",
    "LabelStudioProject": "review:label_studio",
    "Stability": "trust:stability",
    "Validation": "trust:validation",
    "LabelReport": "trust:label_report",
    "SurprisalResult": "measures:surprisal",
    "FramesResult": "measures:frames",
    "PunsResult": "measures:puns",
    "LaughterTime": "measures:laughter",
    "Estimates": "estimates:estimates",
    "Study": "study:study_report",
    "ProxyFit": "rewards:proxy_fit",
    "Ranking": "rewards:ranking",
    "GrpoRun": "rewards:grpo_run",
    "ArmComparison": "arms:arm_comparison",
}


def say(result: Any, **options: Any) -> Blocks:
    """Return a result's blocks, ending with its signature. `options` go to the function that says it."""
    kind = type(result)
    if not kind.__module__.startswith("humourkit.") or kind.__name__ not in SAYERS:
        raise InputError(
            f"There is no report for this {kind.__name__}. Pass a whole result, such as what run_audit, "
            "run_labelling or measure_surprisal returns. A corpus or an opened run has to_pandas()."
        )
    blocks = resolve_name(f"humourkit.reports.areas.{SAYERS[kind.__name__]}")(result, **options)
    signed = [Line(result.signature, "signature", whole=True)] if hasattr(result, "signature") else []
    return chain(blocks, signed)
