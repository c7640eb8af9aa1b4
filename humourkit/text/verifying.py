"""Measuring common subsequences with rapidfuzz, for chosen pairs or for all pairs of a tile."""

import math
from collections.abc import Iterable, Iterator, Sequence

import numpy as np
from rapidfuzz import process
from rapidfuzz.distance import LCSseq

from humourkit.text.arrays import Ints, Texts, cores, lengths_of, similar_runs
from humourkit.text.join import Join
from humourkit.text.pairs import Pairs

# rapidfuzz compares several texts of up to this length at once. Longer ones go by their openings first.
LONG_TEXT = 64
# A little more than the share of letters that unrelated English texts have in common, in order.
_UNRELATED = 0.47
_BATCH = 1 << 16


def verified(join: Join, candidates: Iterable[tuple[Ints, Ints]]) -> Iterator[Pairs]:
    """The wanted pairs among the candidates."""
    for probes, targets in _rebatched(candidates):
        in_reach = join.in_reach(probes, targets)
        probes, targets = probes[in_reach], targets[in_reach]
        if len(probes):
            needed = join.needed(probes, targets)
            shared = process.cpdist(
                join.probes[probes],
                join.targets[targets],
                scorer=LCSseq.similarity,
                score_cutoff=max(0, int(needed.min())),
                workers=_workers(float(np.sum(needed**2))),
            )
            yield Pairs(probes, targets, shared.astype(float)).where(shared >= needed)


def all_pairs(join: Join, probes: Ints, targets: Ints) -> Iterator[Pairs]:
    """The wanted pairs between some probes and some targets."""
    if len(join.probes[probes[-1]]) <= LONG_TEXT:
        yield _compared(join, probes, targets)
        return
    for rows in similar_runs(join.probe_span[probes], 1.08):
        for columns in similar_runs(np.maximum(join.target_span[targets], 0), 1.08):
            if (
                targets[columns][-1] >= join.first[probes[rows][0]]
                and targets[columns][0] < join.last[probes[rows][-1]]
            ):
                yield from _by_openings(join, probes[rows], targets[columns])


def _compared(join: Join, probes: Ints, targets: Ints) -> Pairs:
    shared = _shared(
        join.probes[probes], join.targets[targets], int(_least_needed(join, probes, targets)[0].min())
    )
    row, column = _places(shared)
    found = Pairs(probes[row], targets[column], shared[row, column].astype(float))
    return found.where((found.score >= join.needed(*found[:2])) & join.in_reach(*found[:2]))


def _least_needed(join: Join, probes: Ints, targets: Ints) -> list[Ints]:
    """The least that each probe needs with any of these targets, and each target with any probe."""
    probe, target = probes[[join.probe_span[probes].argmin()]], targets[[join.target_span[targets].argmin()]]
    return [
        np.ceil(needed).clip(1).astype(np.int64)
        for needed in (join.needed(probes, target), join.needed(probe, targets))
    ]


def _places(shared: Ints) -> tuple[Ints, Ints]:
    return np.divmod(np.flatnonzero(shared > 0), shared.shape[1])


def _by_openings(join: Join, probes: Ints, targets: Ints) -> Iterator[Pairs]:
    """If x and y may leave m and n characters unmatched, x[:m + r] and y[:n + r] share r, for any r."""
    left_needed, right_needed = _least_needed(join, probes, targets)
    left, right = join.probes[probes], join.targets[targets]
    left_spare = np.maximum(lengths_of(left) - left_needed, 0)
    right_spare = np.maximum(lengths_of(right) - right_needed, 0)
    run = _telling_run(float(left_spare.mean()), float(right_spare.mean()))
    if run > 0.75 * left_needed.min():
        yield _compared(join, probes, targets)
        return
    left_openings = [text[: spare + run] for text, spare in zip(left, left_spare.tolist(), strict=True)]
    right_openings = [text[: spare + run] for text, spare in zip(right, right_spare.tolist(), strict=True)]
    row, column = _places(_shared(left_openings, right_openings, run))
    yield from verified(join, [(probes[row], targets[column])])


def _telling_run(m: float, n: float) -> int:
    """An r that unrelated openings fall short of: the root of r = unrelated * sqrt((m + r)(n + r))."""
    g = _UNRELATED**2
    return 6 + int((g * (m + n) + math.sqrt((g * (m + n)) ** 2 + 4 * (1 - g) * g * m * n)) / (2 * (1 - g)))


def _shared(left: Sequence[str] | Texts, right: Sequence[str] | Texts, least: int) -> Ints:
    workers = _workers(len(left) * len(right) * (least + 10) ** 2)
    return process.cdist(left, right, scorer=LCSseq.similarity, score_cutoff=least, workers=workers)


def _workers(cells: float) -> int:
    return cores() if cells > 1e6 else 1


def _rebatched(candidates: Iterable[tuple[Ints, Ints]]) -> Iterator[Ints]:
    """Gather small finds and split large ones, because each call to rapidfuzz starts its own threads."""
    held, count = [], 0
    for found in candidates:
        held.append(np.stack(found))
        count += len(found[0])
        if count >= _BATCH:
            yield from np.array_split(np.hstack(held), count // _BATCH, axis=1)
            held, count = [], 0
    if count:
        yield np.hstack(held)
