"""Does a score or a set of labels predict funniness?"""

from humourkit.study.claims import Claim, ClaimEstimate, ClaimResult, ClaimVerdict
from humourkit.study.comparison import Difference, ModelResult, Sensitivity
from humourkit.study.design import StudyDesign
from humourkit.study.estimates import Estimates, estimate_labels
from humourkit.study.predictions import Kind
from humourkit.study.report import Study, run_study
from humourkit.study.task import TaskStudy, Weight

__all__ = [
    "Claim",
    "ClaimEstimate",
    "ClaimResult",
    "ClaimVerdict",
    "Difference",
    "Estimates",
    "Kind",
    "ModelResult",
    "Sensitivity",
    "Study",
    "StudyDesign",
    "TaskStudy",
    "Weight",
    "estimate_labels",
    "run_study",
]
