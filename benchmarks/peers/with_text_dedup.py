"""text-dedup's MinHash on a CSV file. It splits text into words, so each character is made one."""

import csv
import json
import os
import pickle
import runpy
import sys
from collections import defaultdict
from contextlib import redirect_stdout
from pathlib import Path

with Path(sys.argv[1]).open(encoding="utf-8-sig", newline="") as file:
    lines = [json.dumps({"text": " ".join(filter(str.isalnum, row["text"]))}) for row in csv.DictReader(file)]
Path("spaced.jsonl").write_text("\n".join(lines), encoding="ascii")
os.environ["HF_HUB_OFFLINE"] = "1"
sys.argv[1:] = [
    *("--path", "json", "--data_files", "spaced.jsonl", "--split", "train", "--column", "text"),
    *("--cache_dir", "cache", "--output", "out", "--debug", "--num_proc", str(os.cpu_count())),
    *("--ngram", "2", "--min_length", "1", "--num_perm", "96", "--b", "16", "--r", "6"),
]
try:
    with redirect_stdout(sys.stderr):
        runpy.run_module("text_dedup.minhash", run_name="__main__", alter_sys=True)
except SystemExit as ended:
    if ended.code:
        raise
forest, groups = pickle.loads(Path("out/uf.pkl").read_bytes()), defaultdict(list)
for row in range(len(lines)):
    groups[forest.find(row)].append(row)
print(json.dumps(list(groups.values())))
