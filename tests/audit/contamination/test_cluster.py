"""The scan on a real Ray cluster."""

import json
import os
import subprocess
import sys
import tempfile
from importlib.util import find_spec
from pathlib import Path

from tests.support import ray_cluster
from tests.support.dumps import prose, write_shard
from tests.support.made_up import unrelated, write_csv
from tests.support.needs import unavailable


def test_two_nodes_give_the_same_hits_though_a_worker_and_then_a_node_is_killed(cli):
    if not find_spec("ray"):
        unavailable("the ray extra is not installed")
    rows = unrelated(40)
    write_csv("jokes.csv", [[row] for row in rows], ["text"])
    for at in range(12):
        documents = [f"{prose(40, at)} {row[at % 3 :]} {prose(9)}" for row in rows[3 * at : 3 * at + 3]]
        write_shard(f"dump/{at}{('.jsonl', '.jsonl.zst', '.parquet', '.txt')[at % 4]}", documents)
    Path("dump/0.jsonl").write_bytes(Path("dump/0.jsonl").read_bytes() + b'{"text": "cut')
    command = ["audit", "contamination", "jokes.csv", "--in", "dump", "--json", "--hits"]
    alone = cli(*command, "alone.csv --state elsewhere")
    with tempfile.TemporaryDirectory() as short:  # A socket's path has room for 107 bytes.
        environment = os.environ | {"RAY_TMPDIR": short, "PYTHONPATH": str(Path(__file__).parents[3])}
        on_ray = [sys.executable, "-P", ray_cluster.__file__, *command, "ray.csv"]
        ran = subprocess.run(on_ray, capture_output=True, text=True, env=environment, timeout=400)
    assert ran.returncode == 1 and ran.stdout.startswith("{"), ran.stdout + ran.stderr
    assert json.loads(ran.stdout) == alone.json and (alone.json["found"], alone.json["unread_lines"]) == (
        36,
        1,
    )
    assert Path("ray.csv").read_bytes() == Path("alone.csv").read_bytes()
    assert [len(list(Path("calls").glob(f"{node}-*"))) > 3 for node in ("head", "second")] == [True, True]
