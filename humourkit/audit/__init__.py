"""What is wrong with a corpus, and how to leave with a sound one."""

from humourkit.audit.checks import CHECKS
from humourkit.audit.checks.findings import Finding, Severity, Words
from humourkit.audit.checks.overlap import Overlap
from humourkit.audit.checks.tasks import PartDuplicates, Task
from humourkit.audit.contamination import Contamination, find_contamination
from humourkit.audit.copies import Match, families_of
from humourkit.audit.deduplication import Deduped, Dropped, dedupe
from humourkit.audit.duplicates import DuplicatesResult, OverlapResult, find_duplicates, find_overlap
from humourkit.audit.families import Family, Member
from humourkit.audit.labels import correlate_with_funniness
from humourkit.audit.matches import ALL_KINDS, MatchKind
from humourkit.audit.report import AuditReport, failing, run_audit
from humourkit.audit.scoring.figures import LeakVerdict
from humourkit.audit.scoring.scores import BenchmarkScore, score_predictions
from humourkit.audit.self_agreement import SelfAgreement, Verdict
from humourkit.audit.splits import Split, split_corpus

__all__ = [
    "ALL_KINDS",
    "CHECKS",
    "AuditReport",
    "BenchmarkScore",
    "Contamination",
    "Deduped",
    "Dropped",
    "DuplicatesResult",
    "Family",
    "Finding",
    "LeakVerdict",
    "Match",
    "MatchKind",
    "Member",
    "Overlap",
    "OverlapResult",
    "PartDuplicates",
    "SelfAgreement",
    "Severity",
    "Split",
    "Task",
    "Verdict",
    "Words",
    "correlate_with_funniness",
    "dedupe",
    "failing",
    "families_of",
    "find_contamination",
    "find_duplicates",
    "find_overlap",
    "run_audit",
    "score_predictions",
    "split_corpus",
]
