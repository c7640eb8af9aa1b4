"""Labelling whatever a run still lacks, and accounting for every row."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from humourkit.corpora import Missing, Row
from humourkit.errors import InputError
from humourkit.labelling import store
from humourkit.labelling.asking import Asking, Progress
from humourkit.labelling.configuration import Labeller
from humourkit.labelling.health import Health, label_health
from humourkit.labelling.planning import Plan
from humourkit.labelling.records import open_run
from humourkit.models import Engine


@dataclass(frozen=True)
class Failure:
    row: Row
    sample: int
    reason: str


@dataclass(frozen=True)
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
        from humourkit.labelling.rules import RulesEngine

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
