"""How many tokens a text can take when the tokenizer is unknown, and what a server's own counts then show."""

import math
import re
from typing import Literal

_WIDE = re.compile("[\u2e80-\U0003ffff]")
_WORD = re.compile("[A-Za-z]+")
_REPEATS = re.compile(r"(.{1,4}?)\1{2,}", re.DOTALL)
# No model's context is smaller, so an unknown server's count below this is a filler, or omits cached tokens.
_SMALLEST_CONTEXT = 128
# A gateway's back ends may wrap one prompt in templates of slightly different lengths.
_JITTER = 32
_USUAL_CONTEXTS = tuple(2**power for power in range(11, 19))
Cuts = Literal["never", "maybe", "yes"]
"""Whether a server shortens a prompt that does not fit. One that is not recognised may."""


def likely_tokens(text: str) -> int:
    """Return about how many tokens a recent model, which knows Chinese, takes for a text."""
    wide = len(_WIDE.findall(text))
    return math.ceil(0.75 * wide + (len(text) - wide) / 4)


def most_tokens(text: str) -> int:
    """Return the most tokens that any model takes for a text, which is one for each byte."""
    return len(text.encode(errors="replace"))


def fewest_tokens(text: str) -> int:
    """Return a count that is well under any model's for a text. One token can hold a long repeat."""
    text = _REPEATS.sub(r"\1", text)
    return int(0.4 * len(_WIDE.findall(text)) + 0.6 * len(_WORD.findall(text)))


class CutWatch:
    """Tells from a server's token counts whether it read the whole of each request under one prompt.

    Unless it never `cuts`, it is also doubted at the lengths that Ollama cuts to.
    """

    def __init__(self, prompt: str, cuts: Cuts) -> None:
        self._cuts = cuts
        # What is known of the prompt's own length. Each request that was read whole narrows it.
        self._least, self._most, self._longest = fewest_tokens(prompt), math.inf, 0

    def was_cut(self, text: str, read: int | None, written: int | None, context: int | None) -> bool:
        """Return whether a request for `text` lost tokens, given the counts and any known context size."""
        if not read or (read < _SMALLEST_CONTEXT and self._cuts != "yes"):
            return False
        most = most_tokens(text)
        # The bound from bytes is quick, and clears nearly every request.
        if read < self._least + most and read < self._least + fewest_tokens(text):
            return True
        if context and read + (written or 1) >= context:  # The start goes as the answer grows, too.
            return True
        for size in ((context,) if context else _USUAL_CONTEXTS) if self._cuts != "never" else ():
            filled = size - 1 <= read <= size and read >= self._longest
            halved = read == size // 2 + 2 and self._most + most >= size
            if filled or halved:
                return True
        self._least, self._most = max(self._least, read - most - _JITTER), min(self._most, read)
        self._longest = max(self._longest, read)
        return False
