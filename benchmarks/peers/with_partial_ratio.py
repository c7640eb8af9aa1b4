"""A plain leak check: each row's `partial_ratio` with the prompt, in a loop or on every core.

It prints the rows that it flags, and then its time once the files are read.
"""

import sys
import time
from pathlib import Path

import pandas
from rapidfuzz import fuzz, process
from rapidfuzz.utils import default_process

prompt = default_process(Path(sys.argv[1]).read_text(encoding="utf-8"))
frame = pandas.read_csv(sys.argv[2], keep_default_na=False)
started = time.perf_counter()
texts = list(map(default_process, frame.text))
if "--loop" in sys.argv:
    scores = [fuzz.partial_ratio(text, prompt, score_cutoff=70) for text in texts]
else:
    scores = process.cdist(texts, [prompt], scorer=fuzz.partial_ratio, score_cutoff=70, workers=-1).ravel()
print(sum(map(bool, scores)), time.perf_counter() - started)
