"""A corpus's labels as numbered classes, and its funniness grades against a score."""

from collections import Counter
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from humourkit.arrays import Floats, Ints
from humourkit.corpora import Corpus, Funniness, LabelKind, Unspecified
from humourkit.corpora.files import as_number
from humourkit.errors import InputError
from humourkit.guards import funniness_grades
from humourkit.stats import quantile_bins, spearman

_MOST_CLASSES = 12


@dataclass(frozen=True)
class Classes:
    """The distinct labels of a corpus, and which one each row has."""

    names: tuple[str, ...]
    codes: Ints
    """Each row's class, or -1 where its label is missing."""
    values: Floats | None
    """Each class's value, in rising order, if the labels are amounts."""

    @property
    def is_fine_scale(self) -> bool:
        """Whether the labels are amounts, such as mean grades, that are seldom exactly equal."""
        return self.values is not None and len(self.names) > _MOST_CLASSES

    def counts(self, rows: Ints | slice = slice(None)) -> Ints:
        """Return how many of these rows are in each class."""
        codes = self.codes[rows]
        return np.bincount(codes[codes >= 0], minlength=len(self.names))


def exact_classes(corpus: Corpus[LabelKind]) -> Classes:
    """Return a corpus's labels with one class for each distinct label."""
    numbers = {label: as_number(label) for label in set(corpus.labels) if label is not None}
    all_numbers = None not in numbers.values()
    names = sorted(numbers, key=lambda label: (numbers[label] if all_numbers else 0, label))
    code_of = {label: code for code, label in enumerate([None, *names], -1)}
    amounts = all_numbers and (corpus.kind.numeric or isinstance(corpus.kind, Unspecified))
    return Classes(
        tuple(names),
        np.fromiter(map(code_of.__getitem__, corpus.labels), np.int64, len(corpus)),
        np.array([numbers[name] for name in names], float) if amounts else None,
    )


def coarse_classes(corpus: Corpus[LabelKind]) -> Classes:
    """Few enough classes to count and to plot: many amounts become fifths, and rare names `other`."""
    exact = exact_classes(corpus)
    if len(exact.names) <= _MOST_CLASSES:
        return exact
    if exact.values is None:
        common = [
            code for code, _ in Counter(exact.codes[exact.codes >= 0].tolist()).most_common(_MOST_CLASSES - 1)
        ]
        merged = np.full(len(exact.names), len(common))
        merged[common] = np.arange(len(common))
        names = (*(exact.names[code] for code in common), "(other)")
    else:
        _, tops = quantile_bins(exact.values[exact.codes[exact.codes >= 0]], 5)
        merged = np.searchsorted(tops, exact.values)
        lows = exact.values[np.searchsorted(merged, np.arange(len(tops)))]
        names = tuple(span_name(low, top) for low, top in zip(lows, tops, strict=True))
    return Classes(names, np.where(exact.codes >= 0, merged[exact.codes], -1), None)


def span_name(low: float, high: float) -> str:
    """Return the name of a range of amounts, such as `1 to 2.5`."""
    return f"{low:.4g}" if low == high else f"{low:.4g} to {high:.4g}"


def correlate_with_funniness(corpus: Corpus[Funniness], scores: ArrayLike) -> float | None:
    """Return Spearman's rho between one score for each row and its grade, over the rows that have both.

    It is None if either never varies. A corpus whose labels are not funniness raises LabelKindError.

    >>> from humourkit.corpora import Funniness, load
    >>> demo = load("demo", Funniness)
    >>> correlate_with_funniness(demo, [float(label) for label in demo.labels]) > 0.999
    True
    """
    grades = funniness_grades(corpus)
    try:
        return spearman(scores, grades)
    except (ValueError, IndexError):
        raise InputError(f"Give one number for each of the {len(corpus):,} rows of {corpus.name}.") from None
