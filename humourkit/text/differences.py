"""Where two texts differ, character by character, since one character can be the whole pun."""

from enum import IntEnum
from functools import cache
from itertools import groupby

from rapidfuzz.distance import Indel

from humourkit.text.normalising import letters_of


class Change(IntEnum):
    SAME = 0
    FORM = 1
    """Punctuation, spacing, case, width or script: whatever normalising removes."""
    WORDING = 2


Marked = list[tuple[str, Change]]


def differences(a: str, b: str) -> tuple[Marked, Marked]:
    """Each text as typed, cut into stretches that say how it differs from the other."""
    if a == b:
        return [(a, Change.SAME)], [(b, Change.SAME)]
    changes = [Change.FORM] * len(a), [Change.FORM] * len(b)
    for block in Indel.opcodes(a, b).as_matching_blocks():
        for side, start in zip(changes, (block.a, block.b), strict=True):
            side[start : start + block.size] = [Change.SAME] * block.size
    folded = [[(at, letter) for at, typed in enumerate(text) for letter in _folded(typed)] for text in (a, b)]
    letters = ["".join(letter for _, letter in side) for side in folded]
    for side, places in zip(changes, folded, strict=True):
        for at, _ in places:
            side[at] = Change.WORDING
    blocks = Indel.opcodes(letters[0], letters[1]).as_matching_blocks()
    for block in blocks:
        # A letter or two that unrelated English words happen to share would only speckle the marks.
        if block.size > 2 or len(blocks) <= 4 or not letters[0][block.a : block.a + block.size].isascii():
            for step in range(block.size):
                i, j = folded[0][block.a + step][0], folded[1][block.b + step][0]
                changes[0][i] = changes[1][j] = Change.SAME if a[i] == b[j] else Change.FORM
    return _stretches(a, changes[0]), _stretches(b, changes[1])


@cache
def _folded(character: str) -> str:
    return letters_of([character])[0]


def _stretches(text: str, changes: list[Change]) -> Marked:
    for at in range(1, len(text) - 1):
        if not _folded(text[at]) and changes[at - 1] is changes[at + 1] is Change.WORDING:
            changes[at] = Change.WORDING
    stretches, start = [], 0
    for change, run in groupby(changes):
        stop = start + len(list(run))
        stretches.append((text[start:stop], change))
        start = stop
    return stretches
