"""A study as one self-contained HTML page."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from humourkit.measures.formula.values import RANGES
from humourkit.reports import study_wording
from humourkit.reports.page import plots
from humourkit.reports.page.document import render, save_page
from humourkit.stats import Interval
from humourkit.study import Study

_MOST_STEPS = 4


@dataclass(frozen=True)
class Axis:
    ticks: tuple[float, ...]

    @staticmethod
    def over(estimates: Iterable[Interval]) -> "Axis":
        """Round ticks that take in zero and every interval."""
        ends = [0.0, *(end for e in estimates for end in (e.value, e.low, e.high) if end is not None)]
        rough = (max(ends) - min(ends)) / _MOST_STEPS or 1.0
        power = 10.0 ** math.floor(math.log10(rough))
        step = next(power * factor for factor in (1, 2, 5, 10, 20) if power * factor >= rough)
        first, last = math.floor(min(ends) / step), math.ceil(max(ends) / step)
        return Axis(tuple(step * tick for tick in range(first, max(last, first + 1) + 1)))

    def share(self, value: float) -> float:
        return (value - self.ticks[0]) / (self.ticks[-1] - self.ticks[0])


def write_study_page(study: Study, out: Path | str, *, overwrite: bool = False) -> None:
    """Write a page that needs no other file, no network and no script."""
    html = render("study.html", study=study, words=study_wording, Axis=Axis, shade=plots.shade, ranges=RANGES)
    save_page(html, Path(out), study.inputs, overwrite)
