"""What escapes and entities stand for."""

import html
import re
import unicodedata
from contextlib import suppress
from urllib.parse import unquote_to_bytes

from humourkit.errors import InputError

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
    """The text with every layer of backslash escapes, percent-encoding and HTML entities undone."""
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
