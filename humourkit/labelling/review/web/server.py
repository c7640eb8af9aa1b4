"""Serving a review's page on the loopback address."""

import os
import socket
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from humourkit.errors import InputError
from humourkit.labelling.review import ledger
from humourkit.languages import find_language
from humourkit.signature import digest

_LOOPBACK = "127.0.0.1"
# The same port each time lets a tab that was left open carry on after a restart.
_USUAL_PORTS = range(8765, 8785)


@contextmanager
def serving(folder: Path | str, *, port: int | None = None, language: str | None = None) -> Iterator[str]:
    """Serve the review in `folder` in the background while a `with` block runs, and give the page's address.

    `port` defaults to the first free one from 8765, and `language` (`zh` or `en`) to the browser's.
    """
    from werkzeug.serving import WSGIRequestHandler, make_server

    from humourkit.labelling.review.web.app import create_app

    class QuietHandler(WSGIRequestHandler):
        disable_nagle_algorithm = True

        def log(self, *_: object) -> None:
            pass

    language = language and find_language(language).code
    folder, lock = Path(folder), threading.Lock()
    with ledger.reading(folder) as stored:
        configuration, taxonomy, turns = stored.configuration, stored.taxonomy, stored.turns()
    identity = digest(f"{configuration.labelled_by} {turns[0].code if turns else None}")[:16]
    with ledger.writing(folder, configuration, taxonomy) as book, _listening(port) as listener:
        port = listener.getsockname()[1]
        app = create_app(book, lock, identity, language)
        server = make_server(
            _LOOPBACK, port, app, threaded=True, request_handler=QuietHandler, fd=listener.fileno()
        )
        thread = threading.Thread(target=server.serve_forever, args=[0.05], daemon=True)
        thread.start()
        try:
            yield f"http://{_LOOPBACK}:{port}/"
        finally:
            server.shutdown()
            thread.join()
            with lock:  # A save that is under way finishes first.
                pass


def _listening(port: int | None) -> socket.socket:
    if port is None:
        for usual in _USUAL_PORTS:
            with suppress(OSError):
                return socket.create_server((_LOOPBACK, usual))
    if not 0 <= (port or 0) <= 65535:
        raise InputError(f"--port must be from 0 to 65535. Got {port}.")
    try:
        return socket.create_server((_LOOPBACK, port or 0))
    except OSError as error:
        raise InputError(
            f"Cannot listen on port {port}: {os.strerror(error.errno or 0)}. "
            "Choose another --port, or leave it out."
        ) from None
