"""A model's run beside people's labels of known draw, and each category's share as those correct it."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from math import nan

import numpy as np
from numpy.typing import ArrayLike

from humourkit.arrays import Floats, Mask
from humourkit.audit import families_of
from humourkit.corpora import Storage
from humourkit.defaults import WIDTH
from humourkit.labelling.answers import Answer
from humourkit.labelling.labellers.scope import LearntRowsUnknownError
from humourkit.labelling.runs.arrays import arrays_of
from humourkit.labelling.runs.raters import Runs, learnt_among
from humourkit.labelling.runs.records import Run
from humourkit.labelling.runs.team import Team, open_labels
from humourkit.labelling.trust.chances import CannotCorrectError, chances_of, left_unlabelled
from humourkit.results import result
from humourkit.signature import digest
from humourkit.stats import Interval, rate_interval
from humourkit.stats.corrected import Correction, Sampled, corrected_share

_NO_PEOPLE = "People's labels on a sample from `label review` would correct for it."


@result
class Basis:
    """What corrected figures rest on, and all that they leave out."""

    people: str
    rows: int
    """The run's rows that the figures are about."""
    families: int
    labels: int
    """The distinct texts among those that people labelled."""
    unlabelled: int
    """The texts that were drawn, and that nobody has labelled."""
    skipped: int
    """Those of them that an annotator passed over, and did not merely stop short of."""
    by_uncertainty: tuple[str, ...]
    """Whose uncertainty any labels were drawn by."""
    assumed_random: int
    """The labels whose draw is not recorded."""
    tied: int
    """Those on which people's votes tie for some category. Each vote then has an equal share."""
    set_aside: int
    """The rulings that do not count, because they were made in sight of this labeller's answer."""
    unanswered_rows: int
    """Those of `rows` that the run has no answer for. People's labels alone speak for them."""
    learnt_rows: int
    """Left out, because the labeller learnt from them or from another row of their family."""
    undrawable_rows: int
    """Left out, because they are not among those that people's rows were drawn from."""
    unused_labels: int
    """The texts that people labelled and that are left out, or are not in the run."""
    signature: str


@dataclass(frozen=True)
class Corrected:
    """A corrected figure with its 95% interval, beside what the run alone and people alone would say."""

    estimate: float | None
    low: float | None
    high: float | None
    why_not: str | None
    """Why there is no interval."""
    uncorrected: float | None
    """From the run's own labels on the same rows. None if it does not assess them."""
    people_only: Interval
    reliance: float | None
    """The power-tuning weight λ: 0 if the run was of no use, and about 1 if it was as good as people."""
    worth: int | None
    """How many labels, drawn with equal chances, would give people alone an interval this narrow."""
    wanted_width: float | None
    more_labels: int | None
    """About how many more would narrow it to that width. None if labelling every row would not."""

    @property
    def interval(self) -> Interval:
        """The estimate and its ends, as one value."""
        return Interval(self.estimate, self.low, self.high, self.why_not)


def figures_of(found: Correction, uncorrected: float | None, width: float | None) -> Corrected:
    """Return a correction as a result gives it, with the labels that an interval of `width` would take."""
    own, more = found.estimate, None if width is None else found.more_for(width)
    figures = uncorrected, found.people_only, found.reliance, found.worth(), width, more
    return Corrected(own.value, own.low, own.high, own.why_not, *figures)


@dataclass(frozen=True)
class Prevalence(Corrected):
    """The share of joke families that have one category."""

    label: str
    """The category's id."""
    name: str


class Corrector:
    """A run's rows, with people's labels on some and the chance that each of those had.

    `usable` marks the rows that corrected figures are about. Raises CannotCorrectError if there are none.
    """

    def __init__(self, run: Run, people: Team, assume_random: bool, storage: Storage | None) -> None:
        self.run, self.guesses, self._verdicts = run, arrays_of(run), people.verdicts
        texts = [row.text for row in self.guesses.rows]
        if not any(self.guesses.sorts):
            raise CannotCorrectError(f"{run.folder} has no answers yet.")
        if people.verdicts.keys().isdisjoint(texts):
            raise CannotCorrectError(f"{people.configuration.model} labelled no text of {run.folder}.")
        drawn = chances_of(self.guesses.rows, people, assume_random)
        self.families = families_of(texts) if drawn.families is None else drawn.families
        learnt = self._learnt(texts, storage)
        self.usable: Mask = drawn.drawable & ~learnt
        if not (kept := self.usable[drawn.labelled]).any():
            raise CannotCorrectError(
                f"{run.configuration.model} learnt from every row that these people labelled, or from its "
                "joke family, and its own training rows never correct it. Label a fresh sample."
            )
        self._labelled, self._chances = drawn.labelled[kept], drawn.chances[kept]
        used = {texts[at] for at in self._labelled.tolist()}
        arrays = self.usable, self.families, self._labelled, self._chances.round(9)
        self.basis = Basis(
            *(people.configuration.model, int(self.usable.sum()), len(np.unique(self.families[self.usable]))),
            *(len(used), *left_unlabelled(people)),
            by_uncertainty=drawn.by_uncertainty,
            assumed_random=len({texts[at] for at in drawn.labelled[kept & drawn.assumed].tolist()}),
            tied=sum(people.verdicts[text].answer.has_tied_label for text in used),
            set_aside=people.set_aside,
            unanswered_rows=int(np.isnan(self.guesses.of_each(lambda _: 0))[self.usable].sum()),
            learnt_rows=int(learnt.sum()),
            undrawable_rows=int((~drawn.drawable & ~learnt).sum()),
            unused_labels=len(people.verdicts) - len(used),
            signature=digest(repr([people.signature, *(each.tolist() for each in arrays)]))[:12],
        )

    def _learnt(self, texts: Sequence[str], storage: Storage | None) -> Mask:
        """The labeller is better on these than on the rest, so one correction cannot serve for both."""
        try:
            learnt = learnt_among(texts, self.run, storage)
        except LearntRowsUnknownError as error:
            raise CannotCorrectError(str(error)) from None
        copies = np.array([text in learnt for text in texts])
        # A draw gives no family to the rows that it could not have taken.
        kin: Mask = copies | np.isin(self.families, self.families[copies & (self.families >= 0)])
        return kin

    def sampled(self, rows: Mask) -> Sampled:
        """Return the draw as it bears on some of the `usable` rows."""
        inside = rows[self._labelled]
        return Sampled(
            self.families[rows], (np.cumsum(rows) - 1)[self._labelled[inside]], self._chances[inside]
        )

    def truth(self, rows: Mask, names: Collection[str], value: Callable[[Answer], ArrayLike]) -> Floats:
        """Return a `value` of people's answer for each of those rows that has one.

        Where their votes tie on one of `names`, it is the mean over the votes. Leaving such rows out
        would bias the figure, since they are the doubtful ones.
        """
        values = []
        for at in self._labelled[rows[self._labelled]].tolist():
            verdict = self._verdicts[self.guesses.rows[at].text]
            tied = not set(names).isdisjoint(verdict.answer.unsettled)
            votes = [each for each in map(value, verdict.votes if tied else ()) if np.isfinite(each).all()]
            values.append(np.array(votes, float).mean(axis=0) if votes else value(verdict.answer))
        return np.array(values, float)

    def prevalence(self, width: float = WIDTH) -> tuple[Prevalence, ...]:
        """Return each category's corrected share, and the labels that an interval of `width` would take."""
        rows, sampled, found = self.usable, self.sampled(self.usable), []
        for at, category in enumerate(self.run.taxonomy.categories):

            def has(answer: Answer, name: str = category.id) -> float:
                return nan if name in answer.unknown else name in answer.labels

            truth, own = self.truth(rows, [category.id], has), self.guesses.of_each(has)[rows]
            correction = corrected_share(truth, self.guesses.likelihoods[rows, at], sampled)
            uncorrected = rate_interval(own[known := np.isfinite(own)], sampled.groups[known]).value
            figures = figures_of(correction, uncorrected, width)
            found.append(Prevalence(**vars(figures), label=category.id, name=category.name))
        return tuple(found)


def corrector_for(
    run: Run, people: Runs, assume_random: bool, storage: Storage | None
) -> tuple[Corrector | None, str | None]:
    """Return a run beside people's runs or, if there are none or they cannot correct it, the reason."""
    if not people:
        return None, None if run.configuration.by_person else _NO_PEOPLE
    try:
        return Corrector(run, open_labels(people, scoring=run), assume_random, storage), None
    except CannotCorrectError as error:
        return None, str(error)
