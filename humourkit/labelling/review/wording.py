"""The words of the page and the workbook, in each language."""

import json
from pathlib import Path

from humourkit.errors import InputError

PAGE = Path(__file__).parent / "web" / "page"
LANGUAGES = ("zh", "en")


def check_language(language: str | None) -> None:
    if language not in (None, *LANGUAGES):
        raise InputError(f"--language must be {' or '.join(LANGUAGES)}. Got {language!r}.")


def words_in(language: str) -> dict[str, str]:
    words: dict[str, str] = json.loads((PAGE / "wording.json").read_text(encoding="utf-8"))[language]
    return words
