"""Run a command until standard input closes, then stop it and all that it started.

The launcher holds the other end of that pipe, and the system closes it however the launcher ends,
even by kill -9. This file runs as a script, so it imports nothing from the package.
"""

import os
import signal
import subprocess
import sys
import threading
from contextlib import suppress

_GRACE_SECONDS = 20


def _main(command: list[str]) -> None:
    server = subprocess.Popen(command, stdin=subprocess.DEVNULL, start_new_session=True)
    done = threading.Event()

    def watch_parent() -> None:
        os.read(0, 1)
        done.set()

    threading.Thread(target=watch_parent, daemon=True).start()
    signal.signal(signal.SIGTERM, lambda *_: done.set())
    while server.poll() is None and not done.wait(0.2):
        pass
    for stop in (signal.SIGTERM, signal.SIGKILL):
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(server.pid, stop)
        with suppress(subprocess.TimeoutExpired):
            server.wait(_GRACE_SECONDS)


if __name__ == "__main__":
    _main(sys.argv[1:])
