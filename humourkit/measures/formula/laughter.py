"""Theoretical laughter time, Σ y·G: the book's formula where its quality coefficient k is 1."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import astuple, dataclass, field
from math import fsum
from pathlib import Path
from typing import Any

import numpy as np

from humourkit.arrays import Floats
from humourkit.corpora.writer import check_output, write_rows
from humourkit.errors import InputError
from humourkit.labelling import Run, open_labels
from humourkit.measures.formula.gags import Gag, gags_of_run, gags_of_sheet, open_sheet
from humourkit.measures.formula.timings import MeasuredLaughter, coefficient, measured_laughter
from humourkit.measures.formula.values import (
    FormulaScorer,
    TaxonomySource,
    drawn_scorers,
    flags_of,
    permuted_scorers,
    product,
    scenarios,
    scorer_for,
)
from humourkit.prompts import TaxonomyEntry
from humourkit.results import result
from humourkit.signature import digest, sign
from humourkit.stats import spearman

# G and y are `_used`, so that reading this table as a sheet does not pass placeholders off as given.
_COLUMNS = [
    *("part", "row", "id", "text", "mechanisms", "bonuses", "g_used", "g_from", "y_used", "y_from"),
    *("seconds", "least_seconds", "most_seconds", "laughter_seconds", "k"),
]


@dataclass(frozen=True)
class GagTime:
    """One gag's seconds of laughter, with the working."""

    part: str
    row: int
    id: str
    text: str
    mechanisms: tuple[str, ...]
    bonuses: tuple[str, ...]
    g: float
    g_from: str
    """The category that gave G, and on what authority."""
    y: float
    y_from: str
    seconds: float
    least_seconds: float
    most_seconds: float
    """With each placeholder G at the bottom, and at the top, of its attested range."""
    laughter_seconds: float | None
    k: float | None
    """The measured seconds, if the sheet has them, and their ratio to `seconds`, if that is above 0."""


@dataclass(frozen=True)
class UnitTime:
    """The total of a sheet's unit or a run's part, with the same bounds as a gag's."""

    name: str
    gags: int
    seconds: float
    least_seconds: float
    most_seconds: float


@dataclass(frozen=True)
class Variation:
    """The total when the placeholders for `G` or for `y` take another setting."""

    varies: str
    setting: str
    seconds: float
    rankings: float | None
    """Spearman's rho between the gags' times under this setting and under the scorer's own."""


@result
class LaughterTime:
    """The total in seconds, each unit's and gag's share, and how far the placeholders could move it."""

    scorer: str
    assumptions: tuple[str, ...]
    labelled_by: str | None
    seconds: float
    units: tuple[UnitTime, ...]
    variations: tuple[Variation, ...]
    least_rankings: float | None
    """The lowest of a variation's `rankings`, over draws of each mechanism's G on its own."""
    without_mechanism: int
    measured: MeasuredLaughter | None
    """None unless a sheet has measured laughter."""
    gags: tuple[GagTime, ...]
    notes: tuple[str, ...]
    signature: str
    inputs: tuple[Path, ...] = field(repr=False)

    def write(self, out: Path | str, *, overwrite: bool = False) -> list[str]:
        """Write each gag's working, in the format that the name ends with. Returns notes."""
        check_output(Path(out), inputs=self.inputs, overwrite=overwrite)
        kept = slice(None if self.measured else -2)
        cells = ((*astuple(gag)[kept], self.scorer, self.signature) for gag in self.gags)
        rows = ([" ".join(cell) if isinstance(cell, tuple) else cell for cell in row] for row in cells)
        return write_rows([*_COLUMNS[kept], "scorer", "signature"], rows, Path(out))


def laughter_time(
    source: Any,
    taxonomy: TaxonomySource = None,
    *,
    book: bool = False,
    assume_largest: bool = False,
    seed: int = 0,
    encoding: str | None = None,
    sheet: str | None = None,
    laughter_column: str | None = None,
) -> LaughterTime:
    """The theoretical laughter time of some labelled gags, with each one's working.

    Args:
        source: A run or its folder, several people's runs, or a sheet of gags in a file or a DataFrame.
        taxonomy: Whose G and y to use. The default is the run's, or else the reconstruction's.
        book: Raise BookValuesError unless the values are the book's own.
        assume_largest: With the book's values, let the largest of several labels in one gag count.
        seed: Seeds the draws of the placeholders, the permutations and the intervals.
        encoding, sheet: A text file's encoding, or a workbook's sheet. Both are detected by default.
        laughter_column: A sheet's column of measured seconds, or `none`. By default it is known by its name.

    >>> import pandas
    >>> laughter_time(pandas.DataFrame({"mechanism": ["exaggeration"], "bonus": ["free_pun"]})).seconds
    2.45
    """
    if isinstance(source, list | tuple) or (isinstance(source, Path | str) and Path(source).is_dir()):
        source = open_labels(source)
    run = source if isinstance(source, Run) else None
    scorer = scorer_for(
        taxonomy, labelled_under=run.taxonomy if run else None, book=book, assume_largest=assume_largest
    )
    if run and laughter_column:
        raise InputError("--laughter-column goes with a sheet. `label export` makes one from a run.")
    if run:
        name, path, (gags, notes) = str(run.folder), None, gags_of_run(run)
    else:
        opened = open_sheet(source, encoding, sheet, laughter_column)
        name, path, (gags, notes) = (
            opened.name,
            opened.path,
            gags_of_sheet(opened, scorer.taxonomy, laughter_column),
        )
    if not gags:
        raise InputError(f"No row of {name} has been labelled yet.")
    measured = _measured(gags, scorer, seed)
    timings = digest(repr([gag.laughter for gag in gags]))[:12] if measured else None
    origin = run.signature if run else sign(sheet=digest(repr(gags))[:12], laughter=timings)
    timed = _timer(gags, scorer)
    seconds = timed(scorer)
    varied = [(scenario, timed(scenario.scorer)) for scenario in scenarios(scorer)]
    ends = [seconds, *(times for scenario, times in varied if scenario.varies == "G")]
    rows = _worked(gags, scorer, seconds, np.min(ends, axis=0), np.max(ends, axis=0))
    drawn = [spearman(seconds, timed(other)) for other in drawn_scorers(scorer, seed)]
    return LaughterTime(
        scorer=scorer.title,
        assumptions=scorer.assumptions,
        labelled_by=run.configuration.labelled_by if run else None,
        seconds=_total(seconds),
        units=_units(rows),
        variations=tuple(Variation(s.varies, s.setting, _total(t), spearman(seconds, t)) for s, t in varied),
        least_rankings=min((rho for rho in drawn if rho is not None), default=None),
        without_mechanism=sum(not gag.mechanisms and gag.g is None for gag in gags),
        measured=measured,
        gags=rows,
        notes=tuple(notes),
        signature=f"{origin}|scorer:{scorer.title}|values:{scorer.fingerprint}|draw-seed:{seed}",
        inputs=tuple(filter(None, [path, scorer.taxonomy.path, *(run.files if run else ())])),
    )


def _timer(gags: Sequence[Gag], scorer: FormulaScorer) -> Callable[..., Floats]:
    """A function that gives the gags' times under any values. Each set of labels is priced once."""
    labels = [gag.mechanisms + gag.bonuses for gag in gags]
    distinct = {held: at for at, held in enumerate(set(labels))}
    flags, places = flags_of(list(distinct), scorer.taxonomy), np.array([distinct[held] for held in labels])
    given = np.array([(gag.g, gag.y) for gag in gags], float).T

    def times(other: FormulaScorer, own: Floats = given) -> Floats:
        return product(*np.where(np.isnan(own), np.array(other.factors(flags))[:, places], own))

    return times


def _measured(gags: Sequence[Gag], scorer: FormulaScorer, seed: int) -> MeasuredLaughter | None:
    if not (gags := [gag for gag in gags if gag.laughter is not None]):
        return None
    timed, others = _timer(gags, scorer), permuted_scorers(scorer, seed)
    given, random = np.array([(gag.g, gag.y) for gag in gags], float).T, np.random.default_rng([seed, 1])

    def dealt(figures: Floats, neutral: float) -> Floats:
        """A sheet's own values are permuted too. Like the scorer's, that leaves "none" as it is."""
        moved, figures = np.isfinite(figures) & (figures != neutral), figures.copy()
        values, places = np.unique(figures[moved], return_inverse=True)
        figures[moved] = random.permutation(values)[places]
        return figures

    permuted = [timed(other, np.array([dealt(given[0], 0), dealt(given[1], 1)])) for other in others]
    units, texts, seconds = zip(*((gag.part, gag.text, gag.laughter) for gag in gags), strict=True)
    return measured_laughter(units, texts, np.array(seconds), timed(scorer), np.array(permuted), seed)


def _worked(gags: Sequence[Gag], scorer: FormulaScorer, *times: Floats) -> tuple[GagTime, ...]:
    by_id = {category.id: category for category in scorer.taxonomy.categories}

    def factor(gag: Gag, given: float | None, ids: Sequence[str]) -> tuple[float, str] | None:
        if given is not None:
            return given, "given in the sheet"
        scorer.check_combinable(ids, f"{gag.part}#{gag.id}")
        return _largest([by_id[name] for name in ids], scorer) if ids else None

    return tuple(
        GagTime(
            *(gag.part, gag.number, gag.id, gag.text, gag.mechanisms, gag.bonuses),
            *(factor(gag, gag.g, gag.mechanisms) or (0.0, "no mechanism")),
            *(factor(gag, gag.y, gag.bonuses) or (1.0, "no bonus")),
            *(float(seconds), float(least), float(most)),
            *(gag.laughter, coefficient(gag.laughter, float(seconds))),
        )
        for gag, seconds, least, most in zip(gags, *times, strict=True)
    )


def _largest(held: Sequence[TaxonomyEntry], scorer: FormulaScorer) -> tuple[float, str]:
    chosen = max(held, key=lambda category: scorer.values[category.id])
    warrant = "placeholder" if scorer.is_placeholder(chosen) else "attested"
    among = f", largest of {len(held)}" if len(held) > 1 else ""
    return scorer.values[chosen.id], f"{chosen.name}, {warrant}{among}"


def _units(rows: Sequence[GagTime]) -> tuple[UnitTime, ...]:
    times = defaultdict(list)
    for row in rows:
        times[row.part].append((row.seconds, row.least_seconds, row.most_seconds))
    return tuple(UnitTime(name, len(held), *map(_total, np.array(held).T)) for name, held in times.items())


def _total(seconds: Floats) -> float:
    return round(fsum(seconds), 9)
