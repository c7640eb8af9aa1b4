"""How a person's rows were drawn, as their run records it, and each row's chance of having a label.

A draw is a race. Each joke family arrives at a random `turn` between 0 and 1, and sends one of its rows. A
family of `rate` r has arrived by turn t with a chance of 1 - (1 - t)^r. A sample is the families that had
arrived when the race was stopped, so a larger sample only lets the same race run on.
"""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import msgspec
import numpy as np

from humourkit.arrays import Floats, Ints
from humourkit.labelling.runs import store
from humourkit.labelling.runs.records import Run
from humourkit.signature import digest

_KEY = "draw"


@dataclass(frozen=True)
class Ticket:
    """How one drawn text came to be in the sample."""

    turn: float
    rate: float
    share: float
    """Its chance of being the text that its family sends."""
    chance: float
    """Its chance of being in the whole sample."""


@dataclass(frozen=True)
class Draw:
    """A sample, and all that it was drawn from."""

    identity: str
    """The same for samples of one race, of which the larger holds the smaller."""
    by_uncertainty: str | None
    """Whose uncertainty set the rates. None if a family's rate is its number of rows."""
    stops: tuple[float, ...]
    """The turn at which the race was stopped, each time that the sample grew."""
    tickets: Mapping[str, Ticket]
    """By the hash of each drawn text."""
    pool: bytes
    """The first eight bytes of the hash of each text that could have been drawn, in rising order."""
    families: bytes
    """The family of each of those, as a little-endian number of four bytes."""

    @property
    def pool_size(self) -> int:
        """How many distinct texts could have been drawn."""
        return len(self.pool) // 8

    def families_of(self, hashes: Sequence[str]) -> Ints:
        """Return the family of the text with each hash, or -1 if it could not have been drawn."""
        pool, wanted = np.frombuffer(self.pool, ">u8").astype(np.uint64), _prefixes(hashes)
        places = np.searchsorted(pool, wanted).clip(max=len(pool) - 1)
        return np.where(pool[places] == wanted, np.frombuffer(self.families, "<i4")[places], -1)

    def chances(self, labelled: Collection[str]) -> dict[str, float]:
        """Return by hash the chance that each of the `labelled` texts had of being drawn and labelled.

        A plain sample is shown in the order of the race, so stopping early only stops the race sooner. Any
        other is shuffled each time that it grows, so those labelled are a random share of each stretch.
        """
        last = max((each.turn for name, each in self.tickets.items() if name in labelled), default=-1)
        reached = {
            name: each for name, each in self.tickets.items() if self.by_uncertainty or each.turn <= last
        }
        end = min([self.stops[-1], *(t.turn for name, t in self.tickets.items() if name not in reached)])
        stops = np.array([0, *(stop for stop in self.stops if stop < end), end])
        turns, rates, shares = np.reshape([(t.turn, t.rate, t.share) for t in reached.values()], (-1, 3)).T
        stretch = np.searchsorted(stops[1:-1], turns, "right")
        drawn, answered = (
            np.bincount(stretch, weights, len(stops) - 1)
            for weights in (None, [name in labelled for name in reached])
        )
        chances = shares * (np.diff(arrived(rates[:, None], stops)) @ (answered / drawn.clip(min=1)))
        return {name: p for name, p in zip(reached, chances.tolist(), strict=True) if name in labelled}

    def even_part(self) -> set[str]:
        """Return the hashes that are left once a draw by uncertainty is thinned by lot to equal chances."""
        least = arrived(np.array(min(each.rate for each in self.tickets.values())), self.stops[-1])
        return {
            name
            for name, each in self.tickets.items()
            if not self.by_uncertainty
            or lot_for(f"{self.identity} {name}") * each.chance < each.share * least
        }


def lot_for(words: str) -> float:
    """Return a number from 0 to 1 that looks random, and depends only on the words."""
    return int(digest(words)[:13], 16) / 16**13


def arrived(rates: Floats, turns: Floats | float) -> Floats:
    """Return the chance that a family of each rate has arrived by a turn."""
    return np.asarray(1 - (1 - turns) ** rates)


def pool_of(families: Mapping[str, int]) -> tuple[bytes, bytes]:
    """Return a draw's `pool` and `families`, given each text's family by its hash."""
    hashes = sorted(families)
    return _prefixes(hashes).astype(">u8").tobytes(), np.array([*map(families.get, hashes)], "<i4").tobytes()


def _prefixes(hashes: Sequence[str]) -> Ints:
    return np.frombuffer(bytes.fromhex("".join(name[:16] for name in hashes)), ">u8").astype(np.uint64)


def merged(draws: Iterable[Draw]) -> list[Draw]:
    """Return one draw for each race: its largest sample, with the stops of them all."""
    races: dict[str, Draw] = {}
    for draw in sorted(draws, key=lambda draw: (draw.identity, len(draw.tickets))):
        earlier = races.get(draw.identity, draw)
        races[draw.identity] = replace(draw, stops=tuple(sorted({*earlier.stops, *draw.stops})))
    return list(races.values())


def draws_in(folder: Path) -> list[Draw]:
    """Return the draws that the run in a folder records. Most people's runs have one, and a model's none."""
    if not store.holds_run(folder):
        return []
    with store.reading(folder) as run:
        found = run.database.execute("SELECT value FROM meta WHERE key GLOB ? ORDER BY key", [f"{_KEY} *"])
        return [msgspec.json.decode(value, type=Draw) for (value,) in found]


def draws_of(run: Run) -> list[Draw]:
    """Return the draws of a run, or of all the runs in a team."""
    return merged(draw for member in run.members for draw in draws_in(member.folder))


def favoured_by(run: Run) -> str | None:
    """Return whose uncertainty any of a run's rows were drawn by, which makes them harder than most."""
    return " and ".join(sorted({d.by_uncertainty for d in draws_of(run) if d.by_uncertainty})) or None


def record_draws(run: store.Store, draws: Iterable[Draw]) -> None:
    """Add draws to a run that is open for writing, such as those of the run that its rows came from."""
    for draw in merged([*draws_in(run.folder), *draws]):
        run.set_meta(f"{_KEY} {draw.identity}", msgspec.to_builtins(draw))
