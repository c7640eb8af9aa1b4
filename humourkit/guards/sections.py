"""A prompt's readings as normalised documents to search, none long and none searched twice."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from rapidfuzz.distance import Indel

from humourkit.arrays import lengths_of, offsets
from humourkit.guards.fields import Passage, Reading
from humourkit.text import Found
from humourkit.text.normalisation import letters_of

# A row that is longer than the overlap or the context is still found, by an excerpt.
_SECTION, _OVERLAP, _CONTEXT = 5_000, 400, 100
_LONGEST_PASSAGE = 500
_NOT_IDEOGRAPHS = re.compile("[^\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af\U00020000-\U0003ffff]+")

# A passage, and what normalising keeps of it.
_Piece = tuple[Passage, str]


@dataclass(frozen=True)
class Section:
    prompt: int
    pieces: Sequence[_Piece]
    letters: str
    cut_ends: tuple[bool, bool]
    """Whether the reading goes on before it, and after it."""
    ideographs_only: bool

    def holds(self, found: Found) -> bool:
        """A match at a cut end may be half a row. If it is a whole one, the next section has it too."""
        before, after = self.cut_ends
        return not (before and found.start == 0) and not (after and found.stop == len(self.letters))

    def passage(self, row: str, found: Found) -> Passage:
        """Where a row was found, as the prompt has it."""
        # The best window may take in a little of the neighbouring lines.
        window = self.letters[found.start : found.stop]
        blocks = [block for block in Indel.opcodes(row, window).as_matching_blocks() if block.size >= 3]
        start, stop = (blocks[0].b, blocks[-1].b + blocks[-1].size) if blocks else (0, len(window))
        starts = offsets(lengths_of([letters for _, letters in self.pieces]))
        first, last = np.searchsorted(starts, [found.start + start, found.start + stop - 1], "right") - 1
        passages = [passage for passage, _ in self.pieces[first : last + 1]]
        return passages[0][0], "\n".join(text for _, text in passages)


def sections_of(prompt: int, readings: Sequence[Reading]) -> Iterator[Section]:
    """Each reading is also taken with its ideographs alone, whatever stood between them."""
    seen: set[tuple[int, str, str]] = set()
    runs: set[str] = set()
    for reading in readings:
        passages = [
            (line, text[at : at + _LONGEST_PASSAGE])
            for line, text in reading
            for at in range(0, len(text), _LONGEST_PASSAGE)
        ]
        letters = letters_of([text for _, text in passages])
        for only in (False, True):
            kept = [_NOT_IDEOGRAPHS.sub("", text) for text in letters] if only else letters
            pieces = [piece for piece in zip(passages, kept, strict=True) if piece[1]]
            yield from _cut(prompt, _unseen(pieces, seen, runs), only)


def _unseen(pieces: list[_Piece], seen: set[tuple[int, str, str]], runs: set[str]) -> list[_Piece]:
    """The pieces that an earlier reading lacks, or had in another order, with their context.

    Text that comes again in the same context, such as each record's instructions, is taken once.
    """
    letters = [text for _, text in pieces]
    joints = [(line, before, text) for ((line, _), text), before in zip(pieces, ["", *letters], strict=False)]
    starts, whole, fresh = offsets(lengths_of(letters)), "".join(letters), []
    for at, (start, stop) in enumerate(pairwise(starts.tolist())):
        if joints[at] not in seen and (run := whole[max(0, start - _CONTEXT) : stop]) not in runs:
            runs.add(run)
            fresh.append(at)
    seen.update(joints)
    new = np.array(fresh, int)
    depth = np.zeros(len(pieces) + 1, int)
    np.add.at(depth, np.searchsorted(starts[1:], starts[new] - _CONTEXT), 1)
    np.add.at(depth, np.searchsorted(starts[:-1], starts[new + 1] + _CONTEXT), -1)
    return [pieces[at] for at in np.flatnonzero(depth.cumsum()).tolist()]


def _cut(prompt: int, pieces: list[_Piece], only: bool) -> Iterator[Section]:
    starts = offsets(lengths_of([letters for _, letters in pieces]))
    first = stop = 0
    while stop < len(pieces):
        stop = min(int(np.searchsorted(starts, starts[first] + _SECTION)), len(pieces))
        held = pieces[first:stop]
        yield Section(prompt, held, "".join(text for _, text in held), (first > 0, stop < len(pieces)), only)
        first = max(first + 1, int(np.searchsorted(starts, starts[stop] - _OVERLAP, "right")) - 1)
