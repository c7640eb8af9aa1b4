"""Simulated jokes, labels and grades, for tests and benchmarks."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from humourkit.corpora import Corpus, Funniness, Table
from humourkit.labelling import NO_MECHANISM, Answer
from humourkit.labelling.runs.records import RunPart
from humourkit.study.sample import Sample
from tests.support.runs import TAXONOMY, synthetic_run

_LETTERS = np.array([chr(0x4E00 + code) for code in range(400)])


def random_texts(count: int, random: np.random.Generator) -> list[str]:
    return ["".join(random.choice(_LETTERS, random.integers(15, 35))) for _ in range(count)]


def random_answers(count: int, random: np.random.Generator) -> list[Answer]:
    mechanisms, bonuses = ([c.id for c in side] for side in (TAXONOMY.mechanisms, TAXONOMY.bonuses))
    answers = []
    for drawn, has in zip(random.integers(11, size=count), random.random((count, 16)) < 0.06, strict=True):
        primary = [*mechanisms, NO_MECHANISM][drawn]
        held = [name for name, flag in zip(mechanisms + bonuses, has, strict=True) if flag]
        further = tuple(name for name in held if name in mechanisms and primary not in (name, NO_MECHANISM))
        answers.append(Answer(primary, further, tuple(name for name in held if name in bonuses), None, None))
    return answers


def graded(texts: Sequence[str], grades: Sequence[object], name: str = "simulated") -> Corpus[Funniness]:
    labels = tuple(None if grade is None else str(grade) for grade in grades)
    ids = tuple(map(str, range(1, len(texts) + 1)))
    return Corpus(name, Funniness(), tuple(texts), labels, ids, Table({}), name)


def null_sample(families: int, seed: int, *, duplicated: bool) -> Sample:
    """Grades that owe nothing to text or labels. If `duplicated`, a joke has 1 to 5 rows of one grade."""
    random = np.random.default_rng(seed)
    texts, answers = random_texts(families, random), random_answers(families, random)
    grades = random.choice([1, 3, 5], families, p=[0.25, 0.5, 0.25])
    rows = np.repeat(np.arange(families), random.integers(1, 6, families) if duplicated else 1)
    return Sample(
        graded([texts[at] for at in rows], grades[rows].tolist()), [answers[at] for at in rows], TAXONOMY
    )


def in_splits(sample: Sample, test: np.ndarray) -> Sample:
    """The sample as a published train split, and a test split of the rows where `test` holds."""
    parts = [
        RunPart(f"simulated/{split}", "simulated", split, "", 0, "funniness", 1)
        for split in ("train", "test")
    ]
    return replace(sample, parts=[parts[held] for held in test.tolist()])


def write_run(folder, part, *samples, model="simulated", **options):
    """Add a part to a run, with each sample's answers. A text keeps the first that it is given."""

    def answer(row, sample):
        return samples[sample - 1][row.number - 1]

    return Path(synthetic_run(folder, part, answer, samples=len(samples), model=model, **options))
