"""A whole run as arrays: how likely its labeller thinks each category of each row."""

from array import array
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from math import nan

import numpy as np
from numpy.typing import ArrayLike

from humourkit.arrays import Floats, Ints
from humourkit.corpora import Row
from humourkit.labelling.answers import Answer
from humourkit.labelling.runs.records import LabelledRow, Run


@dataclass(frozen=True)
class RunArrays:
    """Every row of a run, with or without an answer."""

    rows: Sequence[Row]
    likelihoods: Floats
    """Rows by categories: the probability, or else the share of the samples. NaN where none was assessed."""
    sorts: Sequence[Answer | None]
    """One answer for each different set of labels, since few differ in more than their probabilities."""
    sort_of: Ints

    def of_each(self, value: Callable[[Answer], ArrayLike]) -> Floats:
        """Return a value for each row from the labels of its consensus, and NaN where it has none."""
        given = [value(each) if each else nan for each in self.sorts]
        values: Floats = np.array(np.broadcast_arrays(*given), float)[self.sort_of]
        return values


def arrays_of(run: Run) -> RunArrays:
    """Read a run once, keeping only what `RunArrays` holds."""
    ids, rows, cells, sort_of = run.taxonomy.ids, [], array("d"), []
    sorts: dict[object, tuple[int, Answer | None]] = {}
    for labelled in run.rows():
        answer = labelled.answer
        sort = answer and (answer.primary, answer.labels, answer.not_assessed, answer.unsettled)
        sort_of.append(sorts.setdefault(sort, (len(sorts), answer))[0])
        rows.append(labelled.row)
        cells.extend(_likelihoods(labelled, ids))
    table = np.array(cells).reshape(len(rows), len(ids))
    return RunArrays(rows, table, [answer for _, answer in sorts.values()], np.array(sort_of, int))


def _likelihoods(labelled: LabelledRow, ids: Sequence[str]) -> list[float]:
    if not (answer := labelled.answer):
        return [nan] * len(ids)
    known = dict.fromkeys(ids, 0.0)
    for sample in labelled.answers:
        for name in sample.labels:
            known[name] += 1 / len(labelled.answers)
    known |= answer.probabilities or {}
    known |= dict.fromkeys(answer.not_assessed, nan)
    return [known[name] for name in ids]
