"""Whether a run's labels are spread widely enough to say anything. This needs no human labels."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from humourkit.arrays import Mask
from humourkit.labelling.answers import NO_MECHANISM, Answer
from humourkit.labelling.consensus import unsettled
from humourkit.labelling.runs.raters import families_by_text
from humourkit.labelling.runs.records import Run, as_run
from humourkit.prompts import Taxonomy
from humourkit.stats import FEWEST_FAMILIES, Interval, rate_interval

OVERUSED_SHARE = 0.5


@dataclass(frozen=True)
class Health:
    rows: int
    families: int
    unsettled: int
    """Rows whose samples tie on a label. Each is left out of that label's share."""
    left_out: int
    """Rows that have no answer."""
    counts: Mapping[str, int]
    """For each category, the rows that have it."""
    shares: Mapping[str, Interval]
    """For each category and for `none`, its share with each joke family counting once."""
    overused: tuple[str, ...]
    """Labels on over half of the joke families, beyond sampling error."""
    unused: tuple[str, ...]
    undetectable: tuple[str, ...]
    """Categories that the rules cannot find. They are not counted as unused."""
    no_mechanism: int
    mostly_no_mechanism: bool
    purely_imagistic: int
    purely_logical: int
    c1_testable: bool
    """Whether each of those two groups has enough joke families to compare their funniness."""


class HealthTally:
    def __init__(self, taxonomy: Taxonomy, undetectable: Collection[str] = ()) -> None:
        self._groups = {category.id: category.group for category in taxonomy.categories}
        self._undetectable = tuple(undetectable)
        self._texts: list[str] = []
        self._patterns: dict[tuple[tuple[str, ...], tuple[str, ...]], int] = {}
        self._pattern_of: list[int] = []
        self._left_out = 0

    def add(self, answer: Answer | None, text: str) -> None:
        if answer is None:
            self._left_out += 1
            return
        self._texts.append(text)
        self._pattern_of.append(
            self._patterns.setdefault((answer.labels, unsettled(answer)), len(self._patterns))
        )

    def health(self) -> Health:
        family = families_by_text(self._texts)
        families = np.array([family[text] for text in self._texts])
        has = {name: self._rows(name in labels for labels, _ in self._patterns) for name in self._groups}
        tied = {name: self._rows(name in names for _, names in self._patterns) for name in self._groups}
        nothing = np.zeros(len(families), bool)
        logical, imagistic, undecided = (
            np.any(
                [nothing, *(rows[name] for name, group in self._groups.items() if group in wanted)], axis=0
            )
            for rows, wanted in ((has, ["logical"]), (has, ["imagistic"]), (tied, ["logical", "imagistic"]))
        )
        tied[NO_MECHANISM] = undecided & ~logical & ~imagistic
        has[NO_MECHANISM] = ~undecided & ~logical & ~imagistic
        shares = {name: rate_interval(has[name][~tied[name]], families[~tied[name]]) for name in has}
        common = [name for name, share in shares.items() if (share.low or 0) > OVERUSED_SHARE]
        pure = imagistic & ~logical & ~undecided, logical & ~imagistic & ~undecided
        return Health(
            rows=len(families),
            families=len(np.unique(families)),
            unsettled=int(np.any(list(tied.values()), axis=0).sum()),
            left_out=self._left_out,
            counts={name: int(has[name].sum()) for name in self._groups},
            shares=shares,
            overused=tuple(name for name in common if name != NO_MECHANISM),
            unused=tuple(
                name
                for name in self._groups
                if not (has[name] | tied[name]).any() and name not in self._undetectable
            ),
            undetectable=self._undetectable,
            no_mechanism=int(has[NO_MECHANISM].sum()),
            mostly_no_mechanism=NO_MECHANISM in common,
            purely_imagistic=int(pure[0].sum()),
            purely_logical=int(pure[1].sum()),
            c1_testable=min(len(np.unique(families[rows])) for rows in pure) >= FEWEST_FAMILIES,
        )

    def _rows(self, by_pattern: Iterable[bool]) -> Mask:
        return np.array(list(by_pattern), bool)[self._pattern_of]


def label_health(run: Run | Path | str) -> Health:
    """Over every row of the run, each with its samples' consensus."""
    run = as_run(run)
    tally = HealthTally(run.taxonomy, run.configuration.undetectable)
    for row in run.rows():
        tally.add(row.answer, row.row.text)
    return tally.health()
