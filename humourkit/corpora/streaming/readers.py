"""Reading one piece of a shard, whatever its format."""

import codecs
import math
from collections.abc import Callable, Iterator, Sequence
from itertools import chain
from pathlib import Path
from typing import Any, BinaryIO

from humourkit.corpora.streaming.batches import (
    BLOCK,
    OVERLAP,
    STRETCH,
    Batch,
    Tally,
    UnreadableError,
    in_stretches,
    of_columns,
)
from humourkit.corpora.streaming.pieces import DumpOptions, Piece, shard_format, stamp_of, unpacked
from humourkit.corpora.streaming.records import NOT_UTF8, lacking, read_records
from humourkit.corpora.table import listed
from humourkit.errors import is_out_of_memory

_MOST_ROWS = 1024


def read_piece(
    piece: Piece, options: DumpOptions, tally: Tally, advance: Callable[[int], object] = int
) -> Iterator[Batch]:
    """Yield a piece's documents, and count in `tally` what was and was not read. Damage raises nothing.

    `advance` is told of each further number of the shard's bytes that are done.

    >>> from humourkit.corpora.streaming import pieces_of
    >>> _ = Path("dump.jsonl").write_text('{"text": "One."}\\n{"text": \\n')
    >>> piece, tally = pieces_of(Path("dump.jsonl"), DumpOptions())[0], Tally()
    >>> [batch.texts for batch in read_piece(piece, DumpOptions(), tally)], tally.unread
    ([['One.']], 1)
    """
    path, done = Path(piece.path), piece.start
    try:
        # Another machine's copy has times of its own, so only the size is compared with the plan's.
        stamp, size = stamp_of(path), path.stat().st_size
        with path.open("rb") as file:
            for batch in _batches(file, piece, options, tally):
                yield batch
                reached = max(done, min(piece.stop, file.tell()))
                advance(reached - done)
                done = reached
        if size != piece.size or stamp != stamp_of(path):
            tally.failure = "changed while it was being scanned"
    except UnreadableError as error:
        tally.failure = str(error)
    except UnicodeError:
        tally.failure = f"is not all in {options.encoding}"
    except Exception as error:  # Each decompressor has types of its own.
        if is_out_of_memory(error):
            raise
        cause = getattr(error, "strerror", None) or " ".join(str(error).split())[:200].rstrip(".")
        tally.failure = f"could not be read to its end: {cause}"
    advance(piece.stop - done)


def _batches(file: BinaryIO, piece: Piece, options: DumpOptions, tally: Tally) -> Iterator[Batch]:
    path = Path(piece.path)
    kind = shard_format(path, options)
    if kind == "parquet":
        return _parquet(piece, options.fields, tally)
    stream, stop = unpacked(file, path, options), math.inf if piece.stop == piece.size else piece.stop
    if kind == "text":
        return _text(stream, piece.start, stop, tally)
    if piece.start:  # The line that is under way belongs to the piece in which it started.
        stream.seek(piece.start - 1)
        while (skipped := stream.readline(BLOCK)) and not skipped.endswith(b"\n") and stream.tell() < stop:
            pass
    return read_records(stream, stop - (piece.start and stream.tell()), options.fields, tally)


def _text(stream: BinaryIO, start: int, stop: float, tally: Tally) -> Iterator[Batch]:
    """A text file is one document, since a joke may run over lines and paragraphs."""
    if start:
        stream.seek(start)
        start += next((at for at, byte in enumerate(stream.read(3)) if byte & 0xC0 != 0x80), 3)
        stream.seek(start)
    tally.documents = int(not start)
    decoder = codecs.getincrementaldecoder("utf-8")()

    def decoded(block: bytes) -> str:
        try:
            return decoder.decode(block, final=not block)
        except UnicodeDecodeError:  # The rest may still hold a copy.
            tally.failure, decoder.errors = NOT_UTF8, "replace"
            return decoder.decode(block, final=not block)

    def parts() -> Iterator[str]:
        left, block = stop - start, b" "
        while block and (left > 0 or decoder.getstate()[0]):
            block = stream.read(int(max(1, min(left, BLOCK))))
            left -= len(block)
            part = decoded(block)
            tally.characters += len(part)
            yield part
        yield decoded(stream.read(4 * OVERLAP))

    return in_stretches(parts(), 0, (start > 0, stop < math.inf))


def _parquet(piece: Piece, fields: Sequence[str], tally: Tally) -> Iterator[Batch]:
    import pyarrow.parquet

    streamed = {"buffer_size": BLOCK, "pre_buffer": False, "page_checksum_verification": True}
    with pyarrow.parquet.ParquetFile(piece.path, **streamed) as shard:
        names, count = shard.schema_arrow.names, shard.num_row_groups
        if not (wanted := [name for name in fields if name in names]):
            raise UnreadableError(f"{lacking(fields)}. Its columns are {listed(names)}")
        # Row groups are much of a size, so each piece takes its share of them.
        for group in range(piece.start * count // piece.size, piece.stop * count // piece.size):
            about = shard.metadata.row_group(group)
            rows = min(_MOST_ROWS, 1 + about.num_rows * BLOCK // max(1, about.total_byte_size))
            for table in shard.iter_batches(rows, [group], wanted, use_threads=False):
                yield from _rows_of(table, wanted, tally)


def _rows_of(table: Any, fields: Sequence[str], tally: Tally) -> Iterator[Batch]:
    import pyarrow

    if len(table) > 1 and table.nbytes > STRETCH and "dictionary" not in str(table.schema.types):
        for half in (table.slice(0, len(table) // 2), table.slice(len(table) // 2)):
            yield from _rows_of(half, fields, tally)
        return
    numbers, columns = range(tally.lines, tally.lines + len(table)), list(map(table.column, fields))
    tally.lines += len(table)
    if table.nbytes > STRETCH and all(
        each.type in (pyarrow.string(), pyarrow.large_string()) for each in columns
    ):
        # As one Python string, a long document would take up to four times its size again.
        cells = [memoryview(each[0].as_buffer()) for each in columns if each[0].is_valid]
        blocks: Any = (
            [b"\n", *(cell[at : at + BLOCK] for at in range(0, len(cell), BLOCK))] for cell in cells
        )
        tally.documents += 1
        yield from in_stretches(codecs.iterdecode(list(chain(*blocks))[1:], "utf-8"), numbers[0])
    else:
        yield from of_columns([each.to_pylist() for each in columns], numbers, tally, lacking(fields))
