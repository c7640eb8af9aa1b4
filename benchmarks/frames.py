"""Frame scoring beside a one-text-at-a-time loop and minicons, on one model, precision and thread count.

Each goes from text to a mean for every punchline, and all must agree. Ours is the whole of
`measure_frames`, with its statistics. minicons gets its texts sorted by length, and its best batch size.
"""

import argparse
import math
import time
from collections.abc import Callable, Sequence
from functools import partial

import numpy as np
import pandas
import torch
from minicons.scorer import IncrementalLMScorer

from humourkit.measures import example_jokes, measure_frames, shipped_frames
from humourkit.models.local.scorer import LocalScorer, load_scorer

# What comes before a punchline, and the punchline.
Texts = Sequence[tuple[str, str]]
FOILS = ["foil_incongruous", "foil_literal"]


def texts_of(table: pandas.DataFrame, wordings: int) -> Texts:
    """Every text that `measure_frames` scores, in the order of `ours`."""
    prefixes = [prefix for frame in shipped_frames("en")[:wordings] for prefix in (frame.joke, frame.memo)]
    texts = []
    for row in table.to_dict("records"):
        foils = [row[name] for name in FOILS if row.get(name)]
        openings = [prefix + row["setup"] for prefix in ([*prefixes, ""] if foils else prefixes)]
        texts += [(opening, ending) for ending in (row["punchline"], *foils) for opening in openings]
    return texts


def ours(scorer: LocalScorer, table: pandas.DataFrame, wordings: int) -> list[float]:
    means = []
    for row in measure_frames(table, scorer, frames=shipped_frames("en")[:wordings]).texts:
        for ending in (row.real, *row.foils.values()):
            means += [bits for each in ending.frames.values() for bits in (each.joke_bits, each.memo_bits)]
            means += [ending.unframed_bits] if row.foils else []
    return means


@torch.inference_mode()
def loop(scorer: LocalScorer, texts: Texts) -> list[float]:
    means = []
    for opening, ending in texts:
        before, after = scorer.tokenizer([opening, " " + ending], add_special_tokens=False)["input_ids"]
        ids = torch.tensor([[scorer.tokenizer.bos_token_id, *before, *after]], device=scorer.network.device)
        logits = scorer.network(ids, use_cache=False).logits[0, len(before) : -1]
        means.append(torch.nn.functional.cross_entropy(logits, ids[0, -len(after) :]).item() / math.log(2))
    return means


def minicons(peer: IncrementalLMScorer, texts: Texts, batch: int) -> np.ndarray:
    order = np.argsort([len(opening) + len(ending) for opening, ending in texts])
    means = np.empty(len(texts))
    for start in range(0, len(texts), batch):
        openings, endings = map(list, zip(*(texts[at] for at in order[start : start + batch]), strict=True))
        means[order[start : start + batch]] = peer.conditional_score(openings, endings, bos_token=True)
    return -means / math.log(2)


def timed(call: Callable[[], Sequence[float]]) -> tuple[float, Sequence[float]]:
    started = time.perf_counter()
    means = call()
    return time.perf_counter() - started, means


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", default="distilbert/distilgpt2")
    parser.add_argument("--rows", type=int, default=24, help="How many of the 24 English examples.")
    asked = parser.parse_args()
    scorer = load_scorer(asked.model)
    peer = IncrementalLMScorer(asked.model, str(scorer.network.device), dtype=torch.float32)
    table = example_jokes("en").sample.selection.parts[0].to_pandas().head(asked.rows)
    # Each pays for its first call here, untimed.
    (
        ours(scorer, table.head(1), 1),
        loop(scorer, texts_of(table, 1)[:1]),
        minicons(peer, texts_of(table, 1)[:2], 2),
    )
    print(f"{asked.model}, float32, {scorer.network.device}, {torch.get_num_threads()} threads")
    jobs = {"With foils, one wording": (table, 1), "No foils, two wordings": (table.drop(columns=FOILS), 2)}
    for name, (rows, wordings) in jobs.items():
        texts = texts_of(rows, wordings)
        seconds, means = timed(partial(ours, scorer, rows, wordings))
        print(f"{name}: {len(texts)} texts\n  {seconds:6.2f} s  humourkit")
        peers = {
            "loop": [partial(loop, scorer, texts)],
            "minicons": [partial(minicons, peer, texts, batch) for batch in (8, 32)],
        }
        for rival, calls in peers.items():
            theirs, their_means = min(map(timed, calls), key=lambda run: run[0])
            np.testing.assert_allclose(means, their_means, atol=0.002, err_msg=rival)
            print(f"  {theirs:6.2f} s  {rival}: {theirs / seconds:.1f}x", flush=True)


if __name__ == "__main__":
    main()
