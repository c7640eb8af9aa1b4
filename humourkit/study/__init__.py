"""Does a score or a set of labels predict funniness?"""

from humourkit.study.claims import Claim, ClaimResult, ClaimVerdict
from humourkit.study.comparison import Difference, ModelResult, Sensitivity
from humourkit.study.design import StudyDesign
from humourkit.study.predictions import Kind
from humourkit.study.report import Study, run_study
from humourkit.study.task import TaskStudy, Weight

__all__ = [
    "Claim",
    "ClaimResult",
    "ClaimVerdict",
    "Difference",
    "Kind",
    "ModelResult",
    "Sensitivity",
    "Study",
    "StudyDesign",
    "TaskStudy",
    "Weight",
    "run_study",
]
