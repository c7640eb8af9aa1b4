"""The benchmarks' inputs, all seeded."""

import random
import re
from collections.abc import Sequence

from humourkit.corpora import load_parts

CHINESE_PARTS = ("ccl2019/task1", "ccl2019/task2/test", "chinesepun", "ccl2018")


def texts_of(*names: str) -> list[str]:
    return [text for part in load_parts(*names, whole=True).parts for text in part.texts]


def edited(text: str, share: float, letters: Sequence[str], rng: random.Random) -> str:
    """Substitute, delete or insert at that share of the characters, each in a place of its own."""
    characters = list(text)
    for place in rng.sample(range(len(text)), int(share * len(text))):
        characters[place] = rng.choice(["", rng.choice(letters), characters[place] + rng.choice(letters)])
    return "".join(characters)


def recombined(texts: Sequence[str], rows: int, seed: int = 0) -> list[str]:
    """New rows of real clauses, as many to a row as real rows have. One in twenty is an edited copy."""
    rng = random.Random(seed)
    shapes = [re.findall(r"[^，。！？]+[，。！？]?", text) for text in texts]
    clauses, letters = [clause for shape in shapes for clause in shape], "".join(texts[:2000])
    made: list[str] = []
    while len(made) < rows:
        if made and rng.random() < 0.05:
            made.append(edited(rng.choice(made), rng.random() * 0.2, letters, rng))
        else:
            made.append("".join(rng.choices(clauses, k=max(2, len(rng.choice(shapes))))))
    return made
