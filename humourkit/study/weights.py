"""One weight for each category, fitted to the grades in place of the formula's seconds."""

from dataclasses import dataclass

from humourkit.stats import Interval
from humourkit.stats.effects import effects
from humourkit.study.design import Design
from humourkit.study.sample import Sample
from humourkit.text.arrays import Mask


@dataclass(frozen=True)
class Weight:
    id: str
    name: str
    group: str
    """`logical`, `imagistic` or `bonus`."""
    rows: int
    weight: Interval
    """The change in grade when the category is present and the others stay. Rare ones get no interval."""


def category_weights(sample: Sample, rows: Mask, design: Design) -> tuple[Weight, ...]:
    """The least-squares weights on `rows`. A penalty would pull them, and their intervals, towards zero."""
    flags, columns = sample.flags[rows], (sample.grades[rows], sample.strata[rows], sample.families[rows])
    fitted = effects(flags, *columns, design.resamples, design.seed)
    return tuple(
        Weight(category.id, category.name, category.group or "bonus", int(held.sum()), weight)
        for category, held, weight in zip(sample.taxonomy.categories, flags.T, fitted, strict=True)
    )
