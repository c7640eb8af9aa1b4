"""Every encoding that some bytes may be in. The gate checks them all, so it never has to choose."""

import codecs
import re

import chardet
import regex

from humourkit.corpora.files import LEGACY_ENCODINGS

_MARKS = {
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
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
    """The encodings in which all of the content is text, Unicode first. A binary file has none."""
    if _CONTAINER.match(content):
        return []
    if marked := next((name for mark, name in _MARKS.items() if content.startswith(mark)), None):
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
    """The content as text, with plain line ends, by each encoding that it or a part of it may be in."""
    names = encodings_of(content)
    if names and names[0] != "utf-8":  # Files get joined end to end, whatever their encodings.
        names += ["utf-8"] if names[0] in _MARKS.values() else ["utf-8", *LEGACY_ENCODINGS]
    texts = {name: content.decode(name, "replace").replace("\ufeff", "") for name in dict.fromkeys(names)}
    return {name: text.replace("\r\n", "\n").replace("\r", "\n") for name, text in texts.items()}


def _decodes(content: bytes, encoding: str, forbidden: "regex.Pattern[str]") -> bool:
    try:
        return not forbidden.search(content.decode(encoding))
    except UnicodeError:
        return False
