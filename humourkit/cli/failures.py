"""Turning whatever goes wrong into a message and exit code 2. Exit code 1 is kept for findings."""

import os
import sys
import traceback
from collections.abc import Callable
from contextlib import suppress

from humourkit.cli.memory_cap import in_watched_child, memory_cap
from humourkit.errors import DISK_FULL, HumourkitError, causes_of, is_out_of_memory
from humourkit.wording import printable

FOUND, COULD_NOT_RUN, INTERRUPTED, PIPE_CLOSED = 1, 2, 130, 141


def exit_code_of(command: Callable[[], None]) -> int:
    """Run a command and return its exit code, explaining on standard error if it fails."""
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
    if memory_cap():  # A library that fails to load half way leaves errors of any kind.
        return _out_of_memory(sure=False)
    traceback.print_exception(error)
    return "This is a fault in humourkit. Please report it, with the lines above."


def _out_of_memory(*, sure: bool = True) -> str:
    if not (cap := memory_cap()):
        return "Ran out of memory, or of threads. Free some, or use a smaller input or model."
    what = "Ran out of memory" if sure else "Stopped, most likely because it ran out of memory"
    return f"{what}: this process is capped at {cap >> 20:,} MB (ulimit). Raise the cap, and run it again."


def _report(message: str) -> None:
    with suppress(OSError, MemoryError):
        print(printable(f"Error: {message}"), file=sys.stderr, flush=True)


def run_as_program(command: Callable[[], None]) -> None:
    """Like `exit_code_of`, for a process of our own, which this ends."""
    # What a failed writer or a starved thread says as it is cleared away would bury the cause.
    sys.unraisablehook = lambda _: None
    code = in_watched_child(lambda: _finished(command)) if memory_cap() else _finished(command)
    if code is None:
        _report(_out_of_memory(sure=False))
    sys.exit(COULD_NOT_RUN if code is None else code)


def _finished(command: Callable[[], None]) -> int:
    code = exit_code_of(command)
    for stream in filter(None, (sys.stdout, sys.stderr)):
        try:
            stream.flush()
        except OSError:  # Python would try once more as it exits, and change the code.
            os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
    return code
