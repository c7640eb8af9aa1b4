"""A run's parts as corpora again, so that only funniness labels can reach the study."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from humourkit.corpora import Corpus, Funniness, LabelKind, Row, Table, Unspecified
from humourkit.corpora.kinds import kind_named, misuse
from humourkit.corpora.manifest import PartSpec, part_specs
from humourkit.errors import LabelKindError
from humourkit.labelling.records import Run, RunPart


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
