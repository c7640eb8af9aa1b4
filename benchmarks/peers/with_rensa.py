"""MinHash candidates from rensa, verified by rapidfuzz. As a script, it audits a CSV file with pandas."""

import gc
import json
import operator
import re
import sys
import unicodedata
from itertools import chain

import numpy as np
from rapidfuzz import process
from rapidfuzz.distance import Indel
from rensa import RMinHash, RMinHashLSH

SCORING = {"scorer": Indel.normalized_similarity, "score_cutoff": 0.8 - 1e-6, "workers": -1}


def pairs(texts: list[str], size: int = 2, bands: int = 32, rows: int = 3) -> np.ndarray:
    gc.disable()  # The collector would only slow the making of millions of strings.
    if size == 2:
        grams = (list(map(operator.add, text, text[1:])) or [text] for text in texts)
    else:
        grams = ([text[at : at + size] for at in range(max(1, len(text) - size + 1))] for text in texts)
    hashes, index = RMinHash.from_token_sets(grams, bands * rows, 42), RMinHashLSH(0.5, bands * rows, bands)
    index.insert_many(hashes)
    near = index.query_all(hashes)
    left = np.repeat(np.arange(len(near)), list(map(len, near)))
    right, array = np.fromiter(chain.from_iterable(near), np.int64, len(left)), np.array(texts, object)
    left, right = left[left < right], right[left < right]
    return np.column_stack([left, right])[process.cpdist(array[left], array[right], **SCORING) > 0]


def audit(path: str) -> None:
    import opencc
    import pandas

    frame, simplify, marks = (
        pandas.read_csv(path, keep_default_na=False),
        opencc.OpenCC("t2s"),
        re.compile(r"[\W_]+"),
    )
    found = pairs(
        [
            simplify.convert(marks.sub("", unicodedata.normalize("NFKC", text).casefold()))
            for text in frame.text
        ]
    )
    labels = frame.label.to_numpy()[found]
    print(f"{np.mean(labels[:, 0] == labels[:, 1]):.1%} of pairs agree", file=sys.stderr)
    print(json.dumps(found.tolist()))


if __name__ == "__main__":
    audit(sys.argv[1])
