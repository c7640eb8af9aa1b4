"""The pieces that a scan has finished, kept on disk so that it can resume."""

import hashlib
import logging
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

import msgspec

from humourkit.audit.contamination.scanner import Scanned
from humourkit.corpora.streaming import Piece
from humourkit.signature import digest

_CHECK = hashlib.sha256().digest_size


class ScanState:
    """A file for each finished piece, under `root`. Its name changes with the `search` and with the shard."""

    def __init__(self, root: Path, search: str) -> None:
        self._folder, self._writable = root / digest(search)[:24], True

    def _path(self, piece: Piece) -> Path:
        return self._folder / digest(repr(piece))[:32]

    def load(self, piece: Piece) -> Scanned | None:
        """Return a piece's outcome, or None if it has none or a kill cut that short."""
        with suppress(OSError):
            saved = self._path(piece).read_bytes()
            if hashlib.sha256(saved[_CHECK:]).digest() == saved[:_CHECK]:
                return msgspec.msgpack.decode(saved[_CHECK:], type=Scanned)
        return None

    def save(self, piece: Piece, scanned: Scanned) -> None:
        """Keep a piece's outcome, unless reading it failed, which another try may mend."""
        if scanned.tally.failure or not self._writable:
            return
        content = msgspec.msgpack.encode(scanned)
        try:
            self._folder.mkdir(0o700, parents=True, exist_ok=True)
            self._path(piece).write_bytes(hashlib.sha256(content).digest() + content)
        except OSError as error:
            self._writable = False
            logging.getLogger("humourkit").warning(
                "This scan cannot be resumed, since %s cannot be written: %s. --state names another folder.",
                *(self._folder.parent, error.strerror),
            )

    def forget(self, pieces: Iterable[Piece]) -> None:
        """Delete these pieces' files. A scan of another dump for the same rows keeps its own."""
        with suppress(OSError):
            for piece in pieces:
                self._path(piece).unlink(missing_ok=True)
            self._folder.rmdir()
