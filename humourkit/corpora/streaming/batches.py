"""What a dump's readers yield, and their account of what they read."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

BLOCK = 1 << 18
"""So many bytes are read at once, which keeps a batch close to the processor."""
STRETCH = 1 << 21
"""A document of more characters than this is read in stretches."""
OVERLAP = 1 << 17
"""The characters that one stretch shares with the next. That is more than a corpus's longest row may have."""
MOST_NAMED = 20


class Batch(NamedTuple):
    """Some documents, with the number of each one's line or row in its piece, from 0.

    A stretch of a long document comes alone. It starts `offset` characters in, and `cut` says whether the
    document goes on before it, and after.
    """

    texts: Sequence[str]
    numbers: Sequence[int]
    offset: int = 0
    cut: tuple[bool, bool] = (False, False)


@dataclass
class Tally:
    """What one piece of a shard held, and what of it could not be read."""

    documents: int = 0
    lines: int = 0
    """The lines or rows that were met, blank and unreadable ones included."""
    characters: int = 0
    """The length of a piece of a text file, which the next piece's offsets start from."""
    unread: int = 0
    named: list[tuple[int, str]] = field(default_factory=list)
    """The first few unreadable lines, from 0, each with the reason."""
    failure: str | None = None
    """Why the piece could not be read to its end."""

    def refuse(self, line: int, reason: str) -> None:
        """Count a line or row that could not be read."""
        self.unread += 1
        if len(self.named) < MOST_NAMED:
            self.named.append((line, reason))


class UnreadableError(Exception):
    """A line or a shard cannot be read. The message says why, and follows its name."""


def in_stretches(
    parts: Iterable[str], number: int, cut: tuple[bool, bool] = (False, False)
) -> Iterator[Batch]:
    """Yield one document, which arrives in parts of any size, as overlapping stretches."""
    held, size, offset = list[str](), 0, 0
    for part in parts:
        held.append(part)
        if (size := size + len(part)) > STRETCH:
            text, at = "".join(held), 0
            while size - at > STRETCH:
                yield Batch(
                    [text[at : at + STRETCH]], [number], offset + at, (cut[0] or offset + at > 0, True)
                )
                at += STRETCH - OVERLAP
            held, size, offset = [text[at:]], size - at, offset + at
    yield Batch(["".join(held)], [number], offset, (cut[0] or offset > 0, cut[1]))


def of_columns(
    columns: Sequence[Sequence[Any]], numbers: Sequence[int], tally: Tally, lack: str
) -> Iterator[Batch]:
    """Yield the documents whose fields are in `columns`. One whose fields hold no string is refused."""
    filled = [column for column in columns if column.count(None) < len(column)]
    if len(filled) == 1 and set(map(type, filled[0])) == {str}:
        texts = filled[0]
    else:
        texts, given, numbers = [], numbers, []
        for number, *values in zip(given, *columns, strict=True):
            if strings := list(_strings_in(values)):
                texts.append("\n".join(strings))
                numbers.append(number)
            else:
                tally.refuse(number, lack)
    tally.documents += len(texts)
    if sum(map(len, texts)) <= STRETCH:
        yield Batch(texts, numbers)
    else:
        for text, number in zip(texts, numbers, strict=True):
            yield from in_stretches([text], number)


def _strings_in(value: Any) -> Iterator[str]:
    """Unlike a corpus's cell, a conversation is read without its keys."""
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list | tuple):
        for inner in value.values() if isinstance(value, dict) else value:
            yield from _strings_in(inner)
