"""Near-duplicate search at 0.8, from normalised text to verified pairs, beside its peers in one run."""

import gc
import sys
import time
from collections.abc import Callable

import numpy as np
from rapidfuzz import process
from rapidfuzz.distance import Indel
from rensa import RMinHash, RMinHashLSH

from benchmarks.inputs import CHINESE_PARTS, recombined, texts_of
from humourkit.text import normalise_all, similar_pairs
from humourkit.text.arrays import text_array

THRESHOLD = 0.8
SCORING = {"scorer": Indel.normalized_similarity, "score_cutoff": THRESHOLD - 1e-6, "workers": -1}
# The pairs' two indices, as parallel arrays.
Search = Callable[[list[str]], tuple[np.ndarray, np.ndarray]]


def ours(texts: list[str]) -> tuple[np.ndarray, np.ndarray]:
    return similar_pairs(texts, THRESHOLD)[:2]


def cdist(texts: list[str]) -> tuple[np.ndarray, np.ndarray]:
    """Every pair once, in blocks so that it fits in memory."""
    found = []
    for start in range(0, len(texts), 1000):
        scores = process.cdist(texts[start : start + 1000], texts[start:], **SCORING)
        found.append(np.argwhere(np.triu(scores, 1)) + start)
    return tuple(np.concatenate(found).T)


def rensa(texts: list[str]) -> tuple[np.ndarray, np.ndarray]:
    """MinHash on bigrams in 32 bands of 3, verified by rapidfuzz."""
    grams = [[text[at : at + 2] for at in range(max(1, len(text) - 1))] for text in texts]
    hashes, index = RMinHash.from_token_sets(grams, 96, 42), RMinHashLSH(0.5, 96, 32)
    index.insert_many(hashes)
    pairs = np.array([(a, b) for a, near in enumerate(index.query_all(hashes)) for b in near if a < b])
    array = text_array(texts)
    return tuple(pairs[process.cpdist(array[pairs[:, 0]], array[pairs[:, 1]], **SCORING) > 0].T)


def timed(search: Search, texts: list[str], repeats: int) -> tuple[float, set[tuple[int, int]]]:
    seconds = []
    for _ in range(repeats):
        started = time.perf_counter()
        left, right = search(texts)
        seconds.append(time.perf_counter() - started)
    return float(np.median(seconds)), set(zip(left.tolist(), right.tolist(), strict=True))


def main(chosen: list[str]) -> None:
    gc.disable()  # Or the collector would slow the peer that builds millions of Python strings.
    jobs: dict[str, tuple[Callable[[], list[str]], list[Search]]] = {
        "chinese": (lambda: texts_of(*CHINESE_PARTS), [rensa, cdist]),
        "chinese-10x": (lambda: recombined(texts_of(*CHINESE_PARTS), 411_000), [rensa]),
        "english": (lambda: texts_of("rjokes"), [cdist]),
    }
    for name in chosen or jobs:
        texts, peers = normalise_all(jobs[name][0]()), jobs[name][1]
        repeats = 5 if name == "chinese" else 1
        seconds, pairs = timed(ours, texts, repeats)
        print(f"{name}, {len(texts):,} rows: humourkit {seconds:.2f} s, {len(pairs):,} pairs", flush=True)
        for peer in peers:
            theirs, found = timed(peer, texts, 1 if peer is cdist else repeats)
            misses = f"it misses {len(pairs - found):,}, we miss {len(found - pairs):,}"
            print(f"  {peer.__name__} {theirs:.2f} s, {theirs / seconds:.1f}x ours; {misses}", flush=True)


if __name__ == "__main__":
    main(sys.argv[1:])
