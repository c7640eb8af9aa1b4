"""From a model's reply to labels with probabilities."""

import json
import math
import re
from bisect import bisect_right
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from itertools import accumulate

import jsonschema

from humourkit.models import Reply, Token
from humourkit.prompts import NO_MECHANISM_CODE, PRIMARY, Taxonomy, answer_schema, mechanism_codes

NO_MECHANISM = "none"
_VALUE_START = re.compile(r'"(\w+)"\s*:\s*"?')


@dataclass(frozen=True)
class Answer:
    primary: str
    """A mechanism's id, or `none`."""
    further: tuple[str, ...]
    bonuses: tuple[str, ...]
    primary_probabilities: Mapping[str, float] | None
    """Over the mechanisms and `none`. None when the model gave no probabilities."""
    probabilities: Mapping[str, float] | None
    """For each category, that the model calls it present."""
    unsure: bool = False
    note: str = ""

    @property
    def mechanisms(self) -> tuple[str, ...]:
        return self.further if self.primary == NO_MECHANISM else (self.primary, *self.further)

    @property
    def labels(self) -> tuple[str, ...]:
        """Every category that is present."""
        return self.mechanisms + self.bonuses


class UnusableReplyError(Exception):
    """A reply that is not an answer. It is recorded as a failure, never as "no mechanism"."""


class AnswerReader:
    def __init__(self, taxonomy: Taxonomy) -> None:
        self._taxonomy = taxonomy
        self._validator = jsonschema.Draft202012Validator(answer_schema(taxonomy))
        self._codes = {**mechanism_codes(taxonomy), NO_MECHANISM_CODE: NO_MECHANISM}

    def read(self, reply: Reply) -> Answer:
        if reply.finish_reason == "length":
            raise UnusableReplyError("the reply was cut off at the token limit")
        if not reply.text:
            raise UnusableReplyError("the reply was empty")
        ignored = "the server is ignoring the JSON schema"
        try:
            values = json.loads(reply.text)
            self._validator.validate(values)
        except ValueError:
            raise UnusableReplyError(f"the reply is not JSON, so {ignored}") from None
        except jsonschema.ValidationError as error:
            raise UnusableReplyError(f"{error.message[:120]}, so {ignored}") from None
        primary = self._codes[values[PRIMARY]]
        slots = _slots(reply.tokens or ())
        codes = _shares(slots.get(PRIMARY), self._codes)
        flags = {c.id: _shares(slots.get(c.id), "tf") for c in self._taxonomy.categories}
        return Answer(
            primary=primary,
            further=tuple(m.id for m in self._taxonomy.mechanisms if values[m.id] and m.id != primary),
            bonuses=tuple(bonus.id for bonus in self._taxonomy.bonuses if values[bonus.id]),
            primary_probabilities={self._codes[code]: p for code, p in codes.items()} if codes else None,
            probabilities={name: shares["t"] for name, shares in flags.items() if shares} or None,
        )


def _slots(tokens: Sequence[Token]) -> dict[str, tuple[Token, str]]:
    """For each key, the token in which its value starts, and what that token holds before the value."""
    starts = [0, *accumulate(len(token.text) for token in tokens)]
    slots = {}
    for key in _VALUE_START.finditer("".join(token.text for token in tokens)):
        if (at := bisect_right(starts, key.end()) - 1) < len(tokens):
            slots[key[1]] = tokens[at], tokens[at].text[: key.end() - starts[at]]
    return slots


def _shares(slot: tuple[Token, str] | None, initials: Collection[str]) -> dict[str, float] | None:
    """The probability of each allowed value, known by its first character, among the allowed ones."""
    if slot is None or len(slot[0].alternatives) < 2:
        return None
    token, lead = slot
    mass, lead = dict.fromkeys(initials, 0.0), lead.strip()
    for alternative in token.alternatives:
        text, logprob = str(alternative.get("token")).lstrip(), alternative.get("logprob")
        value = text[len(lead) :].lstrip() if text.startswith(lead) else ""
        spelt = "true".startswith(value[:4]) or "false".startswith(value[:5]) or not value[1:2].isalnum()
        if value and value[0] in mass and spelt and isinstance(logprob, int | float) and logprob <= 0:
            mass[value[0]] += math.exp(logprob)
    total = sum(mass.values())
    return {initial: share / total for initial, share in mass.items()} if total else None
