"""Dealing whole joke families, or whole groups, to the sides of a split."""

import random
from collections import Counter, defaultdict
from collections.abc import Mapping
from itertools import takewhile

import numpy as np

from humourkit.arrays import Floats, Ints, Mask, numbered
from humourkit.audit.publishing.groups import Groups
from humourkit.corpora.table import counted
from humourkit.errors import InputError
from humourkit.results import result

CLOSE_ENOUGH = 0.02
CHAINED = (
    "Shared jokes chain several groups into one. With --drop-bridges, each such joke stays on one side, "
    "and its copies on the others are dropped and recorded."
)
_EVERY_ROW = -2
_MOST_TRIES = 20


@result
class Grouping:
    """How the rows fall into `groups` by some `columns`. The `ungrouped` rows have no value in any."""

    columns: tuple[str, ...]
    groups: int
    ungrouped: int
    largest: int
    """The most rows that had to stay together, in one group or in several that share jokes."""
    chained: bool
    """Whether shared jokes made that more than the largest group."""


class Deal:
    """Puts each row of the corpus `name` on a side, given its `family` and its label's stratum.

    Attributes:
        side_of: Each row's place among the `shares`, or -1 if it is dropped.
        dropped: For each row that is, the reason and the row that decided it.
    """

    def __init__(
        self,
        name: str,
        family: Ints,
        strata: Ints,
        shares: Mapping[str, float],
        seed: int,
        dropped: Mapping[int, tuple[str, int]],
    ) -> None:
        self._name, self._family, self._strata, self._seed = name, family, strata, seed
        self._sides, self._shares = list(shares), np.array(list(shares.values()))
        self.side_of, self.dropped = np.full(len(family), -1), dict(dropped)
        self._kept: Mask = ~np.isin(np.arange(len(family)), list(dropped))
        if not self._kept.any():
            raise InputError(f"{name} cannot be split: every row was dropped.")

    def by_family(self) -> None:
        """Deal whole families. Raises InputError if a side would be empty."""
        family = numbered(self._family[self._kept])
        self.side_of[self._kept] = self._dealt(family, self._seed, loosely=False)
        if not (held := self._held(self.side_of)).all():
            sizes = np.bincount(family)
            raise InputError(
                f"{self._name} cannot be split: {self._sides[held.argmin()]} would be empty. "
                f"Its {len(family):,} rows make {len(sizes):,} joke families, "
                f"and the largest has {sizes.max():,} rows."
            )

    def by_group(self, groups: Groups, drop_bridges: bool) -> Grouping:
        """Deal whole groups with their families. Raises InputError if shared jokes leave a side too small."""
        units = groups.joined(self._family, self._kept)
        alone = groups.joined(self._family, self._kept, ~groups.grouped)
        self.side_of[self._kept] = self._best_deal(units)
        chained = bool(np.bincount(units).max() > np.bincount(alone).max())
        if drop_bridges and self._miss(self.side_of) > CLOSE_ENOUGH:
            self.side_of[self._kept], units, chained = self._best_deal(alone), alone, False
            self._drop_bridges()
        held, largest = self._held(self.side_of), int(np.bincount(units).max())
        short = int((held / self._shares).argmin())
        if not held[short] or (chained and held[short] < self._shares[short] / 2):
            size = f"have only {held[short]:.1%} of the rows" if held[short] else "be empty"
            raise InputError(
                f"{self._name} cannot be split: {self._sides[short]} would {size}. It has "
                f"{counted(groups.count, 'group')}, and {largest:,} of its {len(units):,} rows must stay "
                f"together. {CHAINED if chained else ''}".strip()
            )
        ungrouped = int(np.sum(self._kept & ~groups.grouped))
        return Grouping(groups.columns, groups.count, ungrouped, largest, chained)

    def _dealt(self, units: Ints, seed: int, *, loosely: bool) -> Ints:
        strata = self._strata[self._kept].tolist()
        return _assign(units.tolist(), strata, self._shares.tolist(), seed, loosely)[units]

    def _best_deal(self, units: Ints) -> Ints:
        """A few large groups can fall badly, so this is the first deal that is close, or the closest."""
        best, sizes = None, np.bincount(units)
        hopeless = sizes.max() / len(units) > self._shares.max() + CLOSE_ENOUGH
        for attempt in range(1 if hopeless else _MOST_TRIES):
            sides = self._dealt(units, self._seed * _MOST_TRIES + attempt, loosely=True)
            # A side that is left empty takes the smallest group that another can spare.
            for empty in np.flatnonzero(self._held(sides) == 0):
                side_of_unit = sides[np.unique(units, return_index=True)[1]]
                if len(spare := np.flatnonzero(np.bincount(side_of_unit)[side_of_unit] > 1)):
                    sides[units == spare[sizes[spare].argmin()]] = empty
            best = sides if best is None else min(best, sides, key=self._miss)
            if self._miss(best) <= CLOSE_ENOUGH:
                break
        assert best is not None
        return best

    def _held(self, side_of: Ints) -> Floats:
        counts = np.bincount(side_of[side_of >= 0], minlength=len(self._sides))
        return np.asarray(counts / counts.sum())

    def _miss(self, side_of: Ints) -> float:
        held = self._held(side_of)
        return float(np.abs(held - self._shares).max()) if held.all() else 1.0

    def _drop_bridges(self) -> None:
        """A family stays on the side that has most of it, or on a tie the later, and so the smaller."""
        rows = np.flatnonzero(self._kept)
        family, sides = self._family[rows], self.side_of[rows]
        counts = np.zeros((self._family.max() + 1, len(self._sides)), int)
        np.add.at(counts, (family, sides), 1)
        stays = sides == (len(self._sides) - 1 - counts[:, ::-1].argmax(axis=1))[family]
        staying = dict(zip(family[stays].tolist(), rows[stays].tolist(), strict=True))
        self.dropped |= {row: ("bridge", staying[self._family[row]]) for row in rows[~stays].tolist()}
        self.side_of[rows[~stays]] = -1


def _assign(family_of: list[int], strata: list[int], shares: list[float], seed: int, loosely: bool) -> Ints:
    """Each side gets its share of each make-up of family, and the rest go where their labels are scarcest.

    Balancing labels alone would favour a small side with the families whose labels conflict.
    Groups differ in size, so unless they are ordered only `loosely` by it, every seed gives one split.
    """
    families: list[Counter[int]] = [Counter() for _ in range(max(family_of) + 1)]
    for family, stratum in zip(family_of, strata, strict=True):
        # Every row is in one more stratum, or each rare label would round towards the largest side.
        families[family].update([stratum, _EVERY_ROW])
    order = list(range(len(families)))
    lots = random.Random(seed)
    lots.shuffle(order)
    # Large families first, so that single rows can even out what they upset.
    order.sort(key=lambda family: -families[family].total() * (lots.uniform(1, 2) if loosely else 1))
    alike: dict[object, list[int]] = defaultdict(list)
    for family in takewhile(lambda family: families[family][_EVERY_ROW] > 1, order):
        alike[frozenset(families[family].items())].append(family)
    held: list[Counter[int]] = [Counter() for _ in shares]
    side_of = np.full(len(families), -1)
    for members in alike.values():
        dealt = [side for side, share in enumerate(shares) for _ in range(int(share * len(members) + 1e-9))]
        for family, side in zip(members, dealt, strict=False):
            side_of[family] = side
            held[side].update(families[family])
    for family in order:
        if side_of[family] < 0:
            counts, half = families[family].items(), families[family][_EVERY_ROW] / 2
            fullness = [
                sum(count * (has[stratum] + half) for stratum, count in counts) / share
                for has, share in zip(held, shares, strict=True)
            ]
            side_of[family] = side = fullness.index(min(fullness))
            held[side].update(families[family])
    return side_of
