"""Whether several sources' labels can share one column."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import combinations

from humourkit.audit.copies import AnyCorpus
from humourkit.audit.labels import exact_classes
from humourkit.corpora import LabelKind, Unspecified, tasks_of
from humourkit.corpora.files import as_number
from humourkit.corpora.table import listed
from humourkit.errors import LabelKindError


def of_one_kind(parts: Sequence[AnyCorpus]) -> list[AnyCorpus]:
    """Return the parts, each with the kind of the one that says most of what its labels mean.

    Labels that measure something else, or are on another scale, raise LabelKindError.
    """
    labelled = [part for part in parts if any(part.labels)]
    fullest = max(labelled or parts, key=lambda part: len(part.kind.meanings))
    for part in labelled:
        if part.kind != fullest.kind and (why := _clash(part, fullest.kind)):
            raise LabelKindError(
                f"{fullest.name} and {part.name} cannot be pooled: the labels of one record "
                f"{fullest.kind.explain()}, and of the other {part.kind.explain()}. {why}"
            )
    return [part if part.kind == fullest.kind else replace(part, kind=fullest.kind) for part in parts]


def _clash(part: AnyCorpus, kind: LabelKind) -> str | None:
    if type(part.kind) is not type(kind):
        declared = [each for each in (kind, part.kind) if not isinstance(each, Unspecified)]
        if len(declared) == 1:
            return f"If both are {declared[0].name}, say so with --label-kind {declared[0].name}."
        return "Split each by itself."
    if not part.kind.meanings.items() <= kind.meanings.items():
        return "Relabel one to the other's scale, or split each by itself."
    strays = set(filter(None, part.labels)) - set(kind.meanings)
    if kind.numeric and (named := [float(label) for label in kind.meanings]):
        grades = {label: as_number(label) for label in strays}
        strays = {label for label, at in grades.items() if at is None or not min(named) <= at <= max(named)}
    return f"{part.name} also has {listed(sorted(strays)[:5])}. Relabel those." if strays else None


def unshared_labels(parts: Sequence[AnyCorpus]) -> list[str]:
    """Return a note if two sources have no class in common, as when each spells them in its own way."""
    classes = {
        task[0].task: {label for part in task for label in part.labels if label}
        for task in tasks_of(parts)
        if not exact_classes(task[0]).is_fine_scale
    }
    for (a, ours), (b, theirs) in combinations(classes.items(), 2):
        if min(len(ours), len(theirs)) > 1 and not ours & theirs:
            return [
                f"{a} has the labels {listed(sorted(ours)[:3])}, and {b} has {listed(sorted(theirs)[:3])}. "
                "They share none, so each stays a class of its own."
            ]
    return []
