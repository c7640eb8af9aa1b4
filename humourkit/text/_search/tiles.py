"""Cutting a `Join` into jobs for the cores, and choosing the size of gram that suits each job."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from humourkit.arrays import Floats, Ints, cores, similar_runs
from humourkit.text._search.grams import Coded, by_chance
from humourkit.text._search.join import WIDEST, Join

TILE, TILE_RATIO = WIDEST, 1.15
_FEWEST_PROBES, _MOST_PROBES = 512, 1 << 16
_GRAM_SIZES = (1, 2, 3, 4)
# By what share of a text's grams a wanted pair must lead an unrelated one, and what lead is ample.
LEAST_LEAD, _AMPLE_LEAD = 0.0, 0.25


class Job(NamedTuple):
    probes: Ints
    tile: slice

    @property
    def targets(self) -> int:
        return int(self.tile.stop - self.tile.start)


def jobs_for(join: Join, probes: Ints) -> Iterator[Job]:
    """Tiles of targets with about the same span, each with the probes that meet it. The longest are first."""
    first, last = join.first[probes], join.last[probes]
    share = (last - first).sum() // (4 * cores())
    tiles = similar_runs(join.target_span, TILE_RATIO, TILE)
    for tile in reversed(list(tiles)):
        meeting = probes[np.searchsorted(last, tile.start, "right") : np.searchsorted(first, tile.stop)]
        # Ctrl-C waits for the jobs that are running, so long texts go in smaller ones.
        brief = _MOST_PROBES // (1 + int(join.target_span[tile.start]) // 100)
        most = max(_FEWEST_PROBES, min(share // (tile.stop - tile.start), brief))
        for part in np.array_split(meeting, -(len(meeting) // -most)) if len(meeting) else ():
            yield Job(part, slice(max(tile.start, join.first[part[0]]), min(tile.stop, join.last[part[-1]])))


def gram_size(join: Join, job: Job, probes: Coded, targets: Coded, rates: Callable[[int], Floats]) -> int:
    """The least size at which a wanted pair stands out from an unrelated one, or 0 if it does at none."""
    probe, target_length = job.probes[3 * len(job.probes) // 4], float(targets.lengths[job.tile].mean())
    span = join.probe_span[probe] + join.target_span[job.tile.start]
    best, best_lead = 0, LEAST_LEAD
    for size in _GRAM_SIZES:
        needed = join.grams_needed(size, span) / probes.lengths[probe]
        if needed <= max(0, best_lead) or best_lead > _AMPLE_LEAD:
            break
        if (lead := needed - by_chance(rates(size), target_length)) > best_lead:
            best, best_lead = size, lead
    return best
