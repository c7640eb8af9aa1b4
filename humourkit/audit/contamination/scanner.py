"""What a worker does: scan one piece of a dump, on this machine or on another."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from humourkit.corpora.streaming import DumpOptions, Piece, Tally, read_piece
from humourkit.guards.setups import SetUps
from humourkit.text import Finder

HIT = np.dtype(
    [("document", "<i8"), ("text", "<i4"), ("start", "<i8"), ("end", "<i8"), ("similarity", "<f8")]
)


@dataclass(frozen=True)
class Search:
    """All that decides what a scan finds. The `texts` are normalised, and `typed` has each as it was."""

    texts: tuple[str, ...]
    typed: tuple[str, ...]
    threshold: float
    options: DumpOptions


@dataclass(frozen=True)
class Scanned:
    """The outcome for one piece. `hits` is an array of `HIT`, whose places count from the piece's start."""

    tally: Tally
    hits: bytes


class Scanner:
    """A search's texts, indexed once for any number of pieces."""

    def __init__(self, search: Search) -> None:
        self._options = search.options
        self._finder = Finder(search.texts, search.threshold, SetUps(search.texts, search.typed).passes)

    def scan(self, piece: Piece, advance: Callable[[int], object] = int) -> Scanned:
        """Return the hits in a piece. `advance` is told of each further number of bytes that are done."""
        tally, hits = Tally(), bytearray()
        for texts, numbers, offset, cut in read_piece(piece, self._options, tally, advance):
            places = [
                (numbers[found.document], found.text, offset + found.start, offset + found.stop, found.score)
                for found in self._finder.find(texts, cut)
            ]
            hits += np.array(places, HIT).tobytes()
        return Scanned(tally, bytes(hits))
