"""Other values that the placeholders might have, to show how much a result owes to them."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from humourkit.errors import InputError
from humourkit.measures.formula.scorers import Scorer

G_RANGES = {"imagistic": (0.5, 0.9), "logical": (1.0, 2.0)}
"""In seconds. These are attested."""
TRIED_Y = (1.0, 2.0, 4.0, 6.0)
"""No range is attested for y, so these run from no bonus at all to twice the placeholder."""
RANGES = "The ranges of G are attested. No range is attested for y."
DRAWS = 200
# Which end of its range the imagistic group takes, and which the logical.
_CORNERS = {"lowest": (0, 0), "highest": (1, 1), "closest": (1, 0), "furthest apart": (0, 1)}


@dataclass(frozen=True)
class Scenario:
    varies: str
    """`G` or `y`."""
    setting: str
    scorer: Scorer


def scenarios(scorer: Scorer) -> list[Scenario]:
    """G at each corner of the attested ranges, then y at each value tried. Attested values never move."""
    mechanisms, bonuses = _placeholders(scorer)
    found = []
    for name, ends in _CORNERS.items() if mechanisms else ():
        g = {group: G_RANGES[group][end] for group, end in zip(G_RANGES, ends, strict=True)}
        setting = f"{name}: imagistic {g['imagistic']:.1f} s, logical {g['logical']:.1f} s"
        found.append(Scenario("G", setting, _with(scorer, {m: g[group] for m, group in mechanisms.items()})))
    for y in TRIED_Y if bonuses else ():
        found.append(Scenario("y", f"placeholder at {y:g}", _with(scorer, dict.fromkeys(bonuses, y))))
    return found


def drawn_scorers(scorer: Scorer, seed: int) -> list[Scorer]:
    """Each mechanism's G drawn on its own, which unlike a corner can reorder a group's mechanisms."""
    mechanisms, _ = _placeholders(scorer)
    random = _random(seed)
    return [
        _with(scorer, {name: random.uniform(*G_RANGES[group]) for name, group in mechanisms.items()})
        for _ in range(DRAWS if mechanisms else 0)
    ]


def permuted_scorers(scorer: Scorer, seed: int) -> list[Scorer]:
    """The same values dealt out afresh: G among the mechanisms, and y among the bonuses."""
    random, taxonomy = _random(seed), scorer.taxonomy
    sides = [[category.id for category in side] for side in (taxonomy.mechanisms, taxonomy.bonuses)]

    def dealt() -> dict[str, float]:
        return {
            name: scorer.values[side[other]]
            for side in sides
            for name, other in zip(side, random.permutation(len(side)), strict=True)
        }

    return [_with(scorer, dealt()) for _ in range(DRAWS)]


def _placeholders(scorer: Scorer) -> tuple[dict[str, str], list[str]]:
    """The mechanisms whose G is a guess, each with its group, and the bonuses whose y is."""
    guessed = list(filter(scorer.is_placeholder, scorer.taxonomy.categories))
    return {c.id: c.group for c in guessed if c.group}, [c.id for c in guessed if not c.group]


def _with(scorer: Scorer, values: Mapping[str, float]) -> Scorer:
    return replace(scorer, values={**scorer.values, **values})


def _random(seed: int) -> np.random.Generator:
    if seed < 0:
        raise InputError("--seed must be at least 0.")
    return np.random.default_rng(seed)
