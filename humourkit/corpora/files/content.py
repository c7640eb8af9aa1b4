"""A file's bytes, and those bytes as text."""

import gzip
import re
import zlib
from pathlib import Path

import chardet

from humourkit.errors import InputError

LARGEST_FILE = 1 << 30
_ENCODINGS = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "ascii")
LEGACY_ENCODINGS = ("gb18030", "big5", "cp1252", "cp932", "cp949")

# What text in a double-byte encoding becomes in Windows-1252, and what English becomes in the wrong one.
_PAIRED = re.compile(r"[¡-þ]{2,}|â€.|[^\0-\x7f\xa0…—]{4,}|(?<=[A-Za-z])¡|¡(?=[@-~](?![a-z]))")
_STRAY = re.compile(r"[^\0-\xff‘’“”…–—―，。！？：；（）、￡\u3000]")
_WRONG_APOSTROPHE = re.compile(r"(?<=[A-Za-z])[^\0-\x7f\w\s‘’´–—―”]{1,2}(?:[smtd]|re|ll|ve)\b")
_EAST_ASIAN_WORD = re.compile(r"[\u3040-\ud7af]{2}")


def format_of(path: Path) -> str:
    return Path(path.name.lower().removesuffix(".gz")).suffix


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


def check_not_garbled(text: str, encoding: str, where: str) -> None:
    """Stop if a detected encoding gave nonsense, as it can when English leaves it little to go by."""
    if encoding == "cp1252":
        found = list(_PAIRED.finditer(text))
        foreign = len(text) - len(text.encode("ascii", "ignore"))
        first = found[0] if 2 * sum(len(match[0]) for match in found) > foreign else None
    else:
        first = None if _EAST_ASIAN_WORD.search(text) else _STRAY.search(text)
    if first := first or _WRONG_APOSTROPHE.search(text):
        line, shown = text.count("\n", 0, first.start()) + 1, text[max(0, first.start() - 10) :][:30]
        raise InputError(
            f"{where}: its encoding is unclear. Read as {encoding}, line {line} has {shown!r}. "
            f"Save it as UTF-8, or pass --encoding with one of {', '.join(LEGACY_ENCODINGS)}."
        )
