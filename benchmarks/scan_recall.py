"""How many of the copies that brute force finds in a dump the scan finds too. An argument sets the seed.

Brute force is rapidfuzz's `partial_ratio` at 0.8. The first table runs it on every row and every document.
The second plants rows of a benchmark of 40,000, and runs it on each document and the row that was planted.
"""

import json
import random
import sys
import tempfile
from collections import Counter
from pathlib import Path

import numpy as np
import pandas
from rapidfuzz import fuzz, process

from benchmarks.dumps import benchmark, copiers, documents, with_copy
from humourkit.audit import find_contamination
from humourkit.corpora import from_frame
from humourkit.guards.setups import long_enough
from humourkit.text import letters_of, similarity

ROWS, PLANTED, LONGEST = 600, 500, 400


def containment(row: str, document: str, **options: float) -> float:
    return (
        fuzz.partial_ratio(row, document, **options)
        if len(row) <= len(document)
        else 100 * similarity(row, document)
    )


def main(seed: int) -> None:
    for language in ("chinese", "english"):
        for size in (ROWS, 40_000):
            rng, rows, filler = (
                random.Random(seed),
                benchmark(language, size, seed),
                documents(language, seed, 12),
            )
            letters = letters_of(rows)
            # Long rows are the easiest to find, and by far the slowest for brute force.
            if size == ROWS:
                rows, letters = zip(
                    *((a, b) for a, b in zip(rows, letters, strict=True) if len(b) <= LONGEST), strict=True
                )
            judged = np.flatnonzero(long_enough(letters)).tolist()
            planted = [
                (kind, row, with_copy(next(filler), copy(rows[row]), rng))
                for kind, copy in copiers(language, rng).items()
                for row in rng.sample(judged, PLANTED)
            ]
            texts = letters_of([text for _, _, text in planted])
            truth = {
                (row, at)
                for at, (_, row, _) in enumerate(planted)
                if containment(letters[row], texts[at], score_cutoff=79.999) > 79.999
            }
            if size == ROWS:
                scores = process.cdist(
                    [letters[row] for row in judged], texts, scorer=fuzz.partial_ratio, score_cutoff=79.999
                )
                pairs = ((judged[row], at) for row, at in np.argwhere(scores).tolist())
                truth |= {(row, at) for row, at in pairs if containment(letters[row], texts[at]) > 79.999}
            with tempfile.TemporaryDirectory() as folder:
                dump = Path(folder, "dump.jsonl")
                dump.write_text("".join(json.dumps({"text": text}) + "\n" for _, _, text in planted))
                result = find_contamination(
                    from_frame(pandas.DataFrame({"text": rows})), dump, state=Path(folder)
                )
            hits = {(hit.row.number - 1, hit.document - 1) for hit in result.hits()}
            false = sum(containment(letters[row], texts[at]) < 79.999 for row, at in hits - truth)
            true, found = (
                Counter(
                    planted[at][0] if planted[at][1] == row else "not planted"
                    for row, at in sorted(pairs, key=lambda pair: pair[1])
                )
                for pairs in (truth, truth & hits)
            )
            print(f"{language}, {len(rows):,} rows: {len(hits):,} hits, of which brute force denies {false}")
            for kind, count in [*true.items(), ("all", len(truth))]:
                print(
                    f"{found.get(kind, found.total() * (kind == 'all')) / count:9.1%} of {count:5,}  {kind}",
                    flush=True,
                )


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 2027)
