"""One search in a new process. It prints its pairs, then its time, which includes loading compiled code."""

import gc
import json
import sys
import time
from pathlib import Path

import numpy as np
from rapidfuzz import process

from benchmarks.peers import with_rensa
from humourkit.text import similar_pairs


def humourkit(texts: list[str]) -> np.ndarray:
    return np.column_stack(similar_pairs(texts, 0.8)[:2])


def cdist(texts: list[str]) -> np.ndarray:
    """Every pair once, in blocks so that it fits in memory."""
    blocks = (
        np.argwhere(np.triu(process.cdist(texts[at : at + 1000], texts[at:], **with_rensa.SCORING), 1)) + at
        for at in range(0, len(texts), 1000)
    )
    return np.concatenate(list(blocks))


if __name__ == "__main__":
    path, name, *settings = sys.argv[1:]
    texts, search = (
        json.loads(Path(path).read_bytes()),
        {"cdist": cdist, "rensa": with_rensa.pairs}.get(name, humourkit),
    )
    gc.disable()  # As rensa's harness does, and our commands nearly do.
    if name == "again":
        search(texts)
    started = time.perf_counter()
    pairs = search(texts, *map(int, settings))
    seconds = time.perf_counter() - started
    print(json.dumps(pairs.tolist()), seconds, sep="\n")
