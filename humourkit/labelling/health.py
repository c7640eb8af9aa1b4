"""Whether a run's labels are spread widely enough to say anything. This needs no human labels."""

from collections import Counter
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from pathlib import Path

from humourkit.labelling.answers import Answer
from humourkit.labelling.records import Run, as_run
from humourkit.prompts import Taxonomy
from humourkit.stats import exact_interval

OVERUSED_SHARE = 0.5
LEAST_ROWS_FOR_A_CLAIM = 30


@dataclass(frozen=True)
class Health:
    rows: int
    left_out: int
    """Rows that have no answer."""
    counts: Mapping[str, int]
    """For each category, the rows that have it."""
    overused: tuple[str, ...]
    """Labels on over half of the rows, beyond sampling error."""
    unused: tuple[str, ...]
    undetectable: tuple[str, ...]
    """Categories that the rules cannot find. They are not counted as unused."""
    no_mechanism: int
    mostly_no_mechanism: bool
    purely_imagistic: int
    purely_logical: int
    c1_testable: bool
    """Whether each of those two groups has enough rows to compare their funniness."""


class HealthTally:
    def __init__(self, taxonomy: Taxonomy, undetectable: Collection[str] = ()) -> None:
        self._groups = {category.id: category.group for category in taxonomy.categories}
        self._undetectable = tuple(undetectable)
        self._answers: Counter[tuple[str, ...] | None] = Counter()

    def add(self, answer: Answer | None) -> None:
        self._answers[answer.labels if answer else None] += 1

    def health(self) -> Health:
        counts, kinds = dict.fromkeys(self._groups, 0), Counter[str]()
        for labels, times in self._answers.items():
            if labels is not None:
                counts |= {name: counts[name] + times for name in labels}
                kinds["+".join(sorted({group for name in labels if (group := self._groups[name])}))] += times
        rows = kinds.total()

        def too_common(count: int) -> bool:
            return exact_interval(count, rows)[0] > OVERUSED_SHARE

        return Health(
            rows=rows,
            left_out=self._answers[None],
            counts=counts,
            overused=tuple(name for name, count in counts.items() if too_common(count)),
            unused=tuple(
                name for name, count in counts.items() if not count and name not in self._undetectable
            ),
            undetectable=self._undetectable,
            no_mechanism=kinds[""],
            mostly_no_mechanism=too_common(kinds[""]),
            purely_imagistic=kinds["imagistic"],
            purely_logical=kinds["logical"],
            c1_testable=min(kinds["imagistic"], kinds["logical"]) >= LEAST_ROWS_FOR_A_CLAIM,
        )


def label_health(run: Run | Path | str) -> Health:
    """Over every row of the run, each with its samples' consensus."""
    run = as_run(run)
    tally = HealthTally(run.taxonomy, run.configuration.undetectable)
    for row in run.rows():
        tally.add(row.answer)
    return tally.health()
