"""Answer a `Join` exactly: pass each job through the filters that are worth their cost, then verify."""

from collections.abc import Iterator
from functools import cache, partial

import numpy as np
from rapidfuzz import process
from rapidfuzz.distance import LCSseq

from humourkit.arrays import Floats, Ints, in_threads, lengths_of, offsets
from humourkit.text._search.grams import Coded, GramFilter, gram_size, meeting_rates
from humourkit.text._search.join import Candidates, Job, Join, jobs_for
from humourkit.text.pairs import Pairs

# Checking a chosen pair costs many times what checking a whole tile does for each pair.
USEFUL_SHARE = 0.15
_BLOCK_PROBES = 512
# Roughly what filtering costs one core. These decide the route, and never the result.
SECONDS_TO_START = 0.005
SECONDS_A_CHARACTER = 3e-8
_SECONDS_TO_COUNT_A_PAIR = 8e-10
# Fewer targets than this leave too many lanes idle.
FEWEST_TO_ALIGN = 3
# Work goes uncompiled until it would have paid for loading numba, so a short command never waits for that.
WARM_UP_SECONDS = 1.0
_spent = 0.0


def common_subsequences(join: Join) -> Iterator[Pairs]:
    """Yield every wanted pair of a join once, scored by the length of its longest common subsequence."""
    same, probe_lengths = join.probes is join.targets, lengths_of(join.probes)
    rows = np.flatnonzero((join.last > join.first) & (probe_lengths > 0))
    target_lengths = probe_lengths if same else lengths_of(join.targets)
    bounds = offsets(target_lengths)

    def worth_filtering(rows: Ints) -> bool:
        first, last, lengths = join.first[rows], join.last[rows], probe_lengths[rows]
        met = last - first
        direct = _seconds_to_verify(join, rows, lengths, met, met, (bounds[last] - bounds[first]) / met)
        return bool(direct > SECONDS_TO_START + SECONDS_A_CHARACTER * (bounds[-1] + lengths.sum()))

    if not worth_filtering(rows):
        yield from _unfiltered(join, rows)
        return
    # Once it has freed a block this large, glibc reuses smaller ones. Fresh pages would add half to the time.
    np.empty(30 << 20, np.uint8)
    probes = Coded(join.probes, probe_lengths)
    targets = probes if same else Coded(join.targets, target_lengths)
    # Letters need longer grams than characters do.
    scripts = probes.scripts(rows)
    for script in np.flatnonzero(np.bincount(scripts)):
        own = rows[scripts == script]
        yield from _filtered(join, probes, targets, own) if worth_filtering(own) else _unfiltered(join, own)


def _unfiltered(join: Join, rows: Ints) -> Iterator[Pairs]:
    return in_threads(lambda job: Pairs.joined(_all_pairs(join, *job)), jobs_for(join, rows))


def _filtered(join: Join, probes: Coded, targets: Coded, rows: Ints) -> Iterator[Pairs]:
    # Grams must tell the probes from targets in their own script, unless there are hardly any.
    some = np.arange(0, len(targets.lengths), 1 + len(targets.lengths) // 2000)
    alike = some[targets.scripts(some) == probes.scripts(rows[:1])]
    rivals = targets.sample(alike if 20 * len(alike) > len(some) else some)
    rates = cache(partial(meeting_rates, probes.sample(rows), rivals))
    plan = [(job, gram_size(join, job, probes, targets, rates)) for job in jobs_for(join, rows)]
    filters = {
        size: GramFilter(join, probes, targets, size, [job for job, its in plan if its == size])
        for size in {size for _, size in plan if size}
    }

    def seconds_to_align(pairs: Ints | int, rows: Ints, tile: slice) -> float:
        """What rapidfuzz would spend on some pairs, if aligning them first could save that."""
        lengths = targets.lengths[tile]
        seconds = _seconds_to_verify(join, rows, probes.lengths[rows], pairs, len(lengths), lengths.mean())
        pays = len(lengths) >= FEWEST_TO_ALIGN and seconds > SECONDS_A_CHARACTER * lengths.sum()
        return seconds if pays else 0

    def seconds_uncompiled(job: Job, size: int) -> float:
        width = int(job.tile.stop - job.tile.start)
        return _SECONDS_TO_COUNT_A_PAIR * width * len(job.probes) if size else seconds_to_align(width, *job)

    compiled = _worth_compiling(sum(seconds_uncompiled(*planned) for planned in plan))

    def search(planned: tuple[Job, int]) -> Pairs:
        (rows, tile), size = planned
        if size:
            left = filters[size].candidates(rows, tile, compiled)
        else:
            left = Candidates.everything(rows, join.first[rows], tile)
        seconds = seconds_to_align(left.counts(), left.probes, tile)
        if seconds and (compiled or (size and _worth_compiling(seconds))):
            from humourkit.text._search.kernels import thin_by_alignment

            thin_by_alignment(join, probes, targets, left)
        return Pairs.joined(_verified(join, left))

    return in_threads(search, plan)


def _worth_compiling(seconds: float) -> bool:
    """Whether to compile work that would otherwise take one core about this long."""
    global _spent
    _spent += seconds
    return _spent > WARM_UP_SECONDS


def _seconds_to_verify(
    join: Join,
    probes: Ints,
    lengths: Ints,
    pairs: Ints | int,
    among: Ints | int,
    target_lengths: Floats | float,
) -> float:
    """Roughly how long one core takes if each probe has so many `pairs`, `among` so many targets."""
    nanoseconds = 30 * np.minimum(pairs / USEFUL_SHARE, among) + pairs * lengths * target_lengths / 64
    # rapidfuzz looks up other characters in a hash table.
    slower = 1 if len(probes) and join.probes[probes[len(probes) // 2]].isascii() else 3
    return slower * float(np.sum(nanoseconds)) * 1e-9


def _verified(join: Join, candidates: Candidates) -> Iterator[Pairs]:
    """The wanted pairs among the candidates."""
    tile = candidates.tile
    crowded = candidates.counts() > USEFUL_SHARE * (tile.stop - tile.start)
    yield from _all_pairs(join, candidates.probes[crowded], tile)
    probes, targets = candidates.where(~crowded).pairs()
    in_reach = join.in_reach(probes, targets)
    probes, targets = probes[in_reach], targets[in_reach]
    if len(probes):
        needed = join.needed(probes, targets)
        shared = process.cpdist(
            join.probes[probes], join.targets[targets], scorer=LCSseq.similarity, score_cutoff=_least(needed)
        )
        yield _counted(join, Pairs(probes, targets, shared).where(shared >= needed))


def _all_pairs(join: Join, probes: Ints, tile: slice) -> Iterator[Pairs]:
    """The wanted pairs between some probes and a tile of targets."""
    for at in range(0, len(probes), _BLOCK_PROBES):
        block = probes[at : at + _BLOCK_PROBES]
        start, stop = max(tile.start, join.first[block[0]]), min(tile.stop, join.last[block[-1]])
        least = _least(join.needed(block, start + join.target_span[start:stop].argmin()))
        shared = process.cdist(
            join.probes[block], join.targets[start:stop], scorer=LCSseq.similarity, score_cutoff=least
        )
        row, column = np.divmod(np.flatnonzero(shared > 0), shared.shape[1])
        found = Pairs(block[row], start + column, shared[row, column])
        yield _counted(
            join, found.where((found.score >= join.needed(*found[:2])) & join.in_reach(*found[:2]))
        )


def _counted(join: Join, pairs: Pairs) -> Pairs:
    join.allowance.spend(join.probes, pairs.left)
    return Pairs(pairs.left.astype(np.int32), pairs.right.astype(np.int32), pairs.score.astype(float))


def _least(needed: Floats) -> int:
    return max(1, int(np.ceil(needed.min())))
