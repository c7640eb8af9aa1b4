"""Keeping an engine busy, and storing each answer or failure as it arrives."""

import asyncio
import time
from collections import Counter
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field

from humourkit.labelling import store
from humourkit.labelling.answers import AnswerReader, UnusableReplyError
from humourkit.labelling.health import Health, HealthTally
from humourkit.labelling.planning import Plan
from humourkit.models import Engine, Reply, Request, RequestError, Sampling
from humourkit.prompts import messages_for
from humourkit.signature import digest

# The run gives up after this many failures in a row: before its first answer, and after it.
_OPENING_PATIENCE, _PATIENCE = 3, 20
_HEALTH_CHECKS = (30, 100, 300, 1000, 3000)


@dataclass(frozen=True)
class Progress:
    done: int
    failed: int
    total: int
    """The requests that this run set out to make."""
    health: Health | None = None
    """Of the answers so far, at a few points early in the run."""


@dataclass
class Asking:
    plan: Plan
    run: store.Store
    total: int
    on_progress: Callable[[Progress], None] | None
    tally: Counter[str] = field(default_factory=Counter)
    streak: int = 0
    stopped: str | None = None
    interrupted: bool = False
    seconds: float = 0.0

    def __post_init__(self) -> None:
        self._reader = AnswerReader(self.plan.taxonomy)
        self._health = HealthTally(self.plan.taxonomy, self.plan.configuration.undetectable)

    def ask_all(self, engine: Engine, keys: Iterator[store.Key], concurrency: int) -> None:
        started = time.monotonic()
        self._report()
        # A thread of its own lets this work inside a notebook, whose event loop is already running.
        with ThreadPoolExecutor(1) as thread:
            try:
                thread.submit(asyncio.run, self._supervise(engine, keys, concurrency)).result()
            finally:
                self.interrupted = True
        self.seconds = time.monotonic() - started

    async def _supervise(self, engine: Engine, keys: Iterator[store.Key], concurrency: int) -> None:
        work = asyncio.ensure_future(self._work(engine, keys, concurrency))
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
            await engine.close()

    async def _work(self, engine: Engine, keys: Iterator[store.Key], concurrency: int) -> None:
        async def worker(until_answered: bool = False) -> None:
            while not (self.stopped or (until_answered and self.tally["done"])) and (key := next(keys, None)):
                await self._ask(engine, key)
                await asyncio.sleep(0)  # An engine that never waits would otherwise keep Ctrl-C waiting.

        # One at a time until the first answer: that fills the prefix cache, and spares a broken server.
        await worker(until_answered=True)
        async with asyncio.TaskGroup() as workers:
            for _ in range(min(concurrency, self.total)):
                workers.create_task(worker())

    async def _ask(self, engine: Engine, key: store.Key) -> None:
        configuration = self.plan.configuration
        # With one seed for all, rows would share their random draws, and samples would be equal.
        seed = int(digest(f"{configuration.sampling.get('seed')} {key}")[:7], 16)
        sampling = Sampling(**{**configuration.sampling, "seed": seed})
        messages = messages_for(configuration.prompt, self.plan.texts[key[0]])
        reply: Reply | None = None
        try:
            reply = await engine.answer(Request(messages, configuration.schema, sampling))
            answer = self._reader.read(reply)
            self.run.add_answer(key, answer, reply)
        except (RequestError, UnusableReplyError) as error:
            self.run.add_failure(key, str(error), reply.text if reply else None)
            self.tally["failed"] += 1
            self.streak += not (isinstance(error, RequestError) and error.row_only)
            if self.streak >= (_PATIENCE if self.tally["done"] else _OPENING_PATIENCE):
                self.stopped = self.stopped or f"{self.streak} requests in a row failed: {error}"
            self._report()
        else:
            self.streak = 0
            self.tally["bare"] += answer.probabilities is None
            self.tally.update(
                done=1, prompt=reply.prompt_tokens or 0, completion=reply.completion_tokens or 0
            )
            if reply.cached_tokens is not None:
                self.tally.update(cached=reply.cached_tokens, cacheable=reply.prompt_tokens or 0)
            self._health.add(answer, self.plan.texts[key[0]])
            due = self.tally["done"] in _HEALTH_CHECKS and self.tally["done"] < self.total
            self._report(self._health.health() if due else None)

    def _report(self, health: Health | None = None) -> None:
        if self.on_progress:
            self.on_progress(Progress(self.tally["done"], self.tally["failed"], self.total, health))
