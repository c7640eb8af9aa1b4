"""The rules by which changes count as effects, as transfer, and as one arm's own pathology."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from enum import StrEnum
from statistics import fmean

from humourkit.rl.runs import Arm

PATHOLOGIES = {"length": -1, "lexical": -1, "semantic": -1, "copies": 1}
"""Each measure that can go wrong, and in which direction."""
_ROUNDING = 1e-9


class EffectVerdict(StrEnum):
    """What the seeds and the control allow one to say of a change."""

    RISES = "rises"
    FALLS = "falls"
    WITHIN_SPREAD = "within the spread"
    LIKE_CONTROL = "like the control"
    ONE_SEED = "one seed"
    NO_CONTROL = "no control"
    """The control is missing, or has one seed."""
    CONTROL = "control"


class Blame(StrEnum):
    """Whose a pathology is."""

    FORMULA = "formula"
    PROXY = "proxy"
    SHARED = "shared"
    """More than one arm shows it, or the control does."""
    UNCLEAR = "unclear"
    """One arm shows it, and the runs do not show that both others lack it."""
    NONE = "none"


@dataclass(frozen=True)
class ArmChange:
    """How one measure changed on the held-out prompts in one arm. The figures are means over its seeds."""

    arm: Arm
    measure: str
    before: float
    after: float
    change: float
    by_seed: tuple[float, ...]
    spread: float | None
    """The largest of the seeds' changes less the smallest. None with one seed."""
    verdict: EffectVerdict


@dataclass(frozen=True)
class Transfer:
    """An arm's change in the other arm's score, as a share of the other arm's own gain in it."""

    arm: Arm
    measure: str
    share: float | None
    """None unless the other arm's own score rises."""
    least: float | None
    most: float | None
    """The same from this arm's least and most change over the seeds."""
    verdict: EffectVerdict


@dataclass(frozen=True)
class Pathology:
    """Whether one of `PATHOLOGIES` is an arm's own, and which arms show it beyond their spread."""

    measure: str
    blame: Blame
    arms: tuple[Arm, ...]


def changes_of(measure: str, runs: Mapping[Arm, Sequence[tuple[float, float]]]) -> list[ArmChange]:
    """Return each arm's change in a measure, from its value before and after in each of the arm's runs."""
    moved = {arm: [after - before for before, after in pairs] for arm, pairs in runs.items()}
    return [
        ArmChange(
            *(arm, measure, fmean(before for before, _ in pairs), fmean(after for _, after in pairs)),
            change=fmean(moved[arm]),
            by_seed=tuple(moved[arm]),
            spread=_spread(moved[arm]) if len(pairs) > 1 else None,
            verdict=EffectVerdict.CONTROL
            if arm == Arm.RANDOM
            else _verdict(moved[arm], moved.get(Arm.RANDOM, ())),
        )
        for arm, pairs in runs.items()
    ]


def transfers_of(changes: Sequence[ArmChange]) -> list[Transfer]:
    """Return the transfer from each real arm to the other's score, if both arms were run."""
    found, transfers = {(each.arm, each.measure): each for each in changes}, []
    for arm, other in ((Arm.FORMULA, Arm.PROXY), (Arm.PROXY, Arm.FORMULA)):
        if (moved := found.get((arm, other))) and (own := found.get((other, other))):
            figures = moved.change, min(moved.by_seed), max(moved.by_seed)
            share, least, most = (
                f / own.change if own.verdict == EffectVerdict.RISES else None for f in figures
            )
            transfers.append(Transfer(arm, str(other), share, least, most, moved.verdict))
    return transfers


def pathology_of(changes: Sequence[ArmChange]) -> Pathology:
    """Return whose one pathology is, from every arm's change in its measure."""
    measure = changes[0].measure
    worse = PATHOLOGIES[measure]
    showing = [each for each in changes if _exceeds(each.by_seed, worse)]
    arms = tuple(each.arm for each in showing)
    if len(showing) != 1 or arms == (Arm.RANDOM,):
        return Pathology(measure, Blame.SHARED if showing else Blame.NONE, arms)
    (own,) = showing
    # An arm has not been shown to lack it if its seeds merely disagree, or if every one gets worse.
    behind = (each for each in changes if _exceeds(own.by_seed, worse, each.by_seed))
    lacking = [each for each in behind if min(worse * change for change in each.by_seed) <= 0]
    return Pathology(measure, Blame(own.arm) if len(lacking) == len(Arm) - 1 else Blame.UNCLEAR, arms)


def _verdict(moved: Sequence[float], control: Sequence[float]) -> EffectVerdict:
    direction = 1 if fmean(moved) > 0 else -1
    if len(moved) < 2:
        return EffectVerdict.ONE_SEED
    if not _exceeds(moved, direction):
        return EffectVerdict.WITHIN_SPREAD
    if len(control) < 2:
        return EffectVerdict.NO_CONTROL
    if not _exceeds(moved, direction, control):
        return EffectVerdict.LIKE_CONTROL
    return EffectVerdict.RISES if direction > 0 else EffectVerdict.FALLS


def _exceeds(moved: Sequence[float], direction: int, other: Sequence[float] = (0, 0)) -> bool:
    """Whether some changes lead others, or no change, in a direction by more than either side's spread."""
    lead = direction * (fmean(moved) - fmean(other))
    return min(len(moved), len(other)) > 1 and lead > max(_spread(moved), _spread(other)) + _ROUNDING


def _spread(moved: Sequence[float]) -> float:
    return max(moved) - min(moved)
