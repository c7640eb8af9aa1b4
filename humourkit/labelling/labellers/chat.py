"""A chat model as a labeller: keeping its engine busy, and reading labels and probabilities from replies."""

import asyncio
import json
import math
import re
from bisect import bisect_right
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict, dataclass, replace
from functools import cached_property, lru_cache
from itertools import accumulate
from typing import Any

import jsonschema

from humourkit.errors import ModelError
from humourkit.guards import Prompt, prompts_of
from humourkit.labelling.answers import NO_MECHANISM, Answer
from humourkit.labelling.labellers import LABELLERS
from humourkit.labelling.labellers.interface import (
    Configuration,
    Labeller,
    LabellerChoice,
    Outcome,
    Pace,
    Question,
    texts_in,
)
from humourkit.models import (
    Endpoint,
    Engine,
    Preset,
    Reply,
    Request,
    RequestError,
    Sampling,
    Token,
    find_preset,
    locate,
)
from humourkit.prompts import (
    MECHANISMS,
    NO_MECHANISM_CODE,
    Taxonomy,
    answer_schema,
    instructions_for,
    mechanism_codes,
    messages_for,
)
from humourkit.signature import digest

# A run gives up after this many failures in a row: before its first answer, and after it.
_OPENING_PATIENCE, _PATIENCE = 3, 20
_KEY_OR_VALUE = re.compile(r'"(?P<key>\w+)"\s*:|\w+')


class ChatLabeller(Labeller):
    """Asks a chat model about every category, in this process or on a server."""

    def __init__(self, choice: LabellerChoice) -> None:
        super().__init__(choice)
        model = choice.model
        self._preset = (
            model
            if isinstance(model, Preset)
            else find_preset(model, choice.base_url, choice.settings, LABELLERS)
        )
        self._reader = AnswerReader(self.taxonomy)
        self._sampling = Sampling(
            temperature=float(choice.temperature),
            seed=choice.seed,
            top_logprobs=max(0, choice.top_logprobs),
            max_tokens=80 + 20 * len(self.taxonomy.categories),
        )

    @cached_property
    def _endpoint(self) -> Endpoint:
        """Sought late, so that a prompt which leaks never reaches for a server."""
        return locate(self._preset)

    @cached_property
    def configuration(self) -> Configuration:
        """The model as its server names it, with the prompt, the schema and every sampling value."""
        asked = instructions_for(self.taxonomy), answer_schema(self.taxonomy), asdict(self._sampling)
        return Configuration(self._endpoint.model, *asked, precision=self._endpoint.precision)

    @property
    def assesses(self) -> tuple[str, ...]:
        """Every category of the taxonomy."""
        return self.taxonomy.ids

    def prompts(self) -> Sequence[Prompt]:
        """Return the instructions and the taxonomy's examples."""
        return prompts_of(self.taxonomy)

    def messages(self, text: str) -> list[dict[str, str]]:
        """Return the instructions, and then the text as it was typed."""
        return messages_for(self.configuration.prompt, text)

    def check(self) -> None:
        """Raise unless the model's server is up, or the model can be started."""
        self._endpoint.check()

    def label(self, texts: Sequence[str]) -> list[Answer]:
        """Return an answer for each text, or raise ModelError if any has none."""
        questions, outcomes = (
            [Question((digest(text)[:32], 1), text) for text in texts_in(texts)],
            list[Outcome](),
        )
        self.check()
        self.stream(questions, outcomes.extend, Pace())
        if failed := next((outcome for outcome in outcomes if outcome.failure), None):
            raise ModelError(f"{self.configuration.model} gave no answer to a text: {failed.failure}")
        answers = {outcome.question: outcome.answer for outcome in outcomes if outcome.answer}
        return [answers[question] for question in questions]

    def stream(
        self, questions: Sequence[Question], receive: Callable[[Sequence[Outcome]], None], pace: Pace
    ) -> str | None:
        """Ask many questions at a time, and pass on each outcome as it arrives."""
        workers = min(pace.concurrency or self._preset.concurrency, len(questions))
        log = pace.log_folder / "vllm.log"
        with self._endpoint.engine(log, timeout=pace.timeout, retries=pace.retries) as engine:
            receive(())
            session = _Session(self, engine, iter(questions), receive)
            # A thread of its own lets this work inside a notebook, whose event loop is already running.
            with ThreadPoolExecutor(1) as thread:
                try:
                    thread.submit(asyncio.run, session.supervise(workers)).result()
                finally:
                    session.interrupted = True
        return session.stopped

    async def _ask(self, engine: Engine, question: Question) -> tuple[Outcome, bool]:
        """The outcome, and whether a failure may be the server's fault and not the row's."""
        # With one seed for all, rows would share their random draws, and samples would be equal.
        sampling = replace(self._sampling, seed=int(digest(f"{self._sampling.seed} {question.key}")[:7], 16))
        try:
            reply = await engine.answer(
                Request(self.messages(question.text), self.configuration.schema, sampling)
            )
            usage = reply.prompt_tokens, reply.completion_tokens, reply.cached_tokens
            return Outcome(question, self._reader.read(reply), None, reply.text, *usage), False
        except RequestError as error:
            return Outcome(question, None, str(error)), not error.row_only
        except UnusableReplyError as error:
            return Outcome(question, None, str(error), reply.text), True


@dataclass
class _Session:
    labeller: ChatLabeller
    engine: Engine
    questions: Iterator[Question]
    receive: Callable[[Sequence[Outcome]], None]
    answered: bool = False
    streak: int = 0
    stopped: str | None = None
    interrupted: bool = False

    async def supervise(self, workers: int) -> None:
        work = asyncio.ensure_future(self._work(workers))
        try:
            while not (work.done() or self.interrupted):
                await asyncio.wait([work], timeout=0.1)
            if work.done():
                work.result()
        except ExceptionGroup as group:
            raise group.exceptions[0] from None
        finally:
            work.cancel()
            await asyncio.gather(work, return_exceptions=True)
            await self.engine.close()

    async def _work(self, workers: int) -> None:
        # One at a time until the first answer: that fills the prefix cache, and spares a broken server.
        await self._worker(until_answered=True)
        async with asyncio.TaskGroup() as group:
            for _ in range(workers):
                group.create_task(self._worker())

    async def _worker(self, until_answered: bool = False) -> None:
        while not (self.stopped or (until_answered and self.answered)) and (q := next(self.questions, None)):
            outcome, counts = await self.labeller._ask(self.engine, q)
            self.answered |= outcome.answer is not None
            self.streak = 0 if outcome.answer else self.streak + counts
            if self.streak >= (_PATIENCE if self.answered else _OPENING_PATIENCE):
                self.stopped = self.stopped or f"{self.streak} requests in a row failed: {outcome.failure}"
            self.receive([outcome])
            await asyncio.sleep(0)  # An engine that never waits would otherwise keep Ctrl-C waiting.


class UnusableReplyError(Exception):
    """A reply that is not an answer. It is recorded as a failure, never as "no mechanism"."""


class AnswerReader:
    """Reads replies that follow a taxonomy's answer schema."""

    def __init__(self, taxonomy: Taxonomy) -> None:
        self._taxonomy = taxonomy
        self._validator = jsonschema.Draft202012Validator(answer_schema(taxonomy))
        self._codes = {**mechanism_codes(taxonomy), NO_MECHANISM_CODE: NO_MECHANISM}
        # Replies are short and often alike, and validating one costs more than the rest of its request.
        self._values = lru_cache(4096)(self._validated)

    def read(self, reply: Reply) -> Answer:
        """Return a reply's labels, with probabilities if it has logprobs, or raise UnusableReplyError."""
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
