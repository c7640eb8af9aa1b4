"""Run a command on a Ray cluster of two nodes, on loopback, while the second loses a worker and then dies.

Each node has its own raylet and object store. `calls/` gets a file for each piece that a node begins.
"""

import os
import signal
import sys
import time
from pathlib import Path

from humourkit.audit.contamination import cluster
from humourkit.cli import main

CALLS = Path("calls").absolute()


def scan_with_losses(batch, search):
    import ray

    from humourkit.audit.contamination.cluster import _scan

    node = "second" if ray.get_runtime_context().get_node_labels().get("doomed") else "head"
    turn = len(list(CALLS.glob(f"{node}-*")))
    (CALLS / f"{node}-{turn}").touch()
    if node == "second" and turn in (1, 3):
        if turn == 3:
            os.kill(int((CALLS / "raylet").read_text()), signal.SIGKILL)
        os.kill(os.getpid(), signal.SIGKILL)
    # The head leaves enough work for all that to happen.
    deadline = time.monotonic() + 120
    while node == "head" and not (CALLS / "second-3").exists() and time.monotonic() < deadline:
        time.sleep(0.1)
    return _scan(batch, search)


def start_cluster():
    # Without this file, the head asks the clouds' metadata addresses where it runs, even with reports off.
    Path("ray_bootstrap_config.yaml").write_text("{}")
    os.environ.update(cluster.QUIET, HOME=str(Path.cwd()), RAY_AUTH_TOKEN=os.urandom(32).hex())
    from ray.cluster_utils import Cluster

    node = {"node_ip_address": "127.0.0.1", "num_cpus": 1, "num_gpus": 0}
    head = {"include_dashboard": False, "no_monitor": True, "_system_config": {"health_check_period_ms": 500}}
    nodes = Cluster(enable_token_auth=True)
    nodes.add_node(**node, **head, resources={"TPU": 0})
    return nodes, nodes.add_node(**node, resources={"TPU": 0}, labels={"doomed": "yes"})


if __name__ == "__main__":
    CALLS.mkdir()
    nodes, second = start_cluster()
    try:
        (CALLS / "raylet").write_text(str(second.all_processes["raylet"][0].process.pid))
        cluster._scan = scan_with_losses
        main([*sys.argv[1:], "--ray", nodes.address])
    finally:
        nodes.shutdown()
