"""A file's bytes, and those bytes as text."""

import gzip
import re
import zlib
from functools import partial
from pathlib import Path

import chardet

from humourkit.errors import InputError

LARGEST_FILE = 1 << 30
SCAN_INSTEAD = "To seek jokes inside documents, use `humourkit audit contamination CORPUS --in FILES`."
LEGACY_ENCODINGS = ("gb18030", "big5", "cp1252", "cp932", "cp949")
_ENCODINGS = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "ascii", *LEGACY_ENCODINGS)
_detect = partial(chardet.detect, include_encodings=_ENCODINGS, prefer_superset=True, compat_names=False)
MISDECODED = re.compile(
    r"¡[£¥-ª\xad-±]|[a-z]¡|¡X |£[¬º¿¡]|(?!(.)\1)[¡-¶¸-ÖØ-þ]{4}|[‚ƒ][‚ƒ”•¡-þ]"  # Read as Windows-1252.
    r"|[a-zI][＊∼ˇ](?![a-z]{3})|[a-zI,.][갽갿乫乭]"  # English quotes, in the wrong double-byte encoding.
)


def format_of(path: Path) -> str:
    """Return the ending that tells a file's format, such as `.csv` for `JOKES.CSV.gz`."""
    return Path(path.name.lower().removesuffix(".gz")).suffix


def check_size(size: int, where: str) -> None:
    """Raise InputError if `size` bytes are more than the file `where` may hold."""
    if size > LARGEST_FILE:
        raise InputError(
            f"{where} is over the limit of {LARGEST_FILE >> 20:,} MiB, unpacked. Split it. {SCAN_INSTEAD}"
        )


def read_bytes(path: Path) -> bytes:
    """Return a file's content, unpacked if its name ends in `.gz`."""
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
    """Return the text, with no byte-order mark and with plain line ends, and the encoding that gave it."""
    detected = encoding or _detect(content, max_bytes=len(content) + 1)["encoding"] or "utf-8"
    try:
        text = content.decode(detected)
    except LookupError:
        raise InputError(f"Unknown encoding {encoding!r}. Try utf-8, gb18030, big5 or utf-16.") from None
    except UnicodeDecodeError as error:
        line = content.count(b"\n", 0, error.start) + 1
        raise InputError(
            f"{where}, line {line}: this is not {detected} text. The file may be another format, "
            "or mix two encodings. Save it as UTF-8, or name its encoding with --encoding."
        ) from None
    # Files that were joined end to end have a mark at the start of each.
    return text.lstrip("\ufeff").replace("\r\n", "\n").replace("\r", "\n").replace("\n\ufeff", "\n"), detected


def read_text(path: Path, encoding: str | None) -> tuple[str, list[str]]:
    """Return a file's text, less any code fence round it, and a note if its encoding was a guess."""
    text, used = decode(read_bytes(path), encoding, str(path))
    if text[-20:].rstrip().endswith("\n```") and text.count("```") == 1 + text.startswith("```"):
        text = re.sub(r"\A```.*", "", text.rstrip()[:-3])
    if encoding or used.startswith("utf") or text.isascii():
        return text, []
    if mark := MISDECODED.search(text):
        raise InputError(
            f"{path}: its encoding is unclear, for as {used} it has {mark[0]!r}. "
            f"Save it as UTF-8, or pass --encoding with one of {', '.join(LEGACY_ENCODINGS)}."
        )
    return text, [f"Read as {used}. If the text looks wrong, pass --encoding."]
