"""What caps any result: how well the grades agree with themselves, and how stable the labels are."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from humourkit.audit import SelfAgreement, find_duplicates
from humourkit.audit.checks.judges import JudgeAgreement
from humourkit.corpora import Corpus, LabelKind, Storage, load_parts
from humourkit.errors import CorpusUnavailableError
from humourkit.labelling import Run, measure_stability
from humourkit.labelling.runs.records import RunPart
from humourkit.labelling.trust.stability import Comparison as LabelAgreement
from humourkit.labelling.trust.stability import NothingToCompareError
from humourkit.stats import Reliability
from humourkit.study.design import StudyDesign
from humourkit.study.sample import spec_of

DOMAIN = (
    "The formula gives seconds of laughter from a live audience of crosstalk, and these are grades of "
    "written jokes. Only its best case, k = 1, can be read off a text. A weak result here does not refute "
    "the book."
)


@dataclass(frozen=True)
class GradeAgreement:
    rows: int
    """The rows searched for copies: the whole of a public part if it is on disk, and else the run's."""
    identical: SelfAgreement
    near: SelfAgreement
    judges: Reliability | None


def grade_agreement(parts: Sequence[RunPart], studied: Corpus[LabelKind], storage: Storage) -> GradeAgreement:
    found = find_duplicates(_whole(parts, storage) or [studied])
    (task,) = found.pooled or found.parts
    judges = next((f.reliability for f in found.findings if isinstance(f, JudgeAgreement)), None)
    return GradeAgreement(task.rows, task.identical, task.near, judges)


def label_agreement(
    run: Run, others: Sequence[Run | Path | str], design: StudyDesign
) -> tuple[LabelAgreement, ...]:
    """Empty when the run has one answer a row and there is no other run."""
    if not others and all(part.samples == 1 for part in run.parts):
        return ()
    try:
        return measure_stability([run, *others], resamples=design.resamples, seed=design.seed).comparisons
    except NothingToCompareError:
        if others:
            raise
        return ()  # Further samples were asked for, but none has arrived.


def _whole(parts: Sequence[RunPart], storage: Storage) -> Sequence[Corpus[LabelKind]]:
    """A sample holds few pairs of copies, and a run does not keep each judge's grade."""
    if not all(map(spec_of, parts)):
        return ()
    try:
        loaded = load_parts(*(part.name for part in parts), storage=replace(storage, offline=True)).parts
    except CorpusUnavailableError:
        return ()
    return loaded if [part.fingerprint for part in loaded] == [part.fingerprint for part in parts] else ()
