"""Where two texts differ, character by character, since one character can be the whole pun."""

import re
from enum import IntEnum
from functools import cache

from rapidfuzz.distance import Indel

from humourkit.text.normalisation import letters_of


class Change(IntEnum):
    """How a stretch of one text differs from the other text."""

    SAME = 0
    FORM = 1
    """Punctuation, spacing, case, width or script: whatever normalising removes."""
    WORDING = 2


Marked = list[tuple[str, Change]]
# Plain numbers, since these are looked up for every character of a report.
_SAME, _FORM, _WORDING = map(int, Change)
_RUNS = re.compile(rb"\0+|\x01+|\x02+")
_LONE_MARK = re.compile(rb"(?<=\x02)[\0\x01](?=\x02)")


def differences(a: str, b: str) -> tuple[Marked, Marked]:
    """Return each of two texts as typed, cut into stretches that say how it differs from the other."""
    if a == b:
        return [(a, Change.SAME)], [(b, Change.SAME)]
    changes = [bytearray([_FORM]) * len(text) for text in (a, b)]
    for block in Indel.opcodes(a, b).as_matching_blocks():
        for side, start in zip(changes, (block.a, block.b), strict=True):
            side[start : start + block.size] = bytes([_SAME]) * block.size
    folded = [list(map(_folded, text)) for text in (a, b)]
    letters = ["".join(side) for side in folded]
    places = [[at for at, typed in enumerate(side) for _ in typed] for side in folded]
    for side, own in zip(changes, places, strict=True):
        for at in own:
            side[at] = _WORDING
    blocks, (left, right) = Indel.opcodes(letters[0], letters[1]).as_matching_blocks(), changes
    for x, y, size in blocks:
        # A letter or two that unrelated English words happen to share would only speckle the marks.
        if size > 2 or len(blocks) <= 4 or not letters[0][x : x + size].isascii():
            for i, j in zip(places[0][x : x + size], places[1][y : y + size], strict=True):
                left[i] = right[j] = _SAME if a[i] == b[j] else _FORM
    return _stretches(a, left), _stretches(b, right)


@cache
def _folded(character: str) -> str:
    return letters_of([character])[0]


def _stretches(text: str, changes: bytearray) -> Marked:
    for at in [mark.start() for mark in _LONE_MARK.finditer(changes)]:
        if not _folded(text[at]):
            changes[at] = _WORDING
    kinds = tuple(Change)
    return [(text[run.start() : run.end()], kinds[changes[run.start()]]) for run in _RUNS.finditer(changes)]
