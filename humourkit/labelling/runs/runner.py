"""Labelling whatever a run still lacks, and accounting for every row."""

import math
import time
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path

from humourkit.corpora import Missing, Row
from humourkit.errors import InputError
from humourkit.labelling.answers import Answer
from humourkit.labelling.labellers import Outcome, Pace, Question
from humourkit.labelling.labellers.costs import Budget
from humourkit.labelling.runs import store
from humourkit.labelling.runs.health import Health, health_of, label_health
from humourkit.labelling.runs.plan import Plan
from humourkit.labelling.runs.records import open_run
from humourkit.results import result

# The numbers of answers after which a run looks at its labels' health.
_HEALTH_CHECKS = (30, 100, 300, 1000, 3000)


@dataclass(frozen=True)
class Progress:
    """How far a run has got, counted in requests: one for each distinct text and sample."""

    done: int
    failed: int
    total: int
    """The requests that this run set out to make."""
    health: Health | None = None
    """The health of the answers so far, at a few points early in the run."""


@dataclass(frozen=True)
class Failure:
    """A row and sample that got no answer, and why."""

    row: Row
    sample: int
    reason: str


@result
class RunResult:
    """What `run_labelling` did. The labels themselves are in `folder`, for `open_run`."""

    folder: Path
    model: str
    labelled_by: str
    made_by: str
    taxonomy: str
    rows: int
    empty_rows: int
    unread_rows: int
    """Rows that were left out because they hold no `language`."""
    language: str
    prompt_language: str | None
    """The code of the language that a chat model was asked in."""
    samples: int
    labelled: int
    """Rows that have an answer for every sample."""
    asked: int
    reused: int
    """Requests that an earlier run had answered."""
    failures: tuple[Failure, ...]
    stopped: str | None
    """Why the run gave up before it had asked everything."""
    rerun_helps: bool
    """Whether running it again, unchanged, can get any of the answers that are lacking."""
    without_probabilities: int
    """New answers that lack some or all of them, from a labeller that should give them."""
    absent_probabilities: int
    """How many those answers lack in all, at one for each category."""
    seconds: float
    prompt_tokens: int
    completion_tokens: int
    cache_hit_rate: float | None
    """The share of prompt tokens that a server did not compute again, if it says."""
    cost: float | None
    """What these requests cost, failed ones too, if a price was given."""
    health: Health
    """The health of every row in the folder, and not only of this run's."""
    missing: tuple[Missing, ...]
    signature: str

    @property
    def complete(self) -> bool:
        """Whether every row has all of its answers."""
        return self.labelled == self.rows


def run_labelling(
    plan: Plan,
    *,
    concurrency: int | None = None,
    timeout: float = 600,
    retries: int = 4,
    max_cost: float | None = None,
    on_progress: Callable[[Progress], None] | None = None,
) -> RunResult:
    """Label, or resume. Each answer is stored as it arrives, and failed rows are tried again next time.

    Args:
        plan: What to label, from `plan_run`.
        concurrency: How many requests a chat model gets at a time. The default is its preset's.
        timeout: The seconds to wait for one answer from a server.
        retries: How many further tries follow a time-out or a 5xx. A 429 is waited out instead.
        max_cost: The most that this call may spend, at the plan's prices. It stops before passing that.
        on_progress: A function that is given a `Progress` after each answer or failure.

    Returns:
        The counts, failures and label health of the run.

    >>> from humourkit.labelling import plan_run
    >>> ran = run_labelling(plan_run("demo", "rules", out="runs/demo"))
    >>> ran.complete, ran.health.not_assessed
    (True, ('implication', 'polysemy', 'free_pun', 'resegmenting'))
    """
    if max_cost is not None and not max_cost > 0:
        raise InputError("--max-cost must be above 0.")
    if max_cost is not None and plan.labeller.price is None:
        raise InputError("--max-cost needs --input-price and --output-price, each for a million tokens.")
    budget, parts = Budget(max_cost or math.inf), plan.selection.parts
    pace = Pace(concurrency, timeout, retries, plan.folder, budget)
    if plan.stored < plan.requests:
        plan.labeller.check()
    with store.writing(plan.folder, plan.configuration, plan.taxonomy) as run:
        for part, indices in zip(parts, plan.rows, strict=True):
            run.add_rows(part, indices, plan.samples, [each.name for each in parts])
        run.set_meta("scope", list(map(asdict, plan.labeller.statements())))
        run.set_meta("learnt", asdict(plan.labeller.learnt))
        questions = _waiting(plan, run)
        tally = _Tally(plan, run, len(questions), on_progress or (lambda _: None))
        stopped = plan.labeller.stream(questions, tally.receive, pace) if questions else None
        del questions  # A large run's would stay in memory beside the search for joke families.
        return tally.result(stopped, budget)


def _waiting(plan: Plan, run: store.Store) -> list[Question]:
    """Rows that failed before go last, so that they cannot stop the run ahead of the others."""
    answered, failed = run.answered(), run.failures()
    keys = sorted((key for key in plan.wanted() if key not in answered), key=failed.__contains__)
    return [Question(key, plan.texts[key[0]]) for key in keys]


class _Tally:
    """Stores each outcome, and keeps the counts of a run."""

    def __init__(self, plan: Plan, run: store.Store, total: int, report: Callable[[Progress], None]) -> None:
        self._plan, self._run, self._total, self._report = plan, run, total, report
        self._counts, self._early = Counter[str](), list[tuple[str, Answer]]()
        self._started = self._ended = 0.0
        self._last_lasts = False

    def receive(self, outcomes: Sequence[Outcome]) -> None:
        self._run.add_outcomes(outcomes)
        self._ended, counts = time.monotonic(), self._counts
        if not self._started:
            self._started = self._ended
            self._report(Progress(0, 0, self._total))
        for outcome in outcomes:
            health = self._count(outcome, outcome.answer) if outcome.answer else None
            counts["failed"] += outcome.answer is None
            counts["passing"] += outcome.answer is None and not outcome.lasting
            self._last_lasts = outcome.lasting
            self._report(Progress(counts["done"], counts["failed"], self._total, health))

    def _count(self, outcome: Outcome, answer: Answer) -> Health | None:
        counts = self._counts
        counts["done"] += 1
        if self._plan.labeller.gives_probabilities:
            known = {*(answer.probabilities or ()), *answer.not_assessed}
            absent = sum(name not in known for name in self._plan.taxonomy.ids)
            counts.update(absent=absent, bare=absent > 0)
        counts["prompt"] += outcome.prompt_tokens or 0
        counts["completion"] += outcome.completion_tokens or 0
        if outcome.cached_tokens is not None:
            counts.update(cached=outcome.cached_tokens, cacheable=outcome.prompt_tokens or 0)
        if counts["done"] <= _HEALTH_CHECKS[-1]:
            self._early.append((outcome.question.text, answer))
        due = counts["done"] in _HEALTH_CHECKS and counts["done"] < self._total
        return health_of(self._early, self._plan.taxonomy) if due else None

    def _accounts(self) -> tuple[int, tuple[Failure, ...]]:
        plan, answered, reasons = self._plan, self._run.answered(), self._run.failures()
        labelled, failures = 0, []
        for part, indices in zip(plan.selection.parts, plan.rows, strict=True):
            for index in indices:
                name = store.text_hash(part.texts[index])
                keys = [(name, sample) for sample in range(1, plan.samples + 1)]
                labelled += answered.issuperset(keys)
                failures += [Failure(part.row(index), key[1], reasons[key]) for key in keys if key in reasons]
        return labelled, tuple(failures)

    def result(self, stopped: str | None, budget: Budget) -> RunResult:
        plan, counts, (labelled, failures) = self._plan, self._counts, self._accounts()
        asked, rows, run = counts["done"] + counts["failed"], sum(map(len, plan.rows)), open_run(plan.folder)
        # The counts are of this plan's rows, which may be only some of those in the folder.
        whole = self._run.size() == plan.samples * rows
        # A budget that allowed no request would allow none again.
        can_go_on = asked < self._total and not self._last_lasts and (asked > 0 or budget.limit == math.inf)
        return RunResult(
            folder=plan.folder,
            model=plan.configuration.model,
            labelled_by=plan.configuration.labelled_by,
            made_by=plan.configuration.made_by,
            taxonomy=plan.taxonomy.title,
            rows=rows,
            empty_rows=plan.empty_rows,
            unread_rows=plan.unread_rows,
            language=plan.labeller.language,
            prompt_language=plan.labeller.prompt_language,
            samples=plan.samples,
            labelled=labelled,
            asked=asked,
            reused=plan.requests - self._total,
            failures=failures,
            stopped=stopped if asked < self._total else None,
            rerun_helps=counts["passing"] > 0 or can_go_on,
            without_probabilities=counts["bare"],
            absent_probabilities=counts["absent"],
            seconds=self._ended - self._started,
            prompt_tokens=counts["prompt"],
            completion_tokens=counts["completion"],
            cache_hit_rate=counts["cached"] / counts["cacheable"] if counts["cacheable"] else None,
            cost=budget.spent if plan.labeller.price else None,
            health=label_health(run),
            missing=plan.selection.missing,
            signature=run.signature if whole else f"{run.signature}|asked:{plan.identity}",
        )
