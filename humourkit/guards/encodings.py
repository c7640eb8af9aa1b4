"""Every text that some bytes may be, under any encoding and with escapes undone.

The corpus reader has to choose one encoding. The gate checks them all, so it never has to choose.
"""

import codecs
import html
import re
import unicodedata
from contextlib import suppress
from urllib.parse import unquote_to_bytes

import chardet
import regex

from humourkit.corpora.files import LEGACY_ENCODINGS
from humourkit.errors import InputError

_MARKS = {
    "utf-32": (codecs.BOM_UTF32_LE, codecs.BOM_UTF32_BE),
    "utf-16": (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE),
}
_WIDE = ("utf-16-le", "utf-16-be", "utf-32-le", "utf-32-be")
# Text in another encoding is valid UTF-8 only by chance, and no chance lasts for this many bytes.
_BEYOND_CHANCE = 200
# These can hold text that no encoding shows: PDF, RTF, zip, Office, Parquet, bzip2, xz and Zstandard.
_CONTAINER = re.compile(
    rb"%PDF-|\{\\rtf|PK\x03\x04|\xd0\xcf\x11\xe0|PAR1\x15|BZh\d1AY|\xfd7zXZ|\x28\xb5\x2f\xfd"
)
_NOT_TEXT = regex.compile(r"[\x00-\x06\x0e-\x19]")
_NOT_IN_USE = regex.compile(r"[\x00-\x06\x0e-\x19\p{Co}\p{Cn}]")


def encodings_of(content: bytes) -> list[str]:
    """Return the encodings in which all of `content` is text, Unicode first. A binary file has none."""
    if _CONTAINER.match(content):
        return []
    if marked := next((name for name, marks in _MARKS.items() if content.startswith(marks)), None):
        return [marked] if _decodes(content, marked, _NOT_TEXT) else []
    try:
        text = content.decode("utf-8")
    except UnicodeDecodeError:
        text = None
    if text is None or "\0" in text or "\x1b$" in text:  # The last is how ISO-2022 starts.
        detected = chardet.detect(content, compat_names=False)["encoding"] or "utf-8"
        found, others = [], ["utf-8", *LEGACY_ENCODINGS, *_WIDE, codecs.lookup(detected).name]
    else:
        found = ["utf-8"]
        # Windows-1252 that is valid UTF-8 is garbled already.
        double_byte = [name for name in LEGACY_ENCODINGS if name != "cp1252"]
        others = double_byte if 0 < len(content) - len(text) < _BEYOND_CHANCE else []
        others += _WIDE if len(content) < _BEYOND_CHANCE else ()
    for name in dict.fromkeys(others):
        # Nearly any bytes decode as UTF-16, so it, like a rival to UTF-8, must give characters in use.
        unlikely = name in _WIDE or found[:1] == ["utf-8"]
        if _decodes(content, name, _NOT_IN_USE if unlikely else _NOT_TEXT):
            found.append(name)
    return found


def texts_in(content: bytes) -> dict[str, str]:
    """Return `content` as text with plain line ends, by each encoding that it or a part of it may be in."""
    names = encodings_of(content)
    if names and names[0] != "utf-8":  # Files get joined end to end, whatever their encodings.
        names += ["utf-8"] if names[0] in _MARKS else ["utf-8", *LEGACY_ENCODINGS]
    texts = {name: content.decode(name, "replace").replace("\ufeff", "") for name in dict.fromkeys(names)}
    return {name: text.replace("\r\n", "\n").replace("\r", "\n") for name, text in texts.items()}


def _decodes(content: bytes, encoding: str, forbidden: "regex.Pattern[str]") -> bool:
    try:
        return not forbidden.search(content.decode(encoding))
    except UnicodeError:
        return False


_MOST_LAYERS = 50
# A string inside a string doubles its backslashes, so any number of them counts as one.
_ESCAPE = re.compile(
    r"""(?=[\\%&])(?:
    (?<!\\)(?:
        (?P<units>(?:(?:\\++|%)u[0-9a-fA-F]{4})+)
      | \\++(?P<point>[uUx]\{[0-9a-fA-F]{1,8}\}|U[0-9a-fA-F]{8})
      | \\++N\{(?P<name>[\w -]{1,90})\}
      | (?P<bytes>(?:\\++(?:x[0-9a-fA-F]{2}|0?[0-3][0-7]{2}))+)
      | \\++(?P<character>[nrtfv"'`/\\])
    )
  | (?P<percent>(?:%[0-9a-fA-F]{2})+)
  | &\#?\w{1,32};?
    )""",
    re.VERBOSE,
)
_SPACES = {"n": "\n", "r": "\n", "t": "\t", "f": " ", "v": " "}


def unescaped(text: str) -> str:
    """Return `text` with every layer of backslash escapes, percent-encoding and HTML entities undone."""
    if "\\" not in text and "%" not in text and "&" not in text:
        return text
    for _ in range(_MOST_LAYERS):
        before, text = text, _ESCAPE.sub(_meaning, text)
        if text == before:
            return text
    raise InputError(f"The text {text[:40]!r} is escaped more than {_MOST_LAYERS} times over.")


def _meaning(escape: re.Match[str]) -> str:
    if units := escape["units"]:
        return bytes.fromhex(re.sub(r"[\\%u]", "", units)).decode("utf-16-be", "replace")
    if codes := escape["bytes"]:
        numbers = (int(c[1:], 16) if c[0] == "x" else int(c, 8) for c in codes.split("\\") if c)
        return _as_text(bytes(numbers)) or escape[0]
    if percent := escape["percent"]:
        # In "100%face" there is no escape.
        content = unquote_to_bytes(percent)
        return percent if len(content) == 1 and not content.isascii() else _as_text(content)
    if character := escape["character"]:
        return _SPACES.get(character, character)
    with suppress(KeyError, ValueError, OverflowError):
        if point := escape["point"]:
            return chr(int(point[1:].strip("{}"), 16))
        if name := escape["name"]:
            return unicodedata.lookup(name)
    return html.unescape(escape[0])


def _as_text(content: bytes) -> str:
    """Escaped bytes are UTF-8, or else GBK in a long run, or else code points as Python has them."""
    for encoding in ("utf-8", "gb18030") if len(content) >= 4 else ("utf-8",):
        with suppress(UnicodeDecodeError):
            return content.decode(encoding)
    return content.decode("latin-1")
