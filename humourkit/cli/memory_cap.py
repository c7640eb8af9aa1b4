"""Working under a cap on memory (`ulimit -v` or `-d`, on Linux).

Short of memory, OpenBLAS exits 1 or tries for ever, and LLVM aborts. Python can catch none of these, so the
work is done in a child process, and the parent tells a chosen exit code from a crash.
"""

import os
import signal
import sys
import threading
from collections.abc import Callable
from pathlib import Path
from typing import Any

_PR_SET_PDEATHSIG = 1
_NO_CODE = 0xFF
_SECONDS_BETWEEN_LOOKS = 3
_NEARLY_FULL = 64 << 20


def memory_cap() -> int | None:
    """Return the cap on this process's memory in bytes, or None if there is none."""
    if sys.platform != "linux":
        return None
    import resource

    caps = (resource.getrlimit(kind)[0] for kind in (resource.RLIMIT_AS, resource.RLIMIT_DATA))
    return min((cap for cap in caps if cap != resource.RLIM_INFINITY), default=None)


def in_watched_child(work: Callable[[], int]) -> int | None:
    """Run `work` in a child and return its exit code, or None if it crashed. The child returns too."""
    # Each thread reserves tens of megabytes, which the cap counts though they are never used.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    watched = {signal.SIGCHLD, signal.SIGINT, signal.SIGTERM}
    signal.signal(signal.SIGCHLD, signal.SIG_DFL)
    mask, (reading, writing) = signal.pthread_sigmask(signal.SIG_BLOCK, watched), os.pipe()
    if not (child := os.fork()):
        signal.pthread_sigmask(signal.SIG_SETMASK, mask)
        _prepare_child()
        code = work()
        os.write(writing, bytes([code]))
        return code
    status, received = _wait_for(child, watched)
    os.write(writing, bytes([_NO_CODE]))
    code = os.read(reading, 1)[0]
    # OpenBLAS also raises SIGINT, when it cannot start a thread.
    if code != _NO_CODE and (code != 128 + signal.SIGINT or signal.SIGINT in received):
        return code
    return 128 + min(received) if received and os.WIFSIGNALED(status) else None


def _prepare_child() -> None:
    def end_if_starved(failure: Any) -> None:
        if failure.exc_type is MemoryError:  # Whatever waits for that thread would wait for ever.
            os._exit(1)

    threading.excepthook = sys.unraisablehook = end_if_starved
    try:
        import ctypes

        ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)  # So that kill -9 ends both processes.
    except (ImportError, MemoryError):
        pass


def _wait_for(child: int, watched: set[signal.Signals]) -> tuple[int, set[int]]:
    """The child's status, and the signals that asked for it to stop."""
    received, before = set[int](), None
    while not (ended := os.waitpid(child, os.WNOHANG))[0]:
        if not (sent := signal.sigtimedwait(watched, _SECONDS_BETWEEN_LOOKS)):
            now = _activity(child)
            if before and now and _is_stuck(before, now):
                os.kill(child, signal.SIGKILL)
            before = now
        elif sent.si_signo != signal.SIGCHLD:
            received.add(sent.si_signo)
            if sent.si_pid:  # A terminal's Ctrl-C has no sender, and reaches the child by itself.
                os.kill(child, sent.si_signo)
    return ended[1], received


def _activity(child: int) -> tuple[str, int, int] | None:
    """Its page faults, reads and writes, and its ticks in user and kernel code. None while it has room."""
    try:
        stat, statm, io = (Path(f"/proc/{child}/{name}").read_text() for name in ("stat", "statm", "io"))
    except OSError:
        return None
    fields, sizes = stat.rpartition(")")[2].split(), statm.split()
    room = [(memory_cap() or 0) - int(pages) * os.sysconf("SC_PAGE_SIZE") for pages in (sizes[0], sizes[5])]
    if not any(0 <= left < _NEARLY_FULL for left in room):
        return None
    return fields[7] + io, int(fields[11]), int(fields[12])


def _is_stuck(before: tuple[str, int, int], now: tuple[str, int, int]) -> bool:
    """It spends its time asking the kernel for memory, and gets nothing done."""
    return now[0] == before[0] and now[2] - before[2] > max(10, (now[1] - before[1]) / 2)
