"""JSON Lines: ordinary lines a block at a time, and a line too long to hold a string at a time."""

import codecs
import io
import json
import re
from collections.abc import Iterator, Sequence
from itertools import chain, count
from operator import attrgetter
from typing import Any, BinaryIO

import msgspec

from humourkit.corpora.streaming.batches import BLOCK, Batch, Tally, UnreadableError, in_stretches, of_columns
from humourkit.corpora.table import listed

LONGEST_LINE = 1 << 24
NOT_UTF8 = "is not UTF-8. Name the encoding with --dump-encoding"
_NOT_JSON = "is not one whole JSON object, as each line of JSON Lines must be"
_CROWDED = f"has over {LONGEST_LINE >> 20} MiB of structure besides its strings"
# A shard is given up if this many lines are unreadable before any is read.
_HOPELESS = 1000
# Whole characters and escapes of a string. Half of a surrogate pair waits for what follows it.
_STRING = re.compile(
    r'(?:[^"\\]++|\\[^u]|\\u(?:[dD][89abAB]..(?:\\u[dD][c-fC-F]..|(?=[^\\]|\\[^u]|\\u....))|(?![dD][89abAB])....))*+'
)
_LONGEST_ESCAPE = 12


def lacking(fields: Sequence[str]) -> str:
    """Return the reason that a record with none of the `fields` is unreadable."""
    return f"has no text under {listed(fields)}. Name its field with --field"


def read_records(stream: BinaryIO, size: float, fields: Sequence[str], tally: Tally) -> Iterator[Batch]:
    """Yield the documents of the lines that start within the next `size` bytes."""
    names = {f"field{at}": name for at, name in enumerate(fields)}
    record = msgspec.defstruct("Record", [(own, Any, None) for own in names], rename=names, gc=False)
    decode, getters = msgspec.json.Decoder(record).decode, list(map(attrgetter, names))
    for lines, long in _blocks(stream, size):
        numbers: Sequence[int] = range(tally.lines, tally.lines + len(lines))
        tally.lines += len(lines)
        try:
            records = list(map(decode, lines))
            columns = [list(map(get, records)) for get in getters]
        except (msgspec.MsgspecError, ValueError, RecursionError):
            columns, numbers = _one_by_one(lines, numbers, fields, tally)
        yield from of_columns(columns, numbers, tally, lacking(fields))
        if long:
            yield from long.batches(fields, tally)
        if tally.unread >= _HOPELESS and not tally.documents:
            raise UnreadableError(f"was given up after {tally.unread:,} unreadable lines")


def _blocks(stream: BinaryIO, size: float) -> Iterator[tuple[list[bytes], "_LongLine | None"]]:
    """Some whole lines at a time, and the line after them if that is too long to hold."""
    while size > 0:
        parts, wanted, rest = [], int(min(size, BLOCK)), b""
        try:
            # read1 gives what comes before the damage in a compressed shard, where read would lose it.
            while wanted and (part := stream.read1(wanted)):  # type: ignore[attr-defined]
                parts.append(part)
                wanted -= len(part)
            if parts and not parts[-1].endswith(b"\n"):
                parts.append(rest := stream.readline(LONGEST_LINE))
        except Exception:
            yield [line for line in io.BytesIO(b"".join(parts)) if line.endswith(b"\n")], None
            raise
        if not (lines := io.BytesIO(b"".join(parts)).readlines()):
            return
        long = _LongLine(lines.pop(), stream) if len(rest) == LONGEST_LINE and rest[-1:] != b"\n" else None
        yield lines, long
        size -= sum(map(len, parts)) + (long.more_read if long else 0)


def _one_by_one(
    lines: Sequence[bytes], numbers: Sequence[int], fields: Sequence[str], tally: Tally
) -> tuple[list[list[Any]], list[int]]:
    """Python's own parser also takes what Python writes: NaN, and half of a surrogate pair."""
    records = {}
    for number, line in zip(numbers, lines, strict=True):
        try:
            if text := line.decode("utf-8-sig").strip():
                records[number] = _record_in(text)
        except UnicodeDecodeError:
            tally.refuse(number, NOT_UTF8)
        except UnreadableError as error:
            tally.refuse(number, str(error))
    return [[record.get(name) for record in records.values()] for name in fields], list(records)


def _record_in(line: str) -> dict[str, Any]:
    try:
        if isinstance(record := json.loads(line, strict=False), dict):
            return record
    except (ValueError, RecursionError):
        pass
    raise UnreadableError(_NOT_JSON)


class _LongLine:
    """A line that begins with `start` and goes on in `stream`."""

    def __init__(self, start: bytes, stream: BinaryIO) -> None:
        self.more_read, self._stream = 0, stream
        self._bytes = chain((start[at : at + BLOCK] for at in range(0, len(start), BLOCK)), self._rest())
        self._parts = codecs.iterdecode(self._bytes, "utf-8-sig")
        self._text, self._at = "", 0

    def _rest(self) -> Iterator[bytes]:
        while block := self._stream.readline(BLOCK):
            self.more_read += len(block)
            yield block
            if block.endswith(b"\n"):
                return

    def batches(self, fields: Sequence[str], tally: Tally) -> Iterator[Batch]:
        number = tally.lines
        tally.lines += 1
        try:
            yield from in_stretches(self._wanted(fields), number)
            tally.documents += 1
        except (UnreadableError, UnicodeDecodeError) as error:
            tally.refuse(number, str(error) if isinstance(error, UnreadableError) else NOT_UTF8)
            for _ in self._bytes:
                pass

    def _wanted(self, fields: Sequence[str]) -> Iterator[str]:
        """The strings under the fields, in the line's order. All else is kept, to be checked as JSON."""
        outline, opened, key, strings = io.StringIO(), list[str](), None, count()
        between = self._up_to_string()
        while between.endswith('"'):
            outline.write(between + '"')
            if outline.tell() > LONGEST_LINE:
                raise UnreadableError(_CROWDED)
            for mark in re.findall(r"[][{}]", between):
                if mark in "[{":
                    opened.append(mark)
                else:
                    del opened[-1:]
            if opened[:1] != ["{"]:
                raise UnreadableError(_NOT_JSON)
            if opened[-1] == "{" and between[:-1].rstrip()[-1:] in ("{", ","):
                name = "".join(part[:100] for part in self._string())
                key = name if len(opened) == 1 else key
            elif key in fields:
                yield "\n" * bool(next(strings))
                yield from self._string()
            else:
                for _ in self._string():
                    pass
            between = self._up_to_string()
        _record_in(outline.getvalue() + between)
        if not next(strings):
            raise UnreadableError(lacking(fields))

    def _read_on(self) -> bool:
        part = next(self._parts, "")
        self._text, self._at = self._text[self._at :] + part, 0
        return bool(part)

    def _up_to_string(self) -> str:
        """What comes before the next string, with its opening quote, or else the rest of the line."""
        while not (end := self._text.find('"', self._at) + 1):
            if len(self._text) - self._at > LONGEST_LINE:
                raise UnreadableError(_CROWDED)
            if not self._read_on():
                return self._text
        start, self._at = self._at, end
        return self._text[start:end]

    def _string(self) -> Iterator[str]:
        while whole := _STRING.match(self._text, self._at):
            yield _record_in(f'{{"":"{whole[0]}"}}')[""]
            self._at = whole.end()
            if self._text.startswith('"', self._at):
                self._at += 1
                return
            if len(self._text) - self._at > _LONGEST_ESCAPE or not self._read_on():
                raise UnreadableError(_NOT_JSON)
