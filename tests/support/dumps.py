"""Small made-up dumps."""

import json
import random
from pathlib import Path

import pyarrow
import pyarrow.parquet

WORDS = ("the", "a", "of", "harbour", "window", "quietly", "seven", "lantern", "paper", "river", "was", "and")


def prose(words, seed=0):
    return " ".join(random.Random(seed).choices(WORDS, k=words))


def lines_of(documents, **options):
    records = (each if isinstance(each, dict) else {"text": each} for each in documents)
    return "".join(json.dumps(record, **options) + "\n" for record in records).encode()


def write_shard(name, documents):
    """In the format and compression that the name says. A text file has the documents end to end."""
    path = Path(name)
    path.parent.mkdir(parents=True, exist_ok=True)
    if path.suffix == ".parquet":
        pyarrow.parquet.write_table(pyarrow.table({"text": documents}), path, row_group_size=3)
        return path
    with pyarrow.output_stream(path) as stream:
        stream.write(
            "".join(documents).encode() if ".txt" in name else lines_of(documents, ensure_ascii=False)
        )
    return path
