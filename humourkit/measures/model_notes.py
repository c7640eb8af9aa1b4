"""What a result must say about the model that made it."""

from collections.abc import Sequence

from humourkit.measures.texts import language_of
from humourkit.models.scoring import Scorer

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
