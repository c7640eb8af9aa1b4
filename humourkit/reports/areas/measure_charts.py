"""The measures' plots, as marks placed in percent. The template draws them, so they reflow on a phone."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import TypeVar

import numpy as np

from humourkit.measures import FramesResult, PunsResult
from humourkit.measures.frames.contrasts import FramedRow
from humourkit.measures.frames.design import INCONGRUOUS, LITERAL
from humourkit.reports.blocks import Blocks, Plot
from humourkit.wording import one_line

_MOST_DOTS = 400
_MOST_GROUPS = 5
Point = tuple[float, float]
Item = TypeVar("Item")


@dataclass(frozen=True)
class Axis:
    """An axis: its ends, and each tick's place and name."""

    title: str
    low: float
    high: float
    ticks: Sequence[tuple[float, str]]

    @staticmethod
    def over(title: str, values: Iterable[float]) -> "Axis":
        """Return an axis that spans `values`, with round ticks."""
        values = list(values)
        low, high = min(values), max(values)
        margin = (high - low) * 0.06 or 0.5
        low, high = low - margin, high + margin
        power = 10 ** math.floor(math.log10((high - low) / 6))
        step = next(power * size for size in (1, 2, 5, 10) if (high - low) / (power * size) <= 6)
        ticks = [step * at for at in range(math.ceil(low / step), math.floor(high / step) + 1)]
        return Axis(title, low, high, [(tick, f"{tick:zg}") for tick in ticks])

    @staticmethod
    def named(names: Sequence[str]) -> "Axis":
        """Return an axis with a place for each name, from 0."""
        return Axis("", -0.5, len(names) - 0.5, list(enumerate(names)))

    def percent(self, value: float) -> float:
        """Return how far along the axis a value lies."""
        return round(100 * (value - self.low) / (self.high - self.low), 2)


@dataclass(frozen=True)
class Chart:
    """Dots and lines on two axes, for the `chart` macro."""

    title: str
    caption: str
    x: Axis
    y: Axis
    dots: Sequence[tuple[Point, str, str]] = ()
    """Each one's place, style and tooltip."""
    lines: Sequence[tuple[Sequence[Point], str]] = ()
    legend: Sequence[tuple[str, str]] = ()


def frame_plots(result: FramesResult, frame: str) -> Blocks:
    """Yield the plots of one wording's benefit: by group, and against foils if there are any."""
    charts = _group_chart(result, frame), _slope_chart(result, frame)
    yield from (Plot("chart", [chart]) for chart in charts if chart)


def pun_plots(result: PunsResult) -> Blocks:
    """Yield the plots of ambiguity against distinctiveness, and of funniness by quartile."""
    yield from (Plot("chart", [chart]) for chart in _pun_charts(result))


def _spread(items: Sequence[Item], most: int = _MOST_DOTS) -> Sequence[Item]:
    return items[:: max(1, math.ceil(len(items) / most))]


def _group_chart(result: FramesResult, frame: str) -> Chart:
    groups: dict[str, list[FramedRow]] = {}
    few = len({text.group for text in result.texts}) <= _MOST_GROUPS
    for text in sorted(result.texts, key=lambda text: not text.is_joke):
        side = {True: "jokes", False: "controls", None: "no group"}[text.is_joke]
        groups.setdefault(text.group if few else side, []).append(text)
    dots: list[tuple[Point, str, str]] = []
    lines = []
    for at, texts in enumerate(groups.values()):
        benefits = [text.real.frames[frame].benefit for text in texts]
        for number, (text, benefit) in enumerate(_spread(list(zip(texts, benefits, strict=True)))):
            # Steps of the golden ratio scatter the dots evenly, and the same way every time.
            jitter = ((number * 0.618 + 0.5) % 1 - 0.5) * 0.45
            dots.append(((at + jitter, benefit), "one" if text.is_joke else "plain", _tip(text, benefit)))
        middle = float(np.median(benefits))
        lines.append(([(at - 0.33, middle), (at + 0.33, middle)], "median"))
    names = [f"{one_line(name, 14)}\n{len(texts):,}" for name, texts in groups.items()]
    y = Axis.over("Benefit, bits a token", [0, *(point[1] for point, *_ in dots)])
    caption = f"A dot is a text, up to {_MOST_DOTS} a group. A bar is the median of them all."
    return Chart("By group", caption, Axis.named(names), y, dots, lines)


def _slope_chart(result: FramesResult, frame: str) -> Chart | None:
    texts = [text for text in result.texts if text.foils]
    if not texts:
        return None
    # The real punchline lies between its foils, so that each slope is a comparison with it.
    kinds = [kind for kind in (INCONGRUOUS, "real", LITERAL) if kind == "real" or kind in result.foil_checks]
    paths = [
        [(at, endings[kind].frames[frame].benefit) for at, kind in enumerate(kinds) if kind in endings]
        for endings in ({"real": text.real, **text.foils} for text in texts)
    ]
    real = kinds.index("real")
    lines: list[tuple[Sequence[Point], str]] = [
        ([(real, dict(path)[real]), point], "one thin" if dict(path)[real] > point[1] else "two thin")
        for path in _spread(paths)
        for point in path
        if point[0] != real
    ]
    medians = [
        (at, float(np.median([y for path in paths for x, y in path if x == at]))) for at in range(len(kinds))
    ]
    y = Axis.over("Benefit, bits a token", [0, *(point[1] for path, _ in lines for point in path)])
    caption = f"A line joins a punchline to its foil, for up to {_MOST_DOTS} jokes. Black joins medians."
    legend = [("one", "real gains more"), ("two", "foil gains as much")]
    return Chart("Against foils", caption, Axis.named(kinds), y, (), [*lines, (medians, "median")], legend)


def _tip(text: FramedRow, benefit: float) -> str:
    return f"{benefit:+.2f}: {one_line(text.row.text, 120)}"


def _pun_charts(result: PunsResult) -> list[Chart]:
    sides = {True: ("one", "puns"), False: ("two", "other sentences"), None: ("plain", "not labelled")}
    dots: list[tuple[Point, str, str]] = []
    ellipses, centres, legend = [], [], []
    for side, (style, name) in sides.items():
        scores = [score for score in result.sentences if score.is_pun is side]
        points = [(score.ambiguity, score.distinctiveness) for score in scores]
        dots += _spread(
            [(point, style, one_line(s.row.text, 120)) for point, s in zip(points, scores, strict=True)]
        )
        legend += [(style, f"{name} ({len(scores):,})")] if scores else []
        groups = [
            g for g, score in zip(result.study.groups, result.sentences, strict=True) if score.is_pun is side
        ]
        if len(set(groups)) > 2 and side is not None:
            ellipses.append((error_ellipse(points, groups), f"{style} filled"))
            centres.append(((*np.mean(points, axis=0).tolist(),), style, f"Mean of {name}"))
    charts = []
    if len(ellipses) > 1:
        axes = _pun_axes([point for outline, _ in ellipses for point in outline])
        caption = "Each ellipse spans one standard error about its group's mean."
        charts.append(Chart("Where the means lie", caption, *axes, centres, ellipses, legend))
    if result.rows > 1:
        caption = f"A dot is a sentence, up to {_MOST_DOTS} a group."
        charts.append(
            Chart("Every sentence", caption, *_pun_axes([dot[0] for dot in dots]), dots, (), legend)
        )
    return charts + ([_quartile_chart(result)] if result.study.quartiles else [])


def _pun_axes(points: Sequence[Point]) -> tuple[Axis, Axis]:
    xs, ys = zip(*points, strict=True)
    return Axis.over("Ambiguity, nats", xs), Axis.over("Distinctiveness", ys)


def error_ellipse(points: Sequence[Point], groups: Sequence[int]) -> list[Point]:
    """Outline one standard error about the points' mean, where those of a group may move together."""
    group, offsets = np.unique(groups, return_inverse=True)[1], points - np.mean(points, axis=0)
    totals = np.array([np.bincount(group, column) for column in offsets.T])
    variances, directions = np.linalg.eigh(np.cov(totals) * totals.shape[1] / len(points) ** 2)
    angles = np.linspace(0, 2 * np.pi, 61)
    circle = np.column_stack([np.cos(angles), np.sin(angles)])
    outline = np.mean(points, axis=0) + (circle * np.sqrt(variances.clip(0))) @ directions.T
    return [(x, y) for x, y in outline.tolist()]


def _quartile_chart(result: PunsResult) -> Chart:
    quartiles = result.study.quartiles
    means = [(at, quartile.funniness.value or 0) for at, quartile in enumerate(quartiles)]
    bars = [
        ([(at, ends.low), (at, ends.high)], "one")
        for at, ends in enumerate(quartile.funniness for quartile in quartiles)
        if ends.low is not None and ends.high is not None
    ]
    names = [f"Q{at}\n{quartile.distinctiveness:.2f}" for at, quartile in enumerate(quartiles, 1)]
    return Chart(
        "Funniness of puns by distinctiveness",
        "Each quartile's mean grade with its 95% interval, above its mean distinctiveness.",
        Axis.named(names),
        Axis.over("Funniness", [y for line in (means, *(bar for bar, _ in bars)) for _, y in line]),
        [(point, "one large", f"{q.rows:,} puns") for point, q in zip(means, quartiles, strict=True)],
        [*bars, (means, "one thin")],
    )
