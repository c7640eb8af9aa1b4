"""What the study is given about each joke."""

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
from humourkit.signature import digest
from humourkit.stats.intervals import FEWEST_FAMILIES
from humourkit.study.design import count_families


@dataclass(frozen=True)
class LeftOut:
    name: str
    label_kind: LabelKind
    reason: str


def spec_of(part: RunPart) -> PartSpec | None:
    """The manifest's entry, if the part is a public one."""
    return next((s for s in part_specs() if (s.name, s.kind.name) == (part.name, part.label_kind)), None)


def kind_of(part: RunPart) -> LabelKind:
    spec = spec_of(part)
    return spec.kind if spec else kind_named(part.label_kind)()


def reasons(left_out: Sequence[LeftOut]) -> str:
    return "\n".join(part.reason for part in left_out)


def graded_tasks(run: Run) -> tuple[list[list[RunPart]], list[LeftOut]]:
    """The parts of each task that has funniness labels, and the other parts."""
    tasks, left_out = defaultdict(list), []
    # Not in the order that they were labelled, on which the folds would then depend.
    for part in sorted(run.parts, key=lambda part: (part.task, part.split != "train", part.name)):
        if isinstance(kind_of(part), Funniness):
            tasks[part.task].append(part)
        else:
            left_out.append(_not_funniness(part))
    if not tasks:
        raise LabelKindError(f"No part of {run.folder} has funniness labels.\n{reasons(left_out)}".strip())
    return list(tasks.values()), left_out


def _not_funniness(part: RunPart) -> LeftOut:
    kind = kind_of(part)
    remedy = " Give that option to `humourkit label run`, which keeps the answers that it has."
    return LeftOut(
        part.name, kind, misuse(part.name, kind, Funniness) + remedy * isinstance(kind, Unspecified)
    )


def corpus_of(parts: Sequence[RunPart], rows: Sequence[Row]) -> Corpus[Funniness]:
    """Some rows of the splits of one task. Raises LabelKindError unless their labels are funniness."""
    first, spec = parts[0], spec_of(parts[0])
    # Files that are splits of one task have only a pattern in common, which makes a poor name.
    name = first.task if len(parts) > 1 and "*" not in first.task else " + ".join(p.name for p in parts)
    texts, labels, ids = ([getattr(row, field) for row in rows] for field in ("text", "label", "id"))
    source = spec.source if spec else None
    corpus = Corpus(
        name, kind_of(first), tuple(texts), tuple(labels), tuple(ids), Table({}), name, source=source
    )
    return corpus.require(Funniness)


FEWEST_TO_STUDY = 2 * FEWEST_FAMILIES


class UnusableError(Exception):
    """Why a task with funniness grades cannot be studied."""


@dataclass(frozen=True)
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
        """Of what a run's signature does not say: which rows are used, in which split, with what scores."""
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
        return np.array(
            [p.split == scored for p in self.parts] if "train" in splits else [False] * len(self.corpus)
        )

    @cached_property
    def grades(self) -> Floats:
        return funniness_grades(self.corpus)

    @cached_property
    def families(self) -> Ints:
        return families_of(self.corpus.texts)

    @cached_property
    def flags(self) -> Flags:
        return flags_of([set(a.labels).difference(self.not_assessed) for a in self.answers], self.taxonomy)

    @cached_property
    def probabilities(self) -> Floats | None:
        """None unless every row has one for every assessed category, and they say more than the labels do."""
        ids = [name for name in self.taxonomy.ids if name not in self.not_assessed]
        table = np.array([[(a.probabilities or {}).get(name) for name in ids] for a in self.answers], float)
        return None if np.isnan(table).any() or np.isin(table, (0, 1)).all() else table


def sample_of(
    run: Run,
    parts: Sequence[RunPart],
    rows: Sequence[LabelledRow],
    further: Scores,
    scorer: FormulaScorer | None,
) -> Sample:
    """Every model is tested on the same rows, so a row that lacks anything is left out for all."""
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
    sample = Sample(
        corpus_of(parts, kept),
        answers,
        taxonomy,
        scores,
        lacking,
        [named[row.part] for row in kept],
        tuple(name for name in taxonomy.ids if name in unseen),
    )
    if (families := count_families(sample.families) if kept else 0) < FEWEST_TO_STUDY:
        without = "".join(f" There is no {what} for {counted(n, 'row')}." for what, n in lacking.items())
        raise UnusableError(
            f"a study needs {FEWEST_TO_STUDY} joke families with labels and grades, and there are "
            f"{families:,}.{without}"
        )
    if np.ptp(sample.grades) == 0:
        raise UnusableError("every row has the same grade, so there is nothing to predict.")
    if not any(np.ptp(sample.grades[sample.strata == part]) for part in np.unique(sample.strata)):
        raise UnusableError("the grades differ only between its splits, so there is nothing to predict.")
    return sample
