"""A scan's hits, which wait in a temporary file because a dump may hold more of them than memory would."""

import os
import tempfile
import weakref
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import Any

import numpy as np
from numpy.typing import NDArray

from humourkit.audit.contamination.scanner import HIT, Scanned
from humourkit.corpora.streaming import Piece, Tally

Hits = NDArray[Any]


class Spool:
    """The outcomes of some `pieces`, which may arrive in any order, put back together by shard."""

    def __init__(self, pieces: Sequence[Piece]) -> None:
        self._pieces = pieces
        self._outcomes: dict[int, tuple[Tally, int, int]] = {}
        self._file = tempfile.TemporaryFile()  # noqa: SIM115 (It lasts as long as the result.)
        weakref.finalize(self, self._file.close)

    def add(self, at: int, scanned: Scanned) -> None:
        """Keep the outcome of the piece at this index."""
        self._outcomes[at] = scanned.tally, self._file.seek(0, os.SEEK_END), self._file.write(scanned.hits)

    def shards(self) -> Iterator[list[int]]:
        """Yield the indices of each shard's pieces."""
        for _, indices in groupby(range(len(self._pieces)), lambda at: self._pieces[at].path):
            yield list(indices)

    def tally(self, at: int) -> Tally:
        """Return what the piece at this index held."""
        return self._outcomes[at][0]

    def hits(self) -> Iterator[tuple[int, Hits]]:
        """Yield a shard's index with some hits, in order: the closest for each text and document, from 1."""
        for shard, indices in enumerate(self.shards()):
            lines, characters, held = 1, 0, np.empty(0, HIT)
            for tally, start, size in map(self._outcomes.__getitem__, indices):
                self._file.seek(start)
                hits = np.frombuffer(self._file.read(size), HIT).copy()
                hits["document"] += lines
                hits["start"] += characters
                hits["end"] += characters
                lines, characters = lines + tally.lines, characters + tally.characters
                # A text file's one document goes on in its next piece.
                hits = _closest(np.concatenate([held, hits]))
                held = hits[hits["document"] >= lines]
                yield shard, hits[hits["document"] < lines]
            yield shard, held


def _closest(hits: Hits) -> Hits:
    hits = hits[np.lexsort((hits["start"], -hits["similarity"], hits["text"], hits["document"]))]
    first = np.ones(len(hits), bool)
    first[1:] = (np.diff(hits["document"]) != 0) | (np.diff(hits["text"]) != 0)
    return hits[first]
