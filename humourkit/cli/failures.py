"""Turning whatever goes wrong into a message and exit code 2. Exit code 1 is kept for findings."""

import os
import signal
import sys
import threading
import traceback
from collections.abc import Callable
from contextlib import suppress

from humourkit.errors import DISK_FULL, HumourkitError, causes_of, is_out_of_memory

FOUND, COULD_NOT_RUN, INTERRUPTED, PIPE_CLOSED = 1, 2, 130, 141
_PR_SET_PDEATHSIG = 1


def exit_code_of(command: Callable[[], None]) -> int:
    """Run a command, and explain on standard error if it fails."""
    try:
        code = _chosen_code(command)
        if sys.stdout:
            sys.stdout.flush()
        return code
    except KeyboardInterrupt:
        return INTERRUPTED
    except BrokenPipeError:
        return PIPE_CLOSED
    except BaseException as error:  # A panic in a Rust library is no Exception.
        for cause in causes_of(error):
            traceback.clear_frames(cause.__traceback__)  # They may hold all the memory that there is.
        with suppress(OSError, MemoryError):
            _report(_explained(error))
        return COULD_NOT_RUN


def _chosen_code(command: Callable[[], None]) -> int:
    try:
        command()
    except SystemExit as exit_:
        # Typer and rich turn these two into exit code 1.
        if hidden := [cause for cause in causes_of(exit_) if isinstance(cause, BrokenPipeError | EOFError)]:
            raise hidden[0] from None
        return int(exit_.code or 0)
    return 0


def _explained(error: BaseException) -> str:
    if is_out_of_memory(error):
        return _out_of_memory()
    if isinstance(error, HumourkitError):
        return str(error)
    if isinstance(error, OSError) and error.errno in DISK_FULL:
        return (
            f"Cannot write {error.filename or 'the output'}: {error.strerror}. "
            "The disk is full, or a quota is reached. Make room, and run it again."
        )
    if isinstance(error, OSError) and error.errno:
        return f"{error.strerror}: {error.filename}" if error.filename else str(error.strerror)
    if isinstance(error, RecursionError):
        return "An input is nested too deeply to be read."
    if _memory_cap():  # A library that fails to load half way leaves errors of any kind.
        return _out_of_memory(sure=False)
    traceback.print_exception(error)
    return "This is a fault in humourkit. Please report it, with the lines above."


def _out_of_memory(*, sure: bool = True) -> str:
    if not (cap := _memory_cap()):
        return "Ran out of memory, or of threads. Free some, or use a smaller input or model."
    what = "Ran out of memory" if sure else "Stopped, most likely because it ran out of memory"
    return f"{what}: this process is capped at {cap >> 20:,} MB (ulimit). Raise the cap, and run it again."


def _report(message: str) -> None:
    from humourkit.reports.plain import printable

    print(printable(f"Error: {message}"), file=sys.stderr, flush=True)


def _memory_cap() -> int | None:
    if sys.platform != "linux":
        return None
    import resource

    caps = (resource.getrlimit(kind)[0] for kind in (resource.RLIMIT_AS, resource.RLIMIT_DATA))
    return min((cap for cap in caps if cap != resource.RLIM_INFINITY), default=None)


def run_as_program(command: Callable[[], None]) -> None:
    """Like `exit_code_of`, for a process of our own, which this ends."""
    # What a failed writer or a starved thread says as it is cleared away would bury the cause.
    sys.unraisablehook = lambda _: None
    sys.exit(_watched(command) if _memory_cap() else _finished(command))


def _finished(command: Callable[[], None]) -> int:
    code = exit_code_of(command)
    for stream in filter(None, (sys.stdout, sys.stderr)):
        try:
            stream.flush()
        except OSError:  # Python would try once more as it exits, and change the code.
            os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
    return code


def _watched(command: Callable[[], None]) -> int:
    """Run in a child. Short of memory, OpenBLAS exits 1 and LLVM aborts, and Python can catch neither."""
    # Each thread reserves tens of megabytes, which the cap counts though they are never used.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    threading.excepthook = lambda _: None
    signals = {signal.SIGCHLD, signal.SIGINT, signal.SIGTERM}
    signal.signal(signal.SIGCHLD, signal.SIG_DFL)
    mask, (reading, writing) = signal.pthread_sigmask(signal.SIG_BLOCK, signals), os.pipe()
    if not (child := os.fork()):
        signal.pthread_sigmask(signal.SIG_SETMASK, mask)
        code = _finished(lambda: _in_child(command))
        os.write(writing, bytes([code]))
        return code
    received = set()
    while not (ended := os.waitpid(child, os.WNOHANG))[0]:
        sent = signal.sigwaitinfo(signals)
        received.add(sent.si_signo)
        # A terminal's Ctrl-C has no sender, and reaches the child by itself.
        if sent.si_signo != signal.SIGCHLD and sent.si_pid:
            os.kill(child, sent.si_signo)
    os.write(writing, b"\xff")
    code = os.read(reading, 1)[0]
    # OpenBLAS also raises SIGINT, when it cannot start a thread.
    if code != 0xFF and (code != INTERRUPTED or signal.SIGINT in received):
        return code
    if stopped := (received - {signal.SIGCHLD}) or {signal.SIGTERM} & {-os.waitstatus_to_exitcode(ended[1])}:
        return 128 + min(stopped)
    with suppress(OSError, MemoryError):
        os.write(2, f"Error: {_out_of_memory(sure=False)}\n".encode())
    return COULD_NOT_RUN


def _in_child(command: Callable[[], None]) -> None:
    import ctypes

    ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)  # So that kill -9 ends both processes.
    command()
