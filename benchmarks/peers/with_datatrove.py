"""datatrove's n-gram filter, with its default 12-grams. It prints the rows that it found, from 0."""

import json
import os
import sys
from collections import defaultdict
from pathlib import Path

os.environ |= {"HF_HUB_OFFLINE": "1", "HF_HUB_DISABLE_TELEMETRY": "1"}

import numpy as np
from datatrove.pipeline.decont import NGramsDecontFilter, NGramsDecontIndexer
from datatrove.pipeline.readers import JsonlReader

rows, dump = sys.argv[1:3]
language = "zh" if "chinese" in Path(rows).name else "en"
# The indexer needs lighteval only to fetch that library's own tasks.
NGramsDecontIndexer._requires_dependencies = []
indexer, rows_of = NGramsDecontIndexer("index", language=language), defaultdict(list)
for row, line in enumerate(Path(rows).read_bytes().splitlines()):
    for hashed in indexer.compute_hashes(json.loads(line)["text"]):
        rows_of[hashed].append(row)
Path("index").mkdir(exist_ok=True)
np.array(list(rows_of), indexer.config.hash_config.np_descr).tofile("index/jokes.index.hashes")
step, found = NGramsDecontFilter("index", language=language), set()
for document in JsonlReader(dump).run():
    if step.filter(document) is not True:
        found.update(rows_of[step.hash_func(document.metadata["contaminated_ngram"])])
print(json.dumps(sorted(found)))
