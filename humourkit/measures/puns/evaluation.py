"""Whether the two pun measures tell puns from plain sentences, and funnier puns from duller ones."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from humourkit.arrays import Floats
from humourkit.corpora import Row
from humourkit.defaults import RESAMPLES
from humourkit.results import result
from humourkit.stats import Interval, quantile_bins
from humourkit.stats.contrasts import Welch, welch
from humourkit.stats.effects import mean_interval
from humourkit.stats.regression import Correlation, LinearFit, linear_fit, pearson

_FEWEST_FOR_QUARTILES = 8


@result
class PunScore:
    """One sentence's `Interpretation`, beside what its corpus says of it."""

    row: Row
    meanings: tuple[str, str]
    """The word as written, and the word that it sounds like."""
    ambiguity: float
    distinctiveness: float
    log_odds: float
    content_words: int
    support: tuple[tuple[str, ...], tuple[str, ...]]
    """For each meaning, the words that are more likely relevant than not, the likeliest first."""
    is_pun: bool | None
    funniness: float | None

    def record(self) -> dict[str, Any]:
        """This sentence's columns in the result's table."""
        figures = ("ambiguity", "distinctiveness", "log_odds", "content_words")
        return {
            "pun_word": self.meanings[0],
            "alternative": self.meanings[1],
            **{name: getattr(self, name) for name in figures},
            "supports_pun_word": "; ".join(self.support[0]),
            "supports_alternative": "; ".join(self.support[1]),
        }


@dataclass(frozen=True)
class Quartile:
    """A quarter of the puns by distinctiveness, with their means."""

    rows: int
    distinctiveness: float
    funniness: Interval


@result
class PunStudy:
    """Tests of the two measures. Each is None where the rows lack the labels that it needs."""

    fit: LinearFit | None
    """Funniness from ambiguity and distinctiveness. Whole homophone pairs are held out."""
    length_fit: LinearFit | None
    """From the number of content words alone, as a baseline."""
    log_odds_fit: LinearFit | None
    """With the log odds in place of their entropy, which forgets which meaning won."""
    ambiguity_t: Welch | None
    distinctiveness_t: Welch | None
    """Puns against the other sentences."""
    ambiguity_r: Correlation | None
    distinctiveness_r: Correlation | None
    """With funniness, within puns."""
    quartiles: tuple[Quartile, ...]
    top_quartile_t: Welch | None
    groups: tuple[int, ...] = field(repr=False)
    """Each sentence's homophone group, which counts once in a p value or an interval."""


def study_puns(scores: Sequence[PunScore], groups: NDArray[np.intp]) -> PunStudy:
    """Test the scores against whatever labels they carry. `groups` has each one's homophone group."""
    ambiguity, distinctiveness, log_odds, length, funniness = np.array(
        [(s.ambiguity, s.distinctiveness, s.log_odds, s.content_words, s.funniness) for s in scores], float
    ).T
    puns, plain = (np.array([score.is_pun is side for score in scores]) for side in (True, False))
    graded = ~np.isnan(funniness)
    within, typed = graded & puns, puns | plain

    def fit(*predictors: ArrayLike) -> LinearFit | None:
        return linear_fit(np.column_stack(predictors)[graded], funniness[graded], groups[graded])

    return PunStudy(
        fit(ambiguity, distinctiveness),
        fit(length),
        fit(log_odds, distinctiveness),
        welch(ambiguity[typed], puns[typed], groups[typed]),
        welch(distinctiveness[typed], puns[typed], groups[typed]),
        pearson(ambiguity[within], funniness[within], groups[within]),
        pearson(distinctiveness[within], funniness[within], groups[within]),
        *_quartiles(distinctiveness[within], funniness[within], groups[within]),
        tuple(groups.tolist()),
    )


def _quartiles(
    distinctiveness: Floats, funniness: Floats, groups: NDArray[np.intp]
) -> tuple[tuple[Quartile, ...], Welch | None]:
    if len(funniness) < _FEWEST_FOR_QUARTILES:
        return (), None
    # Counted from the top, so that a value on the upper quartile is in it, as in the paper.
    bins, edges = quantile_bins(-distinctiveness, 4)
    members = [bins == at for at in reversed(range(len(edges)))]
    quartiles = tuple(
        Quartile(
            int(held.sum()),
            float(distinctiveness[held].mean()),
            mean_interval(funniness, held, groups, RESAMPLES, 0),
        )
        for held in members
    )
    return quartiles, welch(funniness, members[-1], groups)
