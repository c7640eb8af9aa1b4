"""Which parts and rows of a run can be studied, and what the study is given about each joke."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from humourkit.arrays import Floats, Ints, Mask
from humourkit.audit import families_of
from humourkit.corpora import Corpus, Funniness, LabelKind, Row, Table, Unspecified
from humourkit.corpora.joins import Scores
from humourkit.corpora.kinds import kind_named, misuse
from humourkit.corpora.public.manifest import PartSpec, part_specs
from humourkit.corpora.table import counted
from humourkit.errors import LabelKindError
from humourkit.guards import funniness_grades
from humourkit.labelling import Answer, Run
from humourkit.labelling.runs.records import LabelledRow, RunPart
from humourkit.measures.formula.values import Flags, FormulaScorer, flags_of
from humourkit.prompts import Taxonomy
from humourkit.results import result
from humourkit.signature import digest
from humourkit.stats.intervals import FEWEST_FAMILIES
from humourkit.study.design import count_families

_FEWEST_TO_STUDY = 2 * FEWEST_FAMILIES


@dataclass(frozen=True)
class LeftOut:
    """A part of a run that is not studied, and why."""

    name: str
    label_kind: LabelKind
    reason: str


def spec_of(part: RunPart) -> PartSpec | None:
    """The manifest's entry, if the part is a public one."""
    return next((s for s in part_specs() if (s.name, s.kind.name) == (part.name, part.label_kind)), None)


def kind_of(part: RunPart) -> LabelKind:
    """Return what the labels of a run's part mean."""
    spec = spec_of(part)
    return spec.kind if spec else kind_named(part.label_kind)()


def reasons(left_out: Sequence[LeftOut]) -> str:
    """Return why each of these parts was left out, one to a line."""
    return "\n".join(part.reason for part in left_out)


def graded_tasks(run: Run) -> tuple[list[list[RunPart]], list[LeftOut]]:
    """The parts of each task that has funniness labels, and the other parts."""
    tasks, left_out = defaultdict(list), []
    # Not in the order that they were labelled, on which the folds would then depend.
    for part in sorted(run.parts, key=lambda part: (part.task, part.split != "train", part.name)):
        if isinstance(kind := kind_of(part), Funniness):
            tasks[part.task].append(part)
        else:
            remedy = " Give that option to `humourkit label run`, which keeps the answers that it has."
            reason = misuse(part.name, kind, Funniness) + remedy * isinstance(kind, Unspecified)
            left_out.append(LeftOut(part.name, kind, reason))
    if not tasks:
        raise LabelKindError(f"No part of {run.folder} has funniness labels.\n{reasons(left_out)}".strip())
    return list(tasks.values()), left_out


def corpus_of(parts: Sequence[RunPart], rows: Sequence[Row]) -> Corpus[Funniness]:
    """Some rows of the splits of one task. Raises LabelKindError unless their labels are funniness."""
    first, spec = parts[0], spec_of(parts[0])
    # Files that are splits of one task have only a pattern in common, which makes a poor name.
    name = first.task if len(parts) > 1 and "*" not in first.task else " + ".join(p.name for p in parts)
    texts, labels, ids = (tuple(getattr(row, field) for row in rows) for field in ("text", "label", "id"))
    source = spec.source if spec else None
    corpus = Corpus(name, kind_of(first), texts, labels, ids, Table({}), name, source=source)
    return corpus.require(Funniness)


class UnusableError(Exception):
    """Why a task with funniness grades cannot be studied."""


@result
class Sample:
    """Rows that each have a grade, an answer and every further score."""

    corpus: Corpus[Funniness]
    answers: Sequence[Answer]
    taxonomy: Taxonomy
    scores: Mapping[str, Floats] = field(default_factory=dict)
    lacking: Mapping[str, int] = field(default_factory=dict)
    """How many other rows were left out, by what they lack."""
    parts: Sequence[RunPart] = ()
    """Each row's part. Empty when they all have the same."""
    not_assessed: tuple[str, ...] = ()
    """The categories that the labeller did not judge in these rows. They are neither yes nor no."""

    @property
    def fingerprint(self) -> str:
        """A digest of what a run's signature omits: the rows used, their splits and their scores."""
        scores = {name: values.tolist() for name, values in self.scores.items()}
        splits = self.strata.tolist(), self.published_test.tolist()
        return digest(repr((self.corpus.fingerprint, [a.labels for a in self.answers], scores, splits)))

    @cached_property
    def strata(self) -> Ints:
        """Each row's part, as a number. Grades are only ever compared within one."""
        numbers: dict[str, int] = {}
        found = [numbers.setdefault(part.name, len(numbers)) for part in self.parts]
        return np.array(found or [0] * len(self.corpus))

    @cached_property
    def published_test(self) -> Mask:
        """The rows of the test split, or else the dev split. None of them unless there is a train split."""
        splits = {part.split for part in self.parts}
        scored = "test" if "test" in splits else "dev"
        held = [part.split == scored for part in self.parts]
        return np.array(held if "train" in splits else [False] * len(self.corpus))

    @cached_property
    def grades(self) -> Floats:
        """Each row's funniness."""
        return funniness_grades(self.corpus)

    @cached_property
    def families(self) -> Ints:
        """Each row's joke family, as a number."""
        return families_of(self.corpus.texts)

    @cached_property
    def flags(self) -> Flags:
        """Whether each row has each category, as rows by categories. One not assessed is never set."""
        return flags_of([set(a.labels).difference(self.not_assessed) for a in self.answers], self.taxonomy)

    @cached_property
    def probabilities(self) -> Floats | None:
        """The assessed categories' probabilities. None if some rows lack one, or all are 0 or 1."""
        ids = [name for name in self.taxonomy.ids if name not in self.not_assessed]
        table = np.array([[(a.probabilities or {}).get(name) for name in ids] for a in self.answers], float)
        # A category that never has one, as when it comes from the rules, counts by its label.
        flags = self.flags[:, [name in ids for name in self.taxonomy.ids]]
        table = np.where(np.isnan(table).all(axis=0), flags, table)
        return None if np.isnan(table).any() or np.isin(table, (0, 1)).all() else table


def sample_of(
    run: Run,
    parts: Sequence[RunPart],
    rows: Sequence[LabelledRow],
    further: Scores,
    scorer: FormulaScorer | None,
) -> Sample:
    """Return the `rows` of one task's `parts` that have all that any model needs, or raise UnusableError.

    Every model is tested on the same rows, so a row that lacks anything is left out for all.
    """
    kept, answers, lacking = [], [], Counter[str]()
    # A labeller may assess less in one language than in another. The task's usual rows set the scope.
    scopes = Counter(labelled.answer.not_assessed for labelled in rows if labelled.answer)
    unseen = max(sorted(scopes), key=scopes.__getitem__, default=())
    for labelled in rows:
        row, answer = labelled.row, labelled.answer
        if answer is None or row.label is None or not further.cover(row):
            lacking["answer" if answer is None else "grade" if row.label is None else "score"] += 1
            continue
        if not set(answer.not_assessed).issubset(unseen):
            lacking["assessment of the usual categories"] += 1
            continue
        if answer.has_tied_label:
            lacking["majority among the samples"] += 1
            continue
        if scorer:
            scorer.check_combinable(answer.mechanisms, row.name)
            scorer.check_combinable(answer.bonuses, row.name)
        kept.append(row)
        answers.append(answer)
    scores = {
        name: np.array([column[row.part, row.number] for row in kept])
        for name, column in further.columns.items()
    }
    # The scorer's file may list the run's categories in another order.
    taxonomy = scorer.taxonomy if scorer else run.taxonomy
    named = {part.name: part for part in parts}
    each_part, unassessed = [named[row.part] for row in kept], tuple(n for n in taxonomy.ids if n in unseen)
    sample = Sample(corpus_of(parts, kept), answers, taxonomy, scores, lacking, each_part, unassessed)
    if (families := count_families(sample.families) if kept else 0) < _FEWEST_TO_STUDY:
        without = "".join(f" There is no {what} for {counted(n, 'row')}." for what, n in lacking.items())
        raise UnusableError(
            f"a study needs {_FEWEST_TO_STUDY} joke families with labels and grades, and there are "
            f"{families:,}.{without}"
        )
    if np.ptp(sample.grades) == 0:
        raise UnusableError("every row has the same grade, so there is nothing to predict.")
    if not any(np.ptp(sample.grades[sample.strata == part]) for part in np.unique(sample.strata)):
        raise UnusableError("the grades differ only between its splits, so there is nothing to predict.")
    return sample
