"""The benchmarks' inputs, all seeded. Run with a path, it writes the input that the path names."""

import json
import pydoc_data.topics
import random
import re
import string
import sys
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np

from benchmarks.timing import made
from humourkit.corpora import Funniness, Table, load, load_parts, write_table
from humourkit.prompts import instructions_for, load_taxonomy
from humourkit.text import normalise_all
from tests.support.simulated import random_answers, write_run

CHINESE_PARTS = ("ccl2019/task1", "ccl2019/task2/test", "chinesepun", "ccl2018")


def texts_of(*names: str) -> list[str]:
    return [text for part in load_parts(*names, whole=True).parts for text in part.texts]


def edited(text: str, share: float, letters: Sequence[str], rng: random.Random) -> str:
    """Substitute, delete or insert at that share of the characters, each in a place of its own."""
    characters = list(text)
    for place in rng.sample(range(len(text)), int(share * len(text))):
        characters[place] = rng.choice(["", rng.choice(letters), characters[place] + rng.choice(letters)])
    return "".join(characters)


def with_copies(fresh: Callable[[], str], letters: str, rows: int, rng: random.Random) -> list[str]:
    """One row in twenty is an edited copy of an earlier one."""
    texts: list[str] = []
    while len(texts) < rows:
        copy = texts and rng.random() < 0.05
        texts.append(edited(rng.choice(texts), rng.random() * 0.2, letters, rng) if copy else fresh())
    return texts


def recombined(texts: Sequence[str], rows: int, seed: int = 0, times: int = 1) -> list[str]:
    """New rows of real Chinese clauses, `times` as many to a row as real rows have."""
    rng = random.Random(seed)
    shapes = [re.findall(r"[^，。！？]+[，。！？]?", text) for text in texts]
    clauses = [clause for shape in shapes for clause in shape]

    def fresh() -> str:
        return "".join(rng.choices(clauses, k=times * max(2, len(rng.choice(shapes)))))

    return with_copies(fresh, "".join(texts[:2000]), rows, rng)


def one_liners(rows: int) -> list[str]:
    """English lines of three to five runs of four words, from real one-liners."""
    rng, lines = random.Random(0), [text.split() for text in texts_of("hahackathon", "semeval2017")]
    runs = [" ".join(words[at : at + 4]) for words in lines for at in range(len(words) - 3)]
    return with_copies(
        lambda: " ".join(rng.choices(runs, k=rng.randint(3, 5))), string.ascii_lowercase, rows, rng
    )


def mixed(rows: int) -> list[str]:
    """Chinese, English, both in one row, and English spelt in Cyrillic, Arabic and Devanagari letters."""
    chinese, english = recombined(texts_of(*CHINESE_PARTS), rows, 1), one_liners(rows)
    scripts = [{ord("a") + at: first + at for at in range(26)} for first in (0x430, 0x621, 0x915)]
    forms = (
        (zh, zh, en, f"{zh} {en} 😀", *(en.lower().translate(script) for script in scripts))
        for zh, en in zip(chinese, english, strict=True)
    )
    return [choices[row % len(choices)] for row, choices in enumerate(forms)]


def template(rows: int) -> list[str]:
    """Half of the rows, and 3,000 at most, are one joke with another ending."""
    real, rng, count = texts_of(*CHINESE_PARTS), random.Random(0), min(3000, rows // 2)
    endings = ("".join(rng.choices(real[2] + real[3], k=4)) for _ in range(count))
    return [real[1] + ending for ending in endings] + recombined(real, rows - count, 2)


SHAPES: dict[str, Callable[[int], list[str]]] = {
    "chinese": lambda _: texts_of(*CHINESE_PARTS),
    "rjokes": lambda _: texts_of("rjokes"),
    "recombined": lambda rows: recombined(texts_of(*CHINESE_PARTS), rows),
    "stories": lambda rows: recombined(texts_of(*CHINESE_PARTS), rows, 3, times=10),
    "oneliners": one_liners,
    "mixed": mixed,
    "template": template,
}


def prompt(language: str) -> str:
    if language == "english":
        return pydoc_data.topics.topics["execmodel"][:5000]
    return "\n".join([instructions_for(load_taxonomy()), *texts_of("demo")])[:5000]


def write_random_run(path: Path) -> None:
    """Random answers for the corpus of the same name: three to each row, or as a person's, one to a tenth."""
    corpus, random = load(str(made(f"{path.stem}.csv")), Funniness), np.random.default_rng(len(path.suffix))
    samples, labeller = (1, "human") if path.suffix == ".person" else (3, "model")
    answers = (random_answers(len(corpus), random) for _ in range(samples))
    rows = range(len(corpus) if samples > 1 else max(100, len(corpus) // 10))
    write_run(path, corpus, *answers, labeller=labeller, take=lambda _: rows)


def write(path: Path) -> None:
    """`english.txt` is a prompt. `mixed-100.csv` is a graded corpus, and `.json` its normalised texts."""
    shape, _, rows = path.stem.partition("-")
    if path.suffix == ".txt":
        path.write_text(prompt(shape), encoding="utf-8")
        return
    if path.suffix in (".run", ".person"):
        write_random_run(path)
        return
    texts = SHAPES[shape](int(rows or 0))
    if path.suffix == ".json":
        path.write_text(json.dumps(normalise_all(texts)), encoding="ascii")
    else:
        write_table(Table({"text": texts, "label": random.Random(0).choices([1, 3, 5], k=len(texts))}), path)


if __name__ == "__main__":
    write(Path(sys.argv[1]))
