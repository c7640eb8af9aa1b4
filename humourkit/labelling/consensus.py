"""One answer from several."""

from collections import Counter
from collections.abc import Mapping, Sequence

from humourkit.labelling.answers import NO_MECHANISM, Answer
from humourkit.prompts import Taxonomy


def consensus_of(answers: Sequence[Answer], taxonomy: Taxonomy) -> Answer:
    """The commonest primary mechanism, and the other labels that more than half of the answers give.

    A tie goes to the higher mean probability, and then to the earlier answer.
    """
    if len(answers) == 1:
        return answers[0]
    primaries = Counter(answer.primary for answer in answers)
    likelihood = _mean([answer.primary_probabilities for answer in answers])
    primary = max(primaries, key=lambda name: (primaries[name], (likelihood or {}).get(name, 0.0)))
    votes = Counter(name for answer in answers for name in answer.labels)
    chosen = {name for name, count in votes.items() if 2 * count > len(answers)} - {primary}
    return Answer(
        primary=primary,
        further=tuple(m.id for m in taxonomy.mechanisms if m.id in chosen and primary != NO_MECHANISM),
        bonuses=tuple(bonus.id for bonus in taxonomy.bonuses if bonus.id in chosen),
        primary_probabilities=likelihood,
        probabilities=_mean([answer.probabilities for answer in answers]),
    )


def _mean(tables: Sequence[Mapping[str, float] | None]) -> dict[str, float] | None:
    """None unless every answer has probabilities: a mean of some would misstate the rest."""
    given = [table for table in tables if table]
    if len(given) < len(tables):
        return None
    names = [name for name in given[0] if all(name in table for table in given)]
    return {name: sum(table[name] for table in given) / len(given) for name in names}
