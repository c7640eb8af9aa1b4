"""A shard's format, and the pieces in which it is read."""

import codecs
import gzip
import io
import lzma
import re
import stat
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, BinaryIO, Literal, cast

from humourkit.corpora.streaming.batches import BLOCK, UnreadableError
from humourkit.errors import InputError

PIECE_BYTES = 32 << 20
_SMALL = 1 << 20
_CODECS = {".gz": "gzip", ".zst": "zstd", ".zstd": "zstd", ".bz2": "bz2", ".xz": "xz"}
_JSON_LINES = (".jsonl", ".ndjson", ".json")
_RECORD = re.compile(rb'(\xef\xbb\xbf)?\s*\{\s*"')


@dataclass(frozen=True)
class DumpOptions:
    """How a dump's documents are read.

    Attributes:
        fields: The keys or columns that hold a document. Those that it has are joined with line breaks.
        encoding: That of its JSON Lines and text files.
    """

    fields: tuple[str, ...] = ("text", "content", "raw_content", "body")
    encoding: str = "utf-8"

    def __post_init__(self) -> None:
        if not self.fields or not all(self.fields) or len(set(self.fields)) < len(self.fields):
            raise InputError("Name each field once, as in --field text or --field title+content.")
        try:
            "".encode(self.encoding)
        except LookupError:
            raise InputError(
                f"Unknown encoding {self.encoding!r}. Try utf-8, gb18030, big5 or utf-16."
            ) from None

    @property
    def is_utf8(self) -> bool:
        """Whether the files can be read as they are."""
        return codecs.lookup(self.encoding).name in ("utf-8", "utf-8-sig")


@dataclass(frozen=True)
class Piece:
    """The lines or row groups of the shard at `path` that start from byte `start` and before `stop`."""

    path: str
    start: int
    stop: int
    size: int
    """The whole shard's, in bytes."""
    stamp: str
    """Changes whenever the shard does."""


def pieces_of(path: Path, options: DumpOptions) -> list[Piece]:
    """Return a shard's pieces, in order. One that is compressed or not UTF-8 cannot be divided."""
    status = path.stat()
    if not stat.S_ISREG(status.st_mode):
        raise InputError(f"{path} is a pipe or a device, and a scan reads only files.")
    size, divisible = status.st_size, path.suffix.lower() not in _CODECS and options.is_utf8
    step = PIECE_BYTES if divisible else size + 1
    # Absolute, because a worker may be in another folder.
    return [
        Piece(str(path.absolute()), start, min(size, start + step), size, stamp_of(path))
        for start in range(0, size or 1, step)
    ]


def stamp_of(path: Path) -> str:
    """Return a file's size and times. The second time changes even when a copy keeps the first."""
    status = path.stat()
    return f"{status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}"


def unpacked(file: BinaryIO, path: Path, options: DumpOptions) -> BinaryIO:
    """Return a shard's content as UTF-8, given its open `file`."""
    codec, stream = _CODECS.get(path.suffix.lower()), file
    if codec and not path.stat().st_size:
        raise UnreadableError("is empty, which a whole compressed file never is")
    if codec == "xz":
        stream = cast(BinaryIO, lzma.LZMAFile(file))  # noqa: SIM115 (The caller closes the file.)
    elif codec == "gzip":
        from isal import igzip

        # That is far quicker, but of a damaged file it loses the last half megabyte, which may be all.
        stream = (igzip if path.stat().st_size > _SMALL else gzip).open(file)
    elif codec:
        import pyarrow

        stream = io.BufferedReader(pyarrow.CompressedInputStream(file, codec), BLOCK)
    if not options.is_utf8:
        import pyarrow

        recoded: Any = pyarrow.transcoding_input_stream(
            pyarrow.PythonFile(stream, "r"), options.encoding, "utf-8"
        )
        stream = io.BufferedReader(recoded, BLOCK)
    return stream


def shard_format(path: Path, options: DumpOptions) -> Literal["jsonl", "parquet", "text"]:
    """Return the format that a shard's name says or, failing that, its first bytes."""
    suffix = Path(path.stem).suffix if path.suffix.lower() in _CODECS else path.suffix
    if suffix.lower() in _JSON_LINES:
        return "jsonl"
    if path.suffix.lower() == ".parquet":
        return "parquet"
    # Read as text, JSON would hide whatever it has escaped.
    with path.open("rb") as file, suppress(EOFError):
        opening = unpacked(file, path, options).read(64)
        return "jsonl" if _RECORD.match(opening) else "parquet" if opening[:5] == b"PAR1\x15" else "text"
    return "text"
