"""A file's bytes, and those bytes as text."""

import gzip
import zlib
from pathlib import Path

import chardet

from humourkit.errors import InputError

LARGEST_FILE = 1 << 30
_ENCODINGS = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "ascii")
LEGACY_ENCODINGS = ("gb18030", "big5", "cp1252", "cp932", "cp949")


def check_size(size: int, where: str) -> None:
    if size > LARGEST_FILE:
        raise InputError(f"{where} is over the limit of {LARGEST_FILE >> 20:,} MiB, unpacked. Split it.")


def read_bytes(path: Path) -> bytes:
    try:
        check_size(path.stat().st_size, str(path))
        if path.suffix.lower() != ".gz":
            return path.read_bytes()
        with gzip.open(path) as unpacked:
            content = bytearray()
            while block := unpacked.read(1 << 24):
                content += block
                check_size(len(content), str(path))
        return bytes(content)
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise InputError(f"{path} is not a whole gzip file: {error}.") from None
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from None


def decode(content: bytes, encoding: str | None, where: str) -> tuple[str, str]:
    """The text, with no byte-order mark and with plain line ends, and its encoding."""
    detected = (
        encoding
        or chardet.detect(
            content,
            max_bytes=len(content) + 1,
            include_encodings=_ENCODINGS + LEGACY_ENCODINGS,
            prefer_superset=True,
            compat_names=False,
        )["encoding"]
    )
    try:
        text = content.decode(detected or "utf-8")
    except LookupError:
        raise InputError(f"Unknown encoding {encoding!r}. Try utf-8, gb18030, big5 or utf-16.") from None
    except UnicodeDecodeError as error:
        line = content.count(b"\n", 0, error.start) + 1
        raise InputError(
            f"{where}, line {line}: this is not {encoding} text."
            if encoding
            else f"{where} is not text in any one known encoding. It may be another format, such as a "
            "workbook or a picture, or mix two encodings. Save it as UTF-8, or name one with --encoding."
        ) from None
    # Files that were joined end to end have a mark at the start of each.
    text = text.lstrip("\ufeff").replace("\r\n", "\n").replace("\r", "\n").replace("\n\ufeff", "\n")
    return text, detected or "utf-8"
