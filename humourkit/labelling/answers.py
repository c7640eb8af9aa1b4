"""From a model's reply to labels with probabilities."""

import json
import math
import re
from bisect import bisect_right
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import accumulate
from typing import Any

import jsonschema

from humourkit.models import Reply, Token
from humourkit.prompts import MECHANISMS, NO_MECHANISM_CODE, Taxonomy, answer_schema, mechanism_codes

NO_MECHANISM = "none"
_KEY_OR_VALUE = re.compile(r'"(?P<key>\w+)"\s*:|\w+')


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
        # Replies are short and often alike, and validating one costs more than the rest of its request.
        self._values = lru_cache(4096)(self._validated)

    def read(self, reply: Reply) -> Answer:
        if reply.finish_reason == "length":
            raise UnusableReplyError("the reply was cut off at the token limit")
        if not reply.text:
            raise UnusableReplyError("the reply was empty")
        values, slots = self._values(reply.text), _slots(reply.tokens or ())
        named = [self._codes[code] for code in values[MECHANISMS]]
        # Whatever follows "none" only fills the places.
        named = named[: named.index(NO_MECHANISM) + 1] if NO_MECHANISM in named else named
        places = [_shares(slot, self._codes) for slot in slots.get(MECHANISMS, ())[: len(named)]]
        ranked = [{self._codes[code]: p for code, p in shares.items()} for shares in places if shares]
        probabilities = {
            mechanism.id: 1 - math.prod(1 - place[mechanism.id] for place in ranked)
            for mechanism in self._taxonomy.mechanisms
            if len(ranked) == len(named)
        }
        for bonus in self._taxonomy.bonuses:
            if bonus.id in slots and (shares := _shares(slots[bonus.id][0], "tf")):
                probabilities[bonus.id] = shares["t"]
        return Answer(
            primary=named[0],
            further=tuple(m.id for m in self._taxonomy.mechanisms if m.id in named and m.id != named[0]),
            bonuses=tuple(bonus.id for bonus in self._taxonomy.bonuses if values[bonus.id]),
            primary_probabilities=ranked[0] if places and places[0] else None,
            probabilities=probabilities or None,
        )

    def _validated(self, text: str) -> Mapping[str, Any]:
        ignored = "the server is ignoring the JSON schema"
        try:
            values: Mapping[str, Any] = json.loads(text)
            self._validator.validate(values)
        except ValueError:
            raise UnusableReplyError(f"the reply is not JSON, so {ignored}") from None
        except jsonschema.ValidationError as error:
            raise UnusableReplyError(f"{error.message[:120]}, so {ignored}") from None
        return values


def _slots(tokens: Sequence[Token]) -> dict[str, list[tuple[Token, str]]]:
    """For each of a key's values, the token in which it starts, and what that token holds before it."""
    starts = [0, *accumulate(len(token.text) for token in tokens)]
    slots: dict[str, list[tuple[Token, str]]] = {}
    key = ""
    for found in _KEY_OR_VALUE.finditer("".join(token.text for token in tokens)):
        if found["key"]:
            key = found["key"]
        else:
            at = bisect_right(starts, found.start()) - 1
            slots.setdefault(key, []).append((tokens[at], tokens[at].text[: found.start() - starts[at]]))
    return slots


def _shares(slot: tuple[Token, str], initials: Collection[str]) -> dict[str, float] | None:
    """The probability of each allowed value, known by its first character, among the allowed ones."""
    token, lead = slot
    if len(alternatives := token.alternatives) < 2:
        return None
    mass = dict.fromkeys(initials, 0.0)
    for text, logprob in alternatives:
        if (initial := _initial(text, lead)) in mass and logprob <= 0:
            mass[initial] += math.exp(logprob)
    total = sum(mass.values())
    return {initial: share / total for initial, share in mass.items()} if total else None


@lru_cache(4096)
def _initial(text: str, lead: str) -> str:
    """The first character of the value that a token would start after `lead`, if it would start one."""
    text, lead = text.lstrip(), lead.strip()
    value = text[len(lead) :].lstrip() if text.startswith(lead) else ""
    spelt = "true".startswith(value[:4]) or "false".startswith(value[:5]) or not value[1:2].isalnum()
    return value[:1] if spelt else ""
