"""The checks. Each is a subclass of `Finding` in a file of its own, and one line of `CHECKS`."""

from humourkit.audit.checks.conflicts import Conflicts
from humourkit.audit.checks.duplicates import Duplication
from humourkit.audit.checks.empty import EmptyRows, UnlabelledRows
from humourkit.audit.checks.findings import Finding
from humourkit.audit.checks.garbled import GarbledRows
from humourkit.audit.checks.imbalance import Imbalance
from humourkit.audit.checks.judges import JudgeAgreement
from humourkit.audit.checks.label_meaning import MisreadLabel
from humourkit.audit.checks.overlap import SharedRows
from humourkit.audit.checks.repeated_ids import RepeatedIds
from humourkit.audit.checks.shift import Shift
from humourkit.audit.checks.shortcuts import Shortcut
from humourkit.audit.checks.split_leakage import SplitLeak

# Findings that are equally bad come in this order.
CHECKS: dict[str, type[Finding]] = {
    check.check: check
    for check in (
        MisreadLabel,
        Conflicts,
        SplitLeak,
        SharedRows,
        Duplication,
        JudgeAgreement,
        Shortcut,
        Shift,
        Imbalance,
        EmptyRows,
        UnlabelledRows,
        GarbledRows,
        RepeatedIds,
    )
}
