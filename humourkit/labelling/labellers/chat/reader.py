"""From a chat model's reply to an answer: its labels, and each probability that can be known closely."""

import json
import math
import re
from bisect import bisect_right
from collections.abc import Collection, Mapping, Sequence
from functools import lru_cache
from itertools import accumulate
from typing import Any, NamedTuple

import jsonschema

from humourkit.labelling.answers import NO_MECHANISM, Answer
from humourkit.models import Reply, Token
from humourkit.prompts import MECHANISMS, NO_MECHANISM_CODE, Taxonomy, answer_schema, mechanism_codes

LARGEST_ERROR = 0.02
"""A probability is stored only if the tokens that the server left out cannot move it by more."""
# More tokens than can begin one value in any vocabulary that we have seen: `f`, `fal`, ` false` and so on.
_SPELLINGS = 16
# A probability below about this is lost in 32 bits, so a server's "impossible" means no more than it.
_UNDERFLOW = -80
_KEY_OR_VALUE = re.compile(r'"(?P<key>\w+)"\s*:|\w+')
_FENCED = re.compile(r"```(?:json)?\s*(\{[^`]*\})\s*```", re.IGNORECASE)


class UnusableReplyError(Exception):
    """A reply that is not an answer. It is recorded as a failure, never as "no mechanism"."""


class _Slot(NamedTuple):
    value: str
    token: Token
    lead: str
    """What the token holds before the value starts."""


class _Shares(NamedTuple):
    by_initial: dict[str, float]
    error: float


class AnswerReader:
    """Reads replies that follow a taxonomy's answer schema."""

    def __init__(self, taxonomy: Taxonomy) -> None:
        self._taxonomy, schema = taxonomy, answer_schema(taxonomy)
        schema["properties"][MECHANISMS]["minItems"] = 1  # A model that no schema holds may not fill up.
        self._validator = jsonschema.Draft202012Validator(schema)
        self._places = schema["properties"][MECHANISMS]["maxItems"]
        self._codes = {**mechanism_codes(taxonomy), NO_MECHANISM_CODE: NO_MECHANISM}
        # Replies are short and often alike, and validating one costs more than the rest of its request.
        self._values = lru_cache(4096)(self._validated)

    def read(self, reply: Reply) -> Answer:
        """Return a reply's labels, with probabilities if it has logprobs, or raise UnusableReplyError."""
        if reply.finish_reason == "length":
            raise UnusableReplyError("the reply was cut off at the token limit, as when a model thinks first")
        values = self._values(_answer_in(reply))
        slots = _slots(reply.tokens or (), values)
        named = [self._codes[code] for code in values[MECHANISMS]]
        # Whatever follows "none" only fills the places.
        named = named[: named.index(NO_MECHANISM) + 1] if NO_MECHANISM in named else named
        places = [_shares(slot, self._codes, reply) for slot in slots.get(MECHANISMS, ())[: len(named)]]
        ranked = [{self._codes[code]: p for code, p in place.by_initial.items()} for place in places]
        ended = named[-1] == NO_MECHANISM or len(named) == self._places
        probabilities = {
            mechanism.id: 1 - math.prod(1 - place[mechanism.id] for place in ranked)
            for mechanism in self._taxonomy.mechanisms
            if places and ended and sum(place.error for place in places) <= LARGEST_ERROR
        }
        for bonus in self._taxonomy.bonuses if slots else ():
            if (shares := _shares(slots[bonus.id][0], "tf", reply)).error <= LARGEST_ERROR:
                probabilities[bonus.id] = shares.by_initial["t"]
        return Answer(
            primary=named[0],
            further=tuple(m.id for m in self._taxonomy.mechanisms if m.id in named and m.id != named[0]),
            bonuses=tuple(bonus.id for bonus in self._taxonomy.bonuses if values[bonus.id]),
            primary_probabilities=ranked[0] if places and places[0].error <= LARGEST_ERROR else None,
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


def _after_thinking(text: str) -> str:
    return text.rpartition("</think>")[2].partition("<think>")[0]


def _answer_in(reply: Reply) -> str:
    """The reply's JSON. Thinking counts only where it is nothing else, since a draft is no answer."""
    if text := _after_thinking(reply.text or "").strip():
        return [text, *(found[1] for found in _FENCED.finditer(text))][-1]
    thinking = (reply.reasoning or "").strip()
    if fenced := _FENCED.fullmatch(thinking):
        return fenced[1]
    if not thinking.startswith("{"):
        raise UnusableReplyError("the reply was empty")
    return thinking


def _slots(tokens: Sequence[Token], values: Mapping[str, Any]) -> dict[str, list[_Slot]]:
    """Where each key's values start among the tokens. Nothing, unless they end with this very answer."""
    spelt, starts = "".join(token.text for token in tokens), [0, *accumulate(len(t.text) for t in tokens)]
    rest = spelt.rpartition("</think>")[2]
    final = _after_thinking(rest)
    if "{" not in final:
        return {}
    start = len(spelt) - len(rest) + final.rindex("{")
    slots, key = dict[str, list[_Slot]](), ""
    for found in _KEY_OR_VALUE.finditer(spelt[: start + len(spelt[start:].partition("}")[0])], start):
        if found["key"]:
            key = found["key"]
        else:
            at = bisect_right(starts, found.start()) - 1
            lead = tokens[at].text[: found.start() - starts[at]]
            slots.setdefault(key, []).append(_Slot(found[0], tokens[at], lead))
    said = {key: value if isinstance(value, list) else [str(value).lower()] for key, value in values.items()}
    return slots if said == {key: [slot.value for slot in own] for key, own in slots.items()} else {}


def _shares(slot: _Slot, initials: Collection[str], reply: Reply) -> _Shares:
    """The probability of each allowed value, known by its first character, among the allowed ones.

    The error is the most that the tokens which are not listed could change any of them by.
    """
    listed, mass = slot.token.alternatives, dict.fromkeys(initials, 0.0)
    logprobs = [logprob for _, logprob in listed]
    # With one possible token, a server shows what it picked, and not what the model thought.
    if sum(logprob > _UNDERFLOW for logprob in logprobs) < 2 or max(logprobs) > 1e-3:
        return _Shares(mass, math.inf)
    for text, logprob in listed:
        if (initial := _initial(text, slot.lead)) in mass:
            mass[initial] += math.exp(logprob * reply.sharpened_by)
    least, unseen = math.exp(max(min(logprobs), _UNDERFLOW) * reply.sharpened_by), 0.0
    if len(listed) >= reply.whole_below:
        unseen = _SPELLINGS * len(mass) * least
        if reply.sharpened_by == 1:
            unseen = min(unseen, max(0.0, 1 - math.fsum(map(math.exp, logprobs))))
    if not (seen := sum(mass.values())):
        return _Shares(mass, math.inf)
    # A value that is not listed is unlikely, but not impossible.
    missing = [initial for initial, share in mass.items() if not share]
    mass |= {initial: min(least, unseen / len(missing)) / 2 for initial in missing}
    total = sum(mass.values())
    return _Shares({initial: share / total for initial, share in mass.items()}, unseen / (seen + unseen))


@lru_cache(4096)
def _initial(text: str, lead: str) -> str:
    """The first character of the value that a token would start after `lead`, if it would start one."""
    text, lead = text.lstrip(), lead.strip()
    value = text[len(lead) :].lstrip() if text.startswith(lead) else ""
    spelt = "true".startswith(value[:4]) or "false".startswith(value[:5]) or not value[1:2].isalnum()
    return value[:1] if spelt else ""
