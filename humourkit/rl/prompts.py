"""The prompts that a model is trained on, and those held out to judge it. All of them pass the leak gate."""

import tomllib
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from humourkit.corpora import Corpora, Selection, as_selection
from humourkit.errors import InputError
from humourkit.guards import LeakError, Prompt, check_leakage
from humourkit.signature import digest
from humourkit.text import normalise_all

SHIPPED = Path(__file__).parent / "data" / "prompts.toml"
_FEWEST, _MOST_HELD_OUT = 8, 32


@dataclass(frozen=True)
class PromptSplit:
    """The prompts to train on, and the others. Every run on the same prompts splits them alike."""

    training: tuple[str, ...]
    held_out: tuple[str, ...]


def split_prompts(source: Corpora | None, language: str) -> PromptSplit:
    """Hold out a quarter of the distinct prompts in `source`, up to 32. None takes the language's own."""
    given = _shipped(language) if source is None else [t for p in as_selection(source).parts for t in p.texts]
    given = [text.encode("utf-8", "replace").decode().strip() for text in given]
    distinct = {plain: text for plain, text in zip(normalise_all(given), given, strict=True) if plain}
    if len(distinct) < _FEWEST:
        raise InputError(f"A run needs {_FEWEST} different prompts, and there are {len(distinct)}.")
    drawn = [distinct[plain] for plain in sorted(distinct, key=digest)]
    held = min(_MOST_HELD_OUT, len(drawn) // 4)
    return PromptSplit(tuple(drawn[held:]), tuple(drawn[:held]))


def refuse_leaks(split: PromptSplit, others: Sequence[Prompt], evaluated: Selection) -> None:
    """Raise LeakError if a prompt, or one of `others`, gives away a row of the `evaluated` corpora."""
    own = Prompt.from_text("\n\n".join((*split.training, *split.held_out)), "the training prompts")
    if not (check := check_leakage([own, *others], evaluated)).passed:
        raise LeakError(check)


def _shipped(language: str) -> list[str]:
    own = tomllib.loads(SHIPPED.read_text(encoding="utf-8")).get(language)
    if own is None:
        raise InputError("The proxy is for neither Chinese nor English, so give your own --prompts.")
    return [own["request"].format(topic) for topic in own["topics"]]
