"""Made-up pre-training dumps, and the benchmarks to seek in them. All is seeded.

A dump's documents are short runs of real text, in random order and mixed with words drawn by their frequency.
The runs come from other jokes than those sought, which is harder on a filter than most of the web would be.
"""

import json
import pydoc_data.topics
import random
import re
import sys
from collections.abc import Callable, Iterator
from functools import cache
from pathlib import Path

import numpy as np
import opencc
import wordfreq

from benchmarks.contamination import PLANTED
from benchmarks.inputs import CHINESE_PARTS, edited, texts_of
from humourkit.corpora import Table, write_table
from humourkit.text import simplified

SHARD_MEGABYTES = 60


@cache
def benchmark(language: str, rows: int, seed: int = 0) -> list[str]:
    """So many real rows, drawn so that a larger benchmark begins with a smaller one."""
    texts = texts_of("rjokes") if language == "english" else texts_of(*CHINESE_PARTS)
    return random.Random(seed).sample(texts, len(texts))[:rows]


@cache
def _runs(language: str) -> np.ndarray:
    """Two million pieces of text: runs of two to six words or three to nine characters, and single words."""
    rng = random.Random(0)
    if language == "english":
        prose = [*texts_of("hahackathon", "humicroedit", "semeval2017"), *pydoc_data.topics.topics.values()]
        units, gap, sizes = re.sub(r"<|/>|[-=*+|]{3,}", "", " ".join(prose)).split(), " ", (2, 6)
    else:
        units, gap, sizes = list(simplified("".join(texts_of("cmhl")))), "", (3, 9)
    starts = (rng.randrange(len(units)) for _ in range(1_200_000))
    runs = [gap.join(units[start : start + rng.randint(*sizes)]) for start in starts]
    frequencies = wordfreq.get_frequency_dict("en" if gap else "zh")
    runs += rng.choices(list(frequencies), list(frequencies.values()), k=750_000)
    runs += rng.choices(["\n", "\n\n", "“", "”", "—", "…", "2019", "é"], k=49_900) + ["😀"] * 100
    return np.array([run + gap for run in runs], object)


def documents(language: str, seed: int, mean_runs: int = 200) -> Iterator[str]:
    """Documents without end, whose lengths vary as web pages' do. They average about 3 kB."""
    rng, runs = np.random.default_rng(seed), _runs(language)
    while True:
        yield "".join(runs[rng.integers(len(runs), size=1 + int(mean_runs * rng.lognormal(-0.5, 1)))])


def copiers(language: str, rng: random.Random) -> dict[str, Callable[[str], str]]:
    """The ways in which a row is copied. Edits are substitutions, deletions and insertions, equally often."""
    letters = "".join(filter(str.isalpha, "".join(benchmark(language, 600))))
    other = str.upper if language == "english" else opencc.OpenCC("s2t").convert

    def evenly(text: str) -> str:
        first = rng.randrange(10)
        return "".join(rng.choice(letters) if at % 10 == first else each for at, each in enumerate(text))

    def in_a_block(text: str) -> str:
        size = len(text) * 3 // 20
        start = rng.randrange(len(text) - size + 1)
        return text[:start] + "".join(rng.choices(letters, k=size)) + text[start + size :]

    return {
        "verbatim": str,
        "repunctuated": lambda text: re.sub(r"\W+", lambda _: rng.choice([" ", "，", "…\n", " - "]), text),
        "other script or case": other,
        "10% edited": lambda text: edited(text, 0.1, letters, rng),
        "every tenth replaced": evenly,
        "15% replaced in a block": in_a_block,
        "20% edited": lambda text: edited(text, 0.2, letters, rng),
        "30% edited": lambda text: edited(text, 0.3, letters, rng),
    }


def with_copy(document: str, copy: str, rng: random.Random) -> str:
    at = rng.randrange(len(document) + 1)
    return f"{document[:at]}\n{copy}\n{document[at:]}"


def write_dump(folder: Path, language: str, megabytes: int) -> None:
    """The first documents hold the benchmark's first 200 rows, and its next 200 with a tenth edited."""
    rng, rows = random.Random(1), benchmark(language, 2 * PLANTED)
    copies = rows[:PLANTED] + list(map(copiers(language, rng)["10% edited"], rows[PLANTED:]))
    shards = max(1, megabytes // SHARD_MEGABYTES)
    folder.mkdir(parents=True)
    for shard in range(shards):
        with (folder / f"{shard:02}.jsonl").open("wb") as file:
            for number, text in enumerate(documents(language, shard)):
                text = with_copy(text, copies.pop(), rng) if copies else text
                record = {"id": f"{shard}-{number}", "text": text, "meta": {"score": rng.random()}}
                file.write(json.dumps(record, ensure_ascii=False).encode() + b"\n")
                if file.tell() >= megabytes * 1e6 / shards:
                    break


def write(path: Path) -> None:
    """`english-600.jsonl` is a benchmark of 600 rows, and `english-600` a dump of 600 MB."""
    language, _, size = path.stem.partition("-")
    if path.suffix:
        write_table(Table({"text": benchmark(language, int(size))}), path)
    else:
        write_dump(path, language, int(size))


if __name__ == "__main__":
    write(Path(sys.argv[1]))
