"""Scanning the pieces of a dump on this machine's cores."""

import os
import pickle
import shutil
import signal
import tempfile
import threading
import time
from collections.abc import Callable, Generator, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, wait
from itertools import islice
from pathlib import Path
from typing import Any

from humourkit.audit.contamination.scanner import Scanned, Scanner, Search
from humourkit.corpora.streaming import Piece
from humourkit.errors import HumourkitError

WORTH_WORKERS = 64 << 20
"""Fewer bytes than this are scanned before more processes would have started."""
_TOLD_AT_ONCE = 4 << 20
Advance = Callable[[int], object]

_scanner: Scanner
_progress: Any


def on_this_machine(
    search: Search, pieces: Sequence[Piece], workers: int, advance: Advance
) -> Generator[tuple[int, Scanned], None, None]:
    """Yield each piece's index and outcome, in any order. `advance` is told of the bytes that are done."""
    workers = min(workers, len(pieces))
    if workers == 1 or sum(piece.stop - piece.start for piece in pieces) < WORTH_WORKERS:
        scanner = Scanner(search)
        yield from ((at, scanner.scan(piece, advance)) for at, piece in enumerate(pieces))
    else:
        # Handed to each worker as it starts, a large search would make them start one after another.
        with tempfile.TemporaryDirectory() as folder:
            (file := Path(folder, "search")).write_bytes(pickle.dumps(search))
            yield from _in_processes(file, pieces, workers, advance)


def _in_processes(
    search: Path, pieces: Sequence[Piece], workers: int, advance: Advance
) -> Iterator[tuple[int, Scanned]]:
    # Unlike the standard library's processes, these neither fork a program's threads nor run it again.
    from joblib.externals import loky

    context = loky.backend.get_context()
    progress = context.SimpleQueue()
    start = {"initializer": _start, "initargs": (search, progress, os.getpid())}
    pool = loky.ProcessPoolExecutor(workers, context=context, env={"OPENBLAS_NUM_THREADS": "1"}, **start)
    # The largest go first, so that no core is left to finish a large shard alone.
    waiting = iter(sorted(enumerate(pieces), key=lambda each: each[1].start - each[1].stop))
    running: dict[Any, int] = {}
    try:
        while True:
            for at, piece in islice(waiting, 2 * workers - len(running)):
                running[pool.submit(_scan, piece)] = at
            if not running:
                return
            for future in wait(running, 0.1, FIRST_COMPLETED).done:
                yield running.pop(future), future.result()
            while not progress.empty():
                advance(progress.get())
    except BrokenExecutor:
        raise HumourkitError(
            "A worker was killed, perhaps for want of memory. Run the scan again to resume it, with fewer "
            "--workers if need be."
        ) from None
    finally:
        pool.shutdown(kill_workers=True)


def _start(search: Path, progress: Any, parent: int) -> None:
    global _scanner, _progress
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # The parent answers Ctrl-C for all.
    threading.Thread(target=_end_with, args=(parent, search.parent), daemon=True).start()
    _scanner, _progress = Scanner(pickle.loads(search.read_bytes())), progress


def _end_with(parent: int, folder: Path) -> None:
    """After kill -9 nobody is left to stop a worker. On Windows the parent's id says nothing."""
    while os.name == "nt" or os.getppid() == parent:
        time.sleep(0.5)
    shutil.rmtree(folder, ignore_errors=True)
    os._exit(1)


def _scan(piece: Piece) -> Scanned:
    untold = 0

    def advance(count: int) -> None:
        nonlocal untold
        if (untold := untold + count) >= _TOLD_AT_ONCE:
            _progress.put(untold)
            untold = 0

    scanned = _scanner.scan(piece, advance)
    _progress.put(untold)
    return scanned
