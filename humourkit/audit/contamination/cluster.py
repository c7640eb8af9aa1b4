"""Scanning the pieces of a dump on a Ray cluster, with Ray Data."""

import json
import logging
import os
import re
import socket
import sys
from collections.abc import Generator, Iterator, Sequence
from contextlib import contextmanager, redirect_stdout
from functools import lru_cache
from typing import Any
from unittest.mock import patch

import msgspec

from humourkit import __version__
from humourkit.audit.contamination.scanner import Scanned, Scanner, Search
from humourkit.audit.contamination.workers import Advance
from humourkit.corpora.streaming import Piece
from humourkit.errors import HumourkitError, InputError
from humourkit.text import normaliser_name

QUIET = {
    "RAY_USAGE_STATS_ENABLED": "0",
    "RAY_DATA_USAGE_DISABLED": "1",
    "RAY_DATA_USAGE_CLUSTER_METRICS_DISABLED": "1",
    # With reports off, Ray still posts one to say so. This is no address, so nothing is sent.
    "RAY_USAGE_STATS_REPORT_URL": "off",
    # Otherwise Ray asks for the route to a public DNS server. A scan takes its address from its node.
    "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",
    "RAY_DATA_LOG_LEVEL": "CRITICAL",
}
"""The environment under which Ray contacts nothing but the cluster."""
_ADDRESS = re.compile(r"\[?([\w.:-]+?)\]?:(\d{1,5})")
_RETRIES = 5


@lru_cache(maxsize=1)
def _scanner(search: Any) -> Scanner:
    """Kept between tasks. An actor would do that too, but once lost it would wait for a CPU of its own."""
    import ray

    return Scanner(ray.get(search))


def _scan(batch: dict[str, Any], search: Sequence[Any]) -> dict[str, Any]:
    pieces = (Piece(**json.loads(piece)) for piece in batch["piece"])
    # In hexadecimal, because numpy would drop the zeros that some bytes end with.
    outcomes = [msgspec.msgpack.encode(_scanner(*search).scan(piece)).hex() for piece in pieces]
    return {"at": batch["at"], "outcome": outcomes, "method": [_method()] * len(outcomes)}


def _method() -> str:
    return f"humourkit {__version__} with {normaliser_name()}"


def on_ray(
    search: Search, pieces: Sequence[Piece], address: str, workers: int | None, advance: Advance
) -> Generator[tuple[int, Scanned], None, None]:
    """Yield each piece's index and outcome, in any order. Ray scans a piece again if its worker is lost."""
    # Ray prints news of a lost node, which would spoil the JSON.
    with redirect_stdout(sys.stderr), patch.dict(os.environ, QUIET), _connected(address) as ray:
        if not ray.cluster_resources().get("CPU"):
            raise InputError(f"The Ray cluster at {address} has no CPUs.")
        items = [{"at": at, "piece": json.dumps(vars(piece))} for at, piece in enumerate(pieces)]
        dataset = ray.data.from_items(items, override_num_blocks=len(items))
        dataset.context.enable_progress_bars = dataset.context.print_on_execution_start = False
        scanned = dataset.map_batches(
            _scan,
            fn_args=([ray.put(search)],),
            batch_size=None,
            compute=ray.data.TaskPoolStrategy(size=workers),
            num_cpus=1,
            max_retries=_RETRIES,
        )
        try:
            for row in scanned.iter_rows():
                if row["method"] != _method():
                    raise InputError(f"A node has {row['method']}, and this machine has {_method()}.")
                piece = pieces[row["at"]]
                advance(piece.stop - piece.start)
                yield int(row["at"]), msgspec.msgpack.decode(bytes.fromhex(row["outcome"]), type=Scanned)
        except ray.exceptions.RayError as error:
            raise HumourkitError(
                f"The scan failed on the cluster: {_last_line(error)} Every node needs humourkit, and the "
                "dump at the same path. Run the scan again to resume it."
            ) from None


@contextmanager
def _connected(address: str) -> Iterator[Any]:
    """Join a cluster that is running. Starting one here would start Ray's cloud probes too."""
    place = _ADDRESS.fullmatch(address)
    if address != "auto" and not (place and int(place[2]) < 1 << 16):
        raise InputError(f"--ray takes the HOST:PORT of a running cluster, or auto, and not {address!r}.")
    try:
        import ray.data
    except ImportError:
        raise InputError("--ray needs the ray extra. In a clone, run: pip install '.[ray]'") from None
    if ray.is_initialized():  # The caller's own connection is theirs to close.
        yield ray
        return
    try:
        if place:  # Ray would go on trying for minutes.
            socket.create_connection((place[1], int(place[2])), timeout=10).close()
        ray.init(address, logging_level=logging.ERROR, log_to_driver=False)
    except (OSError, RuntimeError, ValueError, ray.exceptions.RayError) as error:
        raise InputError(
            f"Cannot join the Ray cluster at {address}: {_last_line(error)} Run the scan on one of its "
            "nodes, with the cluster's token."
        ) from None
    try:
        yield ray
    finally:
        ray.shutdown()


def _last_line(error: BaseException) -> str:
    return (str(error).strip() or type(error).__name__).splitlines()[-1][:300].rstrip(".") + "."
