"""An answer to one joke, and how several answers combine and differ.

A label is yes, no or unknown. It is unknown where the labeller cannot assess it, or where votes on it tie.
"""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations
from math import fsum

from humourkit.prompts import Taxonomy
from humourkit.prompts.taxonomy import NO_MECHANISM as NO_MECHANISM

PRIMARY = "primary mechanism"
"""Stands for the choice of a primary mechanism, in a list of what is unknown."""
PUNS = ("homophone", "polysemy")
"""The categories that an answer's evidence is for."""


@dataclass(frozen=True)
class Answer:
    """The labels of one joke, as ids of the taxonomy's categories."""

    primary: str
    """A mechanism's id, or `none`. It is only a filler where `PRIMARY` is unknown."""
    further: tuple[str, ...]
    """The other mechanisms that are present."""
    bonuses: tuple[str, ...]
    primary_probabilities: Mapping[str, float] | None = None
    """For each mechanism and `none`, the probability that it is the primary one, if the labeller says."""
    probabilities: Mapping[str, float] | None = None
    """For each category, the probability that it is present, if the labeller says."""
    unsure: bool = False
    """Whether the person who gave the answer marked it as doubtful."""
    note: str = ""
    not_assessed: tuple[str, ...] = ()
    """What the labeller cannot judge in this text. It holds `PRIMARY` too if that is every mechanism."""
    unsettled: tuple[str, ...] = ()
    """What the votes behind a consensus left tied: categories, and perhaps `PRIMARY`."""
    evidence: str = ""
    """The span of the joke likeliest to carry a pun, if the labeller says. There may be no pun."""
    sounds_like: str = ""
    """What the evidence may be heard as, where the answer has a homophone."""

    @property
    def mechanisms(self) -> tuple[str, ...]:
        """The mechanisms that are present, the primary one first."""
        return self.further if self.primary == NO_MECHANISM else (self.primary, *self.further)

    @property
    def labels(self) -> tuple[str, ...]:
        """Every category that is present."""
        return self.mechanisms + self.bonuses

    @property
    def unknown(self) -> tuple[str, ...]:
        """All that is neither yes nor no, for either reason."""
        return self.not_assessed + self.unsettled

    @property
    def has_tied_label(self) -> bool:
        """Whether the votes tie on some category, and not only on which mechanism comes first."""
        return any(name != PRIMARY for name in self.unsettled)


def left_unassessed(taxonomy: Taxonomy, assessed: Collection[str]) -> tuple[str, ...]:
    """Return the `not_assessed` of an answer from a labeller that judges only the `assessed` ids."""
    primary = () if any(mechanism.id in assessed for mechanism in taxonomy.mechanisms) else (PRIMARY,)
    return (*primary, *(name for name in taxonomy.ids if name not in assessed))


def never_assessed(answers: Collection[Answer], taxonomy: Taxonomy) -> tuple[str, ...]:
    """Return the ids of the categories that none of the answers assesses. With no answers, there are none."""
    patterns = {answer.not_assessed for answer in answers}
    return tuple(name for name in taxonomy.ids if patterns and all(name in each for each in patterns))


def unassessed_by_any(answers: Sequence[Answer]) -> set[str]:
    """Return what these answers to one joke cannot be compared on, because one of them did not assess it.

    That takes in `PRIMARY` if one chose a primary mechanism that another could not have chosen.
    """
    unseen = {name for answer in answers for name in answer.not_assessed}
    return unseen | {PRIMARY} if unseen and any(answer.primary in unseen for answer in answers) else unseen


def disagreement(answers: Sequence[Answer]) -> float:
    """Return how far answers to one joke differ, from 0 to 1, as a mean over their pairs.

    Half is for the primary mechanism, and half for the share of labels that only one of the pair gives.
    """
    distances = []
    for a, b in combinations(answers, 2):
        unseen = unassessed_by_any((a, b))
        ours, theirs = set(a.labels) - unseen, set(b.labels) - unseen
        primary = a.primary != b.primary and PRIMARY not in unseen
        distances.append((primary + len(ours ^ theirs) / max(1, len(ours | theirs))) / 2)
    return fsum(distances) / len(distances) if distances else 0.0


def majority_of(answers: Sequence[Answer], taxonomy: Taxonomy, *, by_probability: bool = False) -> Answer:
    """Return the consensus: the labels that over half of the votes give, and the commonest primary mechanism.

    Their order never matters. An answer has no vote on what is unknown to it, and a tie is left unsettled.

    Args:
        answers: One or more answers to one joke.
        taxonomy: The taxonomy that they were given under.
        by_probability: Let their mean probabilities settle a tie. That suits one labeller's samples,
            which are draws from those probabilities.
    """
    if len(answers) == 1:
        return answers[0]
    likelihood = _mean([answer.primary_probabilities for answer in answers])
    probabilities = _mean([answer.probabilities for answer in answers])
    votes = Counter(name for answer in answers for name in answer.labels)
    abstaining = Counter(name for answer in answers for name in answer.unknown)
    unseen = tuple(name for name in answers[0].not_assessed if all(name in a.not_assessed for a in answers))
    breakers = (by_probability and probabilities) or {}
    leads = {
        name: 2 * votes[name] - len(answers) + abstaining[name] or breakers.get(name, 0.5) - 0.5
        for name in taxonomy.ids
        if name not in unseen
    }
    present = {name for name, lead in leads.items() if lead > 0}
    mechanisms = {mechanism.id for mechanism in taxonomy.mechanisms}
    leaders = _leaders(answers, present & mechanisms, (by_probability and likelihood) or {})
    primary = min(leaders) if len(leaders) == 1 else NO_MECHANISM
    tied = ({name for name, lead in leads.items() if not lead} | leaders) - present - {primary}
    spans = Counter((answer.evidence, answer.sounds_like) for answer in answers if answer.evidence)
    evidence, sounds_like = max(sorted(spans), key=spans.__getitem__, default=("", ""))
    tied_first = [PRIMARY] if len(leaders) != 1 and PRIMARY not in unseen else []
    return Answer(
        primary=primary,
        further=tuple(m.id for m in taxonomy.mechanisms if m.id in present - {primary}),
        bonuses=tuple(bonus.id for bonus in taxonomy.bonuses if bonus.id in present),
        primary_probabilities=likelihood,
        probabilities=probabilities,
        not_assessed=unseen,
        unsettled=(*tied_first, *(name for name in leads if name in tied)),
        evidence=evidence,
        sounds_like=sounds_like if PUNS[0] in present else "",
    )


def _leaders(answers: Sequence[Answer], present: set[str], likelihood: Mapping[str, float]) -> set[str]:
    """The primary mechanisms that tie for first. "None" stands against all the mechanisms together."""
    votes = Counter(answer.primary for answer in answers if PRIMARY not in answer.unknown)
    lead_of_none = votes.pop(NO_MECHANISM, 0) - votes.total()
    if not votes and not lead_of_none:
        return set()
    lead = lead_of_none or likelihood.get(NO_MECHANISM, 0.5) - 0.5
    if lead > 0 and not present:
        return {NO_MECHANISM}
    standing = {name: (votes[name], name in present, likelihood.get(name, 0)) for name in {*votes, *present}}
    best = {name for name, own in standing.items() if own == max(standing.values())}
    return best if lead or present else best | {NO_MECHANISM}


def _mean(tables: Sequence[Mapping[str, float] | None]) -> dict[str, float] | None:
    """None unless every answer has probabilities: a mean of some would misstate the rest."""
    given = [table for table in tables if table]
    if len(given) < len(tables):
        return None
    names = [name for name in given[0] if all(name in table for table in given)]
    return {name: fsum(table[name] for table in given) / len(given) for name in names}
