"""Texts as a model is given them, and the language that they are in."""

import unicodedata
from collections.abc import Sequence

from humourkit.errors import InputError
from humourkit.models.interface import Scorer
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


_COMMON_CHINESE = "我们今天在学校看到一个很好笑的朋友"


def model_fields(scorer: Scorer, bos: bool) -> dict[str, str]:
    used = bos and scorer.tokenizer.bos_token_id is not None
    return {"model": scorer.name, "engine": scorer.engine, "bos": "yes" if used else "no"}


def model_notes(scorer: Scorer, texts: Sequence[str], bos: bool, borrowing: int = 0) -> list[str]:
    notes = []
    if bos and scorer.tokenizer.bos_token_id is None:
        notes.append(f"{scorer.name} has no BOS token, so the first token that it reads has no score.")
    spelt = scorer.tokenizer(_COMMON_CHINESE, add_special_tokens=False, verbose=False)["input_ids"]
    if len(spelt) > 1.15 * len(_COMMON_CHINESE) and language_of(texts)[0] == "zh":
        notes.append(
            f"{scorer.name} spells even common Chinese characters in bytes, so it knows little Chinese and "
            "these figures mean little. Choose a model that reads Chinese with --model."
        )
    if borrowing:
        notes.append(
            f"In {borrowing:,} of the rows, the punchline's first token also holds the punctuation "
            "before it, which is counted with the punchline."
        )
    return notes
