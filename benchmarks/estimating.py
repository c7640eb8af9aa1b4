"""How long `label estimate` takes as a run grows, with synthetic probabilities and 300 synthetic labels."""

import argparse
import sys
import tempfile
from dataclasses import asdict
from pathlib import Path

from benchmarks.timing import HUMOURKIT, timed


def write_runs(folder: Path, rows: int) -> None:
    """`folder/learnt` claims the training rows of `learned-fast`, whose copies must then be sought."""
    import numpy as np

    from benchmarks.inputs import recombined, texts_of
    from humourkit.labelling import open_labeller
    from humourkit.labelling.labellers import Configuration
    from humourkit.labelling.review import prepare_review
    from humourkit.labelling.runs import store
    from tests.support.annotators import annotate
    from tests.support.runs import TAXONOMY, said
    from tests.support.simulated import graded

    random, texts = np.random.default_rng(0), recombined(texts_of("ccl2019/task2/test"), rows)
    corpus = graded(texts, random.choice([1, 3, 5], rows).tolist())
    likely = dict(zip(texts, random.random(rows).round(6).tolist(), strict=True))
    for name in ("chat", "learnt"):
        with store.writing(folder / name, Configuration(name, "", {}), TAXONOMY) as run, run.database:
            run.add_rows(corpus, range(rows), 1, [corpus.name])
            run.set_meta("learnt", asdict(open_labeller("learned-fast").learnt) if name == "learnt" else {})
            for text, p in likely.items():
                answer = said("irony" if p > 0.5 else "imitation", irony=p, imitation=1 - p)
                run.stage_answer((store.text_hash(text), 1), answer)
    review = prepare_review(corpus, "synthetic", out=folder / "people")
    annotate(review.folder, lambda text: said("irony" if random.random() < likely[text] else "imitation"))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sizes", nargs="+", type=int, default=[20_000, 200_000])
    for rows in parser.parse_args().sizes:
        with tempfile.TemporaryDirectory() as folder:
            # In a process of its own, as a child's peak memory starts from its parent's.
            writer = f"from benchmarks.estimating import *; write_runs(Path({folder!r}), {rows})"
            timed([sys.executable, "-c", writer])
            for name in ("chat", "learnt"):
                command = ["label", "estimate", f"{folder}/{name}", "--against", f"{folder}/people"]
                print(f"{rows:9,} rows, {name:6} {timed([*HUMOURKIT, *command])}", flush=True)


if __name__ == "__main__":
    main()
