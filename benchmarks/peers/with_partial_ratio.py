"""A leak check as people write one: each row's `partial_ratio` with the prompt, in a loop or on every core."""

import sys
from pathlib import Path

import pandas
from rapidfuzz import fuzz, process, utils

prompt, rows = (
    Path(sys.argv[1]).read_text(encoding="utf-8"),
    pandas.read_csv(sys.argv[2], keep_default_na=False),
)
if "--loop" in sys.argv:
    prompt = utils.default_process(prompt)
    scores = [fuzz.partial_ratio(utils.default_process(text), prompt, score_cutoff=70) for text in rows.text]
else:
    scores = process.cdist(
        rows.text,
        [prompt],
        scorer=fuzz.partial_ratio,
        processor=utils.default_process,
        score_cutoff=70,
        workers=-1,
    )
print(sum(bool(score) for score in scores))
