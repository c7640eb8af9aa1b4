"""Texts as a model is given them, and the language that they are in."""

import unicodedata
from collections.abc import Sequence

from humourkit.languages import detect_language
from humourkit.models.interface import Scorer


def as_read(text: str) -> str:
    """Without the differences that a reader cannot see, and that a model would charge for."""
    return unicodedata.normalize("NFC", text).replace("\xa0", " ").replace("\r\n", "\n").strip()


_COMMON_CHINESE = "我们今天在学校看到一个很好笑的朋友"


def model_fields(scorer: Scorer, bos: bool) -> dict[str, str]:
    used = bos and scorer.tokenizer.bos_token_id is not None
    return {"model": scorer.name, "engine": scorer.engine, "bos": "yes" if used else "no"}


def model_notes(scorer: Scorer, texts: Sequence[str], bos: bool, borrowing: int = 0) -> list[str]:
    notes = []
    if bos and scorer.tokenizer.bos_token_id is None:
        notes.append(f"{scorer.name} has no BOS token, so the first token that it reads has no score.")
    spelt = scorer.tokenizer(_COMMON_CHINESE, add_special_tokens=False, verbose=False)["input_ids"]
    if len(spelt) > 1.15 * len(_COMMON_CHINESE) and detect_language(texts)[0].code == "zh":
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
