"""The words of the page and the workbook, in each language."""

import json
from pathlib import Path

PAGE = Path(__file__).parent / "web" / "page"


def words_in(language: str) -> dict[str, str]:
    words: dict[str, str] = json.loads((PAGE / "wording.json").read_text(encoding="utf-8"))[language]
    return words
