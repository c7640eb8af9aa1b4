"""Keeping a chat model busy: many requests at a time, with retries, rate limits and a limit on cost."""

import asyncio
import json
import logging
import math
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field

from humourkit.labelling.labellers.chat.reader import AnswerReader, UnusableReplyError
from humourkit.labelling.labellers.costs import Price
from humourkit.labelling.labellers.interface import Outcome, Pace, Question
from humourkit.models import Engine, Reply, Request, RequestError, Trouble
from humourkit.models.token_counts import most_tokens

_log = logging.getLogger("humourkit")
# A run gives up after this many failures in a row: before its first answer, and after it.
_OPENING_PATIENCE, _PATIENCE = 3, 20
_FIRST_WAIT, _LONGEST_RETRY_WAIT, _LONGEST_BUSY_WAIT = 0.5, 8, 60
_BUSY_PATIENCE_SECONDS = 3600


class _StoppedError(Exception):
    """The run ends here, and the question in hand stays unasked."""


@dataclass
class Session:
    """One pass over some questions, which `receive` gets the outcomes of."""

    engine: Engine
    request_for: Callable[[Question], Request]
    reader: AnswerReader
    receive: Callable[[Sequence[Outcome]], None]
    pace: Pace
    price: Price
    advice: str
    """What to add when no reply at all can be used."""
    _answered: bool = False
    _streak: int = 0
    _stopped: str | None = None
    _interrupted: bool = False
    _shared_tokens: float = math.inf
    """No fewer than the tokens that every request has."""
    _resume_at: float = 0.0
    _told_at: float = -math.inf
    _turn: asyncio.Lock = field(default_factory=asyncio.Lock)

    def run(self, questions: Iterator[Question], workers: int) -> str | None:
        """Ask the questions, `workers` at a time, and return the reason if it stops early."""
        # A thread of its own lets this work inside a notebook, whose event loop is already running.
        with ThreadPoolExecutor(1) as thread:
            try:
                thread.submit(asyncio.run, self._supervise(questions, workers)).result()
            finally:
                self._interrupted = True
        return self._stopped

    async def _supervise(self, questions: Iterator[Question], workers: int) -> None:
        work = asyncio.ensure_future(self._work(questions, workers))
        try:
            while not (work.done() or self._interrupted):
                await asyncio.wait([work], timeout=0.1)
            if work.done():
                work.result()
        except ExceptionGroup as group:
            raise group.exceptions[0] from None
        finally:
            work.cancel()
            await asyncio.gather(work, return_exceptions=True)
            await self.engine.close()

    async def _work(self, questions: Iterator[Question], workers: int) -> None:
        # One at a time until the first answer: that fills the prefix cache, and spares a broken server.
        await self._worker(questions, until_answered=True)
        async with asyncio.TaskGroup() as group:
            for _ in range(workers):
                group.create_task(self._worker(questions))

    async def _worker(self, questions: Iterator[Question], until_answered: bool = False) -> None:
        while not (self._stopped or (until_answered and self._answered)) and (q := next(questions, None)):
            try:
                outcome, counts = await self._ask(q)
            except _StoppedError as stop:
                self._stopped = self._stopped or str(stop)
                return
            self._answered |= outcome.answer is not None
            self._streak = 0 if outcome.answer else self._streak + counts
            if self._streak >= (_PATIENCE if self._answered else _OPENING_PATIENCE):
                self._stopped = self._stopped or f"{self._streak} requests in a row failed: {outcome.failure}"
            self.receive([outcome])
            await asyncio.sleep(0)  # An engine that never waits would otherwise keep Ctrl-C waiting.

    async def _ask(self, question: Question) -> tuple[Outcome, bool]:
        """The outcome, and whether a failure may be the server's fault and not the row's."""
        try:
            reply = await self._retried(self.request_for(question))
            answer = self.reader.read(reply)
        except RequestError as error:
            lasting = error.trouble in (Trouble.ROW, Trouble.REJECTED)
            return Outcome(question, None, str(error), lasting=lasting), error.trouble != Trouble.ROW
        except UnusableReplyError as error:
            # Once another row has an answer, the server is sound, and this one may have been unlucky.
            reason = str(error) if self._answered else f"{error}. {self.advice}".strip()
            return Outcome(question, None, reason, reply.text, lasting=not self._answered), True
        usage = reply.prompt_tokens, reply.completion_tokens, reply.cached_tokens
        return Outcome(question, answer, None, reply.text or reply.reasoning, *usage, reply.identity), False

    async def _retried(self, request: Request) -> Reply:
        for tries in range(self.pace.retries):
            try:
                return await self._when_allowed(request)
            except RequestError as error:
                if error.trouble not in (Trouble.PASSING, Trouble.UNANSWERED):
                    raise
                doubled = min(_FIRST_WAIT * 2 ** min(tries, 10), _LONGEST_RETRY_WAIT)
                await asyncio.sleep(min(error.wait or doubled, _LONGEST_BUSY_WAIT))
        return await self._when_allowed(request)

    async def _when_allowed(self, request: Request) -> Reply:
        """Requests that are told to wait take turns, so the pace drops at once and climbs back by ones."""
        if time.monotonic() >= self._resume_at and (reply := await self._unless_busy(request, _FIRST_WAIT)):
            return reply
        async with self._turn:
            began, wait = time.monotonic(), _FIRST_WAIT
            while not self._stopped and self._resume_at - began < _BUSY_PATIENCE_SECONDS:
                await asyncio.sleep(self._resume_at - time.monotonic())
                if reply := await self._unless_busy(request, wait := min(2 * wait, _LONGEST_BUSY_WAIT)):
                    return reply
            raise _StoppedError("the server's rate limit (HTTP 429) allows no request for over an hour.")

    async def _unless_busy(self, request: Request, wait: float) -> Reply | None:
        try:
            return await self._paid_for(request)
        except RequestError as error:
            if error.trouble != Trouble.BUSY:
                raise
            now = time.monotonic()
            self._resume_at = max(self._resume_at, now + (error.wait or wait))
            if now - self._told_at > _LONGEST_BUSY_WAIT:
                self._told_at = now
                _log.info("Waiting for the server's rate limit. It says: %s", error)
            return None

    async def _paid_for(self, request: Request) -> Reply:
        """One try, whose cost is counted whatever comes of it."""
        budget, (prompt, *_, text) = self.pace.budget, (message["content"] for message in request.messages)
        if self._shared_tokens == math.inf:
            # Until a server has counted them, prose is taken to have at least two bytes a token.
            self._shared_tokens = (most_tokens(prompt) + len(json.dumps(request.schema))) / 2 + 100
        most = self.price.of(self._shared_tokens + most_tokens(text), request.sampling.max_tokens)
        while not budget.reserve(most):
            if self._stopped or not budget.open_requests:
                raise _StoppedError(
                    f"the next request could cost {most:.3g}, and {max(0, budget.limit - budget.spent):.3g} "
                    f"is left of --max-cost {budget.limit:g}."
                )
            await asyncio.sleep(0.01)
        cost = most
        try:
            reply = await self.engine.answer(request)
        except RequestError as error:
            free = error.reply is None and error.trouble != Trouble.UNANSWERED
            cost = 0.0 if free else self._cost(error.reply, most)
            raise
        else:
            cost = self._cost(reply, most)
            if reply.prompt_tokens and not self._answered:
                self._shared_tokens = reply.prompt_tokens
            return reply
        finally:
            budget.settle(most, cost)

    def _cost(self, reply: Reply | None, most: float) -> float:
        if reply is None or not reply.prompt_tokens or reply.completion_tokens is None:
            return most
        return self.price.of(reply.prompt_tokens, reply.completion_tokens)
