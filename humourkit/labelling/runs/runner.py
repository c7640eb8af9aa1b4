"""Labelling whatever a run still lacks, and accounting for every row."""

import asyncio
import time
from collections import Counter
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from humourkit.corpora import Missing, Row
from humourkit.errors import InputError
from humourkit.labelling.answers import AnswerReader, UnusableReplyError
from humourkit.labelling.runs import store
from humourkit.labelling.runs.configuration import Labeller
from humourkit.labelling.runs.health import Health, HealthTally, label_health
from humourkit.labelling.runs.plan import Plan
from humourkit.labelling.runs.records import open_run
from humourkit.models import Engine, Reply, Request, RequestError, Sampling
from humourkit.prompts import messages_for
from humourkit.results import result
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


@dataclass(frozen=True)
class Failure:
    row: Row
    sample: int
    reason: str


@result
class RunResult:
    folder: Path
    model: str
    labelled_by: str
    taxonomy: str
    rows: int
    empty_rows: int
    unread_rows: int
    samples: int
    labelled: int
    """Rows that have an answer for every sample."""
    asked: int
    reused: int
    failures: tuple[Failure, ...]
    stopped: str | None
    """Why the run gave up before it had asked everything."""
    without_probabilities: int
    seconds: float
    prompt_tokens: int
    completion_tokens: int
    cache_hit_rate: float | None
    health: Health
    """Of every row in the folder."""
    missing: tuple[Missing, ...]
    signature: str

    @property
    def complete(self) -> bool:
        return self.labelled == self.rows


def run_labelling(
    plan: Plan,
    *,
    concurrency: int | None = None,
    timeout: float = 600,
    retries: int = 4,
    on_progress: Callable[[Progress], None] | None = None,
) -> RunResult:
    """Label, or resume. Each answer is stored as it arrives, and failed rows are tried again next time."""
    concurrency = plan.endpoint.preset.concurrency if concurrency is None else concurrency
    if concurrency < 1 or not timeout > 0 or retries < 0:
        raise InputError("--concurrency and --timeout must be above 0, and --retries at least 0.")
    if plan.stored < plan.requests:
        plan.endpoint.check()
    with store.writing(plan.folder, plan.configuration, plan.taxonomy) as run:
        for part, indices in zip(plan.selection.parts, plan.rows, strict=True):
            run.add_rows(part, indices, plan.samples, [each.name for each in plan.selection.parts])
        answered, failed = run.answered(), run.failures()
        # Rows that failed before go last, so that they cannot stop the run ahead of the others.
        waiting = sorted((key for key in plan.wanted() if key not in answered), key=failed.__contains__)
        asking = Asking(plan, run, len(waiting), on_progress)
        if waiting:
            with _engine_for(plan, timeout, retries) as engine:
                asking.ask_all(engine, iter(waiting), concurrency)
        return _result(asking)


@contextmanager
def _engine_for(plan: Plan, timeout: float, retries: int) -> Iterator[Engine]:
    if plan.configuration.labeller == Labeller.RULES:
        from humourkit.labelling.labellers.rules import RulesEngine

        yield RulesEngine(plan.taxonomy)
    else:
        with plan.endpoint.engine(plan.folder / "vllm.log", timeout=timeout, retries=retries) as engine:
            yield engine


def _result(asking: Asking) -> RunResult:
    plan, tally, answered, reasons = asking.plan, asking.tally, asking.run.answered(), asking.run.failures()
    failures, labelled = [], 0
    for part, indices in zip(plan.selection.parts, plan.rows, strict=True):
        for index in indices:
            name = store.text_hash(part.texts[index])
            keys = [(name, sample) for sample in range(1, plan.samples + 1)]
            labelled += answered.issuperset(keys)
            failures += [Failure(part.row(index), key[1], reasons[key]) for key in keys if key in reasons]
    asked = tally["done"] + tally["failed"]
    run = open_run(plan.folder)
    # The counts are of this plan's rows, which may be only some of those in the folder.
    whole = asking.run.size() == plan.samples * sum(map(len, plan.rows))
    return RunResult(
        folder=plan.folder,
        model=plan.configuration.model,
        labelled_by=plan.configuration.labelled_by,
        taxonomy=plan.taxonomy.title,
        rows=sum(map(len, plan.rows)),
        empty_rows=plan.empty_rows,
        unread_rows=plan.unread_rows,
        samples=plan.samples,
        labelled=labelled,
        asked=asked,
        reused=plan.requests - asking.total,
        failures=tuple(failures),
        stopped=asking.stopped if asked < asking.total else None,
        without_probabilities=tally["bare"],
        seconds=asking.seconds,
        prompt_tokens=tally["prompt"],
        completion_tokens=tally["completion"],
        cache_hit_rate=tally["cached"] / tally["cacheable"] if tally["cacheable"] else None,
        health=label_health(run),
        missing=plan.selection.missing,
        signature=run.signature if whole else f"{run.signature}|asked:{plan.identity}",
    )
