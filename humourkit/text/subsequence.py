"""Answer a `Join` exactly: pick a filter for each probe, then verify all that it lets through."""

from collections.abc import Iterator
from functools import cache, partial

import numpy as np

from humourkit.text.arrays import Ints, lengths_of, similar_runs
from humourkit.text.grams import Grams, shareable_grams
from humourkit.text.join import Join
from humourkit.text.normalising import is_cjk
from humourkit.text.pairs import Pairs
from humourkit.text.prefix_filter import prefix_candidates
from humourkit.text.sketch_filter import Sketches
from humourkit.text.verifying import all_pairs, verified

# Below this many 64-character comparison steps, filtering costs more than it saves.
DIRECT_STEPS = 4e6
TILE = 2048
FEW_PROBES = 8
# Checking chosen pairs costs many times what checking a whole tile does for each pair.
USEFUL_SHARE = 0.08
_LEAST_RATE = 0.09


def common_subsequences(join: Join) -> Iterator[Pairs]:
    """Yield every wanted pair once, scored by the length of its longest common subsequence."""
    rows = np.flatnonzero(join.last > join.first)
    if not _worth_filtering(join, rows):
        yield from _tiled(join, rows, None)
        return
    grams = cache(partial(shareable_grams, join.probes, join.targets))
    cjk = is_cjk(join.probes[rows].tolist())
    # Gram sizes to index and to sketch, best first: letters need longer grams than characters do.
    for script, indexed, sketched in ((rows[cjk], (2,), (1,)), (rows[~cjk], (6, 4, 3), (2, 1))):
        if (size := _best_size(join, indexed)) and _worth_filtering(join, script):
            declined: list[Ints] = []
            yield from verified(join, prefix_candidates(join, script, grams(size), declined))
            script = np.sort(np.concatenate(declined))
        size = _best_size(join, sketched)
        yield from _tiled(join, script, grams(size) if size and _worth_filtering(join, script) else None)


def _best_size(join: Join, sizes: tuple[int, ...]) -> int | None:
    return next((size for size in sizes if join.gram_rate(size) >= _LEAST_RATE), None)


def _worth_filtering(join: Join, rows: Ints) -> bool:
    """Making grams takes time for every target, however few the probes are."""
    lengths = lengths_of(join.probes[rows])
    steps = ((join.last[rows] - join.first[rows]) * lengths * np.ceil(lengths / 64)).sum()
    return bool(steps > DIRECT_STEPS * (1 + len(join.targets) / 1000))


def _tiled(join: Join, rows: Ints, grams: Grams | None) -> Iterator[Pairs]:
    """Compare blocks of probes with tiles of targets, through a sketch wherever that thins them."""
    for run in similar_runs(join.probe_span[rows], 1.2, TILE):
        block = rows[run]
        sketches = Sketches(join, block, grams) if grams and len(block) >= FEW_PROBES else None
        for start in range(join.first[block[0]], join.last[block[-1]], TILE):
            stop = min(start + TILE, join.last[block[-1]])
            meeting = slice(
                np.searchsorted(join.last[block], start, "right"), np.searchsorted(join.first[block], stop)
            )
            probes = block[meeting]
            if not len(probes):
                continue
            passed = sketches.candidates(meeting, slice(start, stop)) if sketches else None
            if passed is None or np.count_nonzero(passed) > USEFUL_SHARE * passed.size:
                yield from all_pairs(join, probes, np.arange(start, stop))
            else:
                row, column = np.divmod(np.flatnonzero(passed), passed.shape[1])
                yield from verified(join, [(probes[row], column + start)])
