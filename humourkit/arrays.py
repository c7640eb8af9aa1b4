"""The types of array that the packages share, and helpers for arrays of texts, segments and threads."""

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from typing import Any, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

Ints = NDArray[np.integer[Any]]
Floats = NDArray[np.floating[Any]]
Mask = NDArray[np.bool_]
Texts = NDArray[np.object_]
Words = NDArray[np.uint64]
Shorts = NDArray[np.uint16]
Bytes = NDArray[np.uint8]

_Item = TypeVar("_Item")
_Result = TypeVar("_Result")


def cores() -> int:
    """Return how many cores this process may use."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def in_threads(work: Callable[[_Item], _Result], items: Iterable[_Item]) -> Iterator[_Result]:
    """Yield `work` of each item, on every core and in any order. Only a few items are drawn ahead."""
    pool = ThreadPoolExecutor(cores())
    running: set[Future[_Result]] = set()
    try:
        for item in items:
            running.add(pool.submit(work, item))
            if len(running) > 2 * cores():
                done, running = wait(running, return_when=FIRST_COMPLETED)
                yield from (future.result() for future in done)
        yield from (future.result() for future in running)
    finally:
        pool.shutdown(cancel_futures=True)


def text_array(texts: Sequence[str] | Texts) -> Texts:
    """Return texts as an array of objects, which an array of places can index."""
    array = np.empty(len(texts), dtype=object)
    array[:] = texts
    return array


def lengths_of(texts: Sequence[str] | Texts) -> Ints:
    """Return the number of characters in each text."""
    return np.fromiter(map(len, texts), np.int64, len(texts))


def code_points(text: str) -> NDArray[np.uint32]:
    """Return the number of each character of a text, lone surrogates included."""
    return np.frombuffer(text.encode("utf-32-le", "surrogatepass"), np.uint32)


def numbered(groups: ArrayLike) -> Ints:
    """Return each item's group as a number from 0, in the groups' sorted order."""
    return np.unique(np.asarray(groups), return_inverse=True)[1]


def offsets(sizes: Ints) -> Ints:
    """Return where each of a run of segments with these sizes starts, and where the last one ends."""
    return np.concatenate([[0], np.cumsum(sizes, dtype=np.int64)])


def spans(starts: Ints, sizes: Ints) -> Ints:
    """`range(start, start + size)` for each start and size, end to end."""
    bounds = offsets(sizes)
    positions: Ints = np.repeat(starts - bounds[:-1], sizes)
    positions += np.arange(bounds[-1])
    return positions


def batches(sizes: Ints, budget: int, most: int | None = None) -> Iterator[slice]:
    """Consecutive runs of at most `most` items whose sizes fit the budget, or of one item."""
    bounds, start = offsets(sizes), 0
    while start < len(sizes):
        stop = max(start + 1, int(np.searchsorted(bounds, bounds[start] + budget, "right")) - 1)
        stop = min(stop, start + most) if most else stop
        yield slice(start, stop)
        start = stop


def similar_runs(values: Floats, ratio: float, most: int | None = None) -> Iterator[slice]:
    """Consecutive runs of at most `most` rising values, each within about `ratio` of its first."""
    highest, start = np.maximum.accumulate(values), 0
    while start < len(values):
        stop = max(start + 1, int(np.searchsorted(highest, ratio * highest[start] + 2, "right")))
        stop = min(stop, start + most) if most else stop
        yield slice(start, stop)
        start = stop
