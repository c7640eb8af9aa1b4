"""Texts as a model is given them, and the language that they are in."""

import unicodedata
from collections.abc import Sequence

from humourkit.errors import InputError
from humourkit.text import is_cjk, normalise_all

LANGUAGES = ("en", "zh")


def as_read(text: str) -> str:
    """Without the differences that a reader cannot see, and that a model would charge for."""
    return unicodedata.normalize("NFC", text).replace("\xa0", " ").replace("\r\n", "\n").strip()


def check_language(language: str) -> None:
    if language not in LANGUAGES:
        raise InputError(f"--language must be {' or '.join(LANGUAGES)}, not {language!r}.")


def language_of(texts: Sequence[str], given: str | None = None) -> tuple[str, list[str]]:
    """The language of most of the texts, and a note if some are in the other."""
    if given is not None:
        check_language(given)
    chinese = is_cjk([text for text in normalise_all(texts) if text])
    language = given or ("zh" if 2 * chinese.sum() > len(chinese) else "en")
    others = int((chinese != (language == "zh")).sum())
    note = f"Read as {language}, though {others:,} of the rows seem not to be. Measure each language apart."
    return language, [note] if others else []
