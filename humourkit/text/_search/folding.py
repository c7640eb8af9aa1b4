"""Folding text for the filter in `suspects`: normalised by table, to one byte for each letter."""

import sys

import numpy as np
from numpy.typing import NDArray

from humourkit.arrays import Bytes, Ints, Words, code_points
from humourkit.text._search.intrinsics import WINDOW, put_word
from humourkit.text._search.kernels import compiled
from humourkit.text.normalisation import bare, letters_of

_ASCII = "0123456789abcdefghijklmnopqrstuvwxyz"
_OTHERS = 255 - len(_ASCII)
# An entry of the table has a character's letters in its low bytes, and their number in the highest.
_MOST_LETTERS, _UNKNOWN = 6, np.uint64(1 << 55)
_PAGE, _MARGIN = 128, 2 * WINDOW


class Folder:
    """Folds texts, and learns how to fold each page of Unicode when it first meets it."""

    def __init__(self) -> None:
        self._table = np.full(sys.maxunicode + 1, _UNKNOWN)
        self._letters, self._before = np.zeros(0, np.uint8), np.zeros(0, np.int32)

    def fold(self, text: str) -> tuple[Bytes, Ints]:
        """Return the letters, between margins, and the place among them of each character and of the end.

        The next call reuses both arrays.
        """
        codes = code_points(text)
        if len(codes) >= len(self._before):
            self._before = np.zeros(2 * len(codes) + 1, np.int32)
            self._letters = np.zeros(_MOST_LETTERS * len(self._before) + 2 * _MARGIN, np.uint8)
        while not _fold(codes, self._table, self._letters, self._before):
            for page in np.flatnonzero(np.bincount(codes[self._table[codes] == _UNKNOWN] // _PAGE)).tolist():
                self._learn(range(page * _PAGE, (page + 1) * _PAGE))
        # What an earlier text left there must not sway the filter, or hits would depend on the order of work.
        end = self._before[len(text)]
        self._letters[end : end + _MARGIN] = 0
        return self._letters, self._before[: len(text) + 1]

    def _learn(self, codes: range) -> None:
        for code, kept in zip(codes, letters_of(list(map(chr, codes))), strict=True):
            parts = bare(kept)[:_MOST_LETTERS]
            letters = bytes(_ASCII.find(part) + 1 or 255 - ord(part) % _OTHERS for part in parts)
            self._table[code] = int.from_bytes(letters, "little") | len(letters) << 56


@compiled
def _fold(codes: NDArray[np.uint32], table: Words, letters: Bytes, before: NDArray[np.int32]) -> bool:
    """False if the table lacks a character."""
    at, seen = _MARGIN, np.uint64(0)
    for place in range(len(codes)):
        entry = table[codes[place]]
        seen |= entry
        before[place] = at
        put_word(letters, at, entry)
        at += int(np.int64(entry >> np.uint64(56)))
    before[len(codes)] = at
    return not seen & _UNKNOWN
