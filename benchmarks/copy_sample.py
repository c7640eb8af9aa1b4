"""Print seeded samples of the rows that `dedupe` drops, and those that it keeps for their template.

Each is to be judged by eye. The rules were tuned on the rows whose checksum is even, so those are left
out, but for `semeval2017`, which has too few.
"""

import random
import zlib
from collections.abc import Sequence
from unittest.mock import patch

import numpy as np

from benchmarks.inputs import CHINESE_PARTS
from humourkit.audit import Dropped, dedupe
from humourkit.corpora import Corpus, load_parts, pool, tasks_of

SAMPLE = 100
CORPORA = {"semeval2017": ["semeval2017"], "rjokes": ["rjokes"], "Chinese": CHINESE_PARTS}


def shown(text: str) -> str:
    text, most = " ".join(text.split()), 130 if text.isascii() else 70
    return text if len(text) <= most else f"{text[: most // 2]}…{text[-most // 2 :]}"


def dropped(tasks: Sequence[Corpus], kinds: str, fresh: bool) -> dict[tuple[str, int], Dropped]:
    entries = (entry for task in tasks for entry in dedupe(task, kinds=kinds).dropped)
    return {
        (e.row.part, e.row.number): e for e in entries if not fresh or zlib.crc32(e.row.text.encode()) % 2
    }


def show(title: str, entries: Sequence[Dropped]) -> None:
    print(f"\n{title}: {len(entries)} rows")
    for number, entry in enumerate(random.Random(0).sample(entries, min(SAMPLE, len(entries))), 1):
        texts = (
            ""
            if entry.score == 1 and not entry.kind
            else f"{shown(entry.row.text)} | {shown(entry.other.text)}"
        )
        print(number, entry.kind, texts)


def main() -> None:
    for name, names in CORPORA.items():
        tasks, fresh = list(map(pool, tasks_of(load_parts(*names).parts))), name != "semeval2017"
        gone = dropped(tasks, "near", fresh)
        show(f"{name}, dropped by default", list(gone.values()))
        show(f"{name}, dropped with --kinds all", list(dropped(tasks, "all", fresh).values()))
        with patch("humourkit.audit.copies.template_pairs", lambda _, pairs: np.zeros(len(pairs.left), bool)):
            similar = dropped(tasks, "near", fresh)
        show(f"{name}, kept only for a template", [e for row, e in similar.items() if row not in gone])


if __name__ == "__main__":
    main()
