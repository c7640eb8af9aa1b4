"""One answer from several. It never depends on their order, and a tie is left unsettled."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations
from math import fsum

from humourkit.labelling.answers import NO_MECHANISM, Answer
from humourkit.prompts import Taxonomy

PRIMARY = "primary mechanism"


@dataclass(frozen=True)
class Consensus(Answer):
    unsettled: tuple[str, ...] = ()
    """The categories that are neither present nor absent. With `PRIMARY`, `primary` is only a filler."""


def unsettled(answer: Answer) -> tuple[str, ...]:
    """What the votes behind an answer left tied: `PRIMARY`, and the ids of categories."""
    return answer.unsettled if isinstance(answer, Consensus) else ()


def unsettled_labels(answer: Answer) -> tuple[str, ...]:
    """The same, less `PRIMARY`."""
    return tuple(name for name in unsettled(answer) if name != PRIMARY)


def consensus_of(answers: Sequence[Answer], taxonomy: Taxonomy) -> Answer:
    """`majority_of` one labeller's samples. Its mean probabilities, of which they are draws, settle a tie."""
    return majority_of(answers, taxonomy, by_probability=True)


def majority_of(answers: Sequence[Answer], taxonomy: Taxonomy, *, by_probability: bool = False) -> Answer:
    """The labels that more than half of the answers give, and the commonest primary mechanism.

    An answer has no vote on what it left unsettled itself.
    """
    if len(answers) == 1:
        return answers[0]
    likelihood = _mean([answer.primary_probabilities for answer in answers])
    probabilities = _mean([answer.probabilities for answer in answers])
    votes = Counter(name for answer in answers for name in answer.labels)
    abstaining = Counter(name for answer in answers for name in unsettled(answer))
    breakers = (by_probability and probabilities) or {}
    leads = {
        c.id: 2 * votes[c.id] - len(answers) + abstaining[c.id] or breakers.get(c.id, 0.5) - 0.5
        for c in taxonomy.categories
    }
    present = {name for name, lead in leads.items() if lead > 0}
    mechanisms = {mechanism.id for mechanism in taxonomy.mechanisms}
    leaders = _leaders(answers, present & mechanisms, (by_probability and likelihood) or {})
    settled = len(leaders) == 1
    primary = min(leaders) if settled else NO_MECHANISM
    tied = ({name for name, lead in leads.items() if not lead} | leaders) - present - {primary}
    return Consensus(
        primary=primary,
        further=tuple(m.id for m in taxonomy.mechanisms if m.id in present - {primary}),
        bonuses=tuple(bonus.id for bonus in taxonomy.bonuses if bonus.id in present),
        primary_probabilities=likelihood,
        probabilities=probabilities,
        unsettled=(*([] if settled else [PRIMARY]), *(name for name in leads if name in tied)),
    )


def _leaders(answers: Sequence[Answer], present: set[str], likelihood: Mapping[str, float]) -> set[str]:
    """The primary mechanisms that tie for first. "None" stands against all the mechanisms together."""
    votes = Counter(answer.primary for answer in answers if PRIMARY not in unsettled(answer))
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


def disagreement(answers: Sequence[Answer]) -> float:
    """From 0 to 1, over pairs of answers: half for the primary mechanism, half for the labels not shared."""
    distances = []
    for a, b in combinations(answers, 2):
        ours, theirs = set(a.labels), set(b.labels)
        distances.append(((a.primary != b.primary) + len(ours ^ theirs) / max(1, len(ours | theirs))) / 2)
    return fsum(distances) / len(distances) if distances else 0.0
