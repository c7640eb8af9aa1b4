"""Reading Label Studio's JSON export, and storing a blind run for each of its annotators: all, or none."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field
from datetime import UTC, datetime
from pathlib import Path
from typing import Annotated, Any

import msgspec

from humourkit.corpora.files.reader import RoleTable
from humourkit.corpora.table import Table, counted
from humourkit.errors import InputError
from humourkit.labelling.answers import NO_MECHANISM, Answer
from humourkit.labelling.labellers import PersonRole
from humourkit.labelling.review import ledger
from humourkit.labelling.review.exchange.faults import BadCell, BadCellsError, difference
from humourkit.labelling.review.exchange.importer import sample_behind
from humourkit.labelling.review.exchange.receipts import ImportedLabels, ImportedRun, folder_for, receipt
from humourkit.labelling.review.exchange.table import ROLES, LabelTable
from humourkit.labelling.review.form import FIELDS, answer_from, fields_of
from humourkit.labelling.review.preparation import PersonalRun, checked_name
from humourkit.labelling.runs import store
from humourkit.labelling.runs.draws import draws_in
from humourkit.labelling.runs.raters import folders_of_runs
from humourkit.labelling.runs.records import Run, open_run

_KEY, _SOURCE = "label studio", "label-studio"
_Time = Annotated[datetime, msgspec.Meta(tz=True)]
_UNDATED = datetime(1970, 1, 1, tzinfo=UTC)


class _User(msgspec.Struct):
    id: int


class _Field(msgspec.Struct):
    from_name: str = ""
    value: dict[str, Any] = {}


class _Annotation(msgspec.Struct):
    completed_by: int | _User
    updated_at: _Time = _UNDATED
    result: list[_Field] | None = None
    was_cancelled: bool = False
    updated_by: int | _User | None = None
    parent_prediction: Any = None
    parent_annotation: Any = None


class _Task(msgspec.Struct):
    id: int
    data: dict[str, Any]
    created_at: str = ""
    annotations: list[_Annotation] | None = None
    predictions: list[Any] | None = None
    meta: dict[str, Any] | None = None

    @property
    def code(self) -> str:
        return str(self.data.get("code", "")).upper()


class _Known(msgspec.Struct):
    """What a run remembers of Label Studio, to know its annotator and their answers in a later export."""

    user: int | None = None
    tasks: list[str] = []
    """When their tasks were made. Every server has a user 1, but hardly a task of the same microsecond."""
    answered: dict[str, _Time] = {}
    """By a task's code, when the answer that was taken from it was given."""


@dataclass(frozen=True)
class _Given:
    task: _Task
    at: datetime
    answer: Answer


@dataclass
class _Plan:
    """What is to be stored in one annotator's run."""

    run: PersonalRun
    known: _Known
    changes: dict[store.Key, Answer] = field(default_factory=dict)
    counts: Counter[str] = field(default_factory=Counter)


def import_export(
    file: Path,
    table: Table,
    annotator: str | Mapping[int, str] | None,
    out: Path | None,
    sample: Path | None,
    overwrite: bool,
) -> ImportedLabels:
    """Store the answers in an export, which was read as `table`. The rest is as in `import_labels`."""
    tasks = _tasks_in(file, table)
    if not (codes := {task.code for task in tasks} - {""}):
        raise InputError(
            f"The tasks in {file} have no codes, so `humourkit label review --label-studio` did not write "
            "them. Put their texts and labels in a table, and import that."
        )
    said = (str((task.meta or {}).get("run", "")) for task in tasks)
    source, queue = sample_behind(file, codes, said, sample, "--rows-from")
    turns, left_out = {showing.code: showing for showing in queue}, Counter[str]()
    given = _answers(file, tasks, turns, source, left_out)
    if not given:
        raise InputError(" ".join([f"{file} has no answers to import.", *_notes(left_out)]))

    home = out or source.folder.with_name(f"{source.folder.name}-annotators")
    names, alone = _names(annotator, sorted(given)), out is not None and isinstance(annotator, str)
    made, clashes = {task.created_at for task in tasks}, list[BadCell]()
    plans = []
    for user in sorted(given):
        plan = _plan_for(user, names.get(user), made, source, home, alone)
        clashes += _compare(plan, given[user], turns, overwrite)
        left_out["outdated"] += plan.counts["outdated"]
        plans.append(plan)
    if len({plan.run.folder for plan in plans}) < len(plans):
        raise InputError("Two of Label Studio's users have one name. Give each their own.")
    if clashes:
        remedy = "Some answers were since given otherwise, outside Label Studio. --overwrite replaces them."
        raise BadCellsError(file, clashes, remedy, "task")

    with ExitStack() as stack:  # A run that is in use stops the import before any is written.
        for plan, book in [(plan, stack.enter_context(plan.run.writing())) for plan in plans]:
            book.copy_rows(source.folder, [showing.key[0] for showing in queue])
            book.enqueue((showing.key, {}) for showing in queue)
            book.save([(s, plan.changes[s.key]) for s in book.turns() if s.key in plan.changes], _SOURCE)
            book.run.set_meta(_KEY, msgspec.to_builtins(plan.known))
            book.run.add_origins([file])
    runs = [
        ImportedRun(
            plan.run.folder,
            plan.run.configuration.labelled_by,
            *(plan.counts[name] for name in ("added", "replaced", "unchanged")),
        )
        for plan in plans
    ]
    blank = len(codes.difference(*given.values()))
    return receipt(file, home, runs, blank, bool(draws_in(source.folder)), [*table.notes, *_notes(left_out)])


def _tasks_in(file: Path, table: Table) -> list[_Task]:
    records = [
        dict(zip(table.columns, row, strict=True)) for row in zip(*table.columns.values(), strict=True)
    ]
    try:
        return msgspec.convert(records, list[_Task])
    except msgspec.ValidationError as error:
        raise InputError(f"{file} is not as Label Studio exports JSON: {error}. Export it again.") from None


def _id_of(user: int | _User) -> int:
    return user if isinstance(user, int) else user.id


def _answers(
    file: Path,
    tasks: Sequence[_Task],
    turns: Mapping[str, ledger.Showing],
    source: Run,
    left_out: Counter[str],
) -> dict[int, dict[str, _Given]]:
    """Each user's last blind answer to each code. Whatever else the export holds is counted in `left_out`."""
    latest: dict[tuple[int, str], tuple[_Task, _Annotation]] = {}
    every = [(task, annotation) for task in tasks for annotation in task.annotations or ()]
    for task, annotation in sorted(every, key=lambda pair: pair[1].updated_at):
        user = _id_of(annotation.completed_by)
        own = {_id_of(each.completed_by) for each in task.annotations or ()} == {user}
        if annotation.was_cancelled:
            left_out["skipped"] += 1
        elif task.predictions or annotation.parent_prediction:
            left_out["predicted"] += 1
        elif _id_of(annotation.updated_by or user) != user or (annotation.parent_annotation and not own):
            left_out["shared"] += 1
        else:
            left_out["superseded"] += (user, task.code) in latest
            latest[user, task.code] = task, annotation
    if not latest:
        return {}
    forms = Table.from_records([_form_in(annotation) for _, annotation in latest.values()])
    numbers = [task.id for task, _ in latest.values()]
    table = LabelTable(RoleTable(forms, ROLES, name=str(file)), source.taxonomy, numbers=numbers)
    given: dict[int, dict[str, _Given]] = defaultdict(dict)
    for at, ((user, code), (task, annotation)) in enumerate(latest.items()):
        if code not in turns:
            table.refuse(at, "code", f"{code[:40]!r} is not a code of the sample in {source.folder}")
        elif task.data.get("text") != turns[code].text:
            table.refuse(at, "text", "this is not the joke that has the task's code")
        elif answer := table.answers[at]:
            given[user][code] = _Given(
                task, annotation.updated_at, answer_from(fields_of(answer), source.taxonomy)
            )
        elif not table.is_bad(at):
            table.refuse(at, "primary", f"user {user} submitted none. Correct or delete that annotation")
    table.check("task")
    return given


def _form_in(annotation: _Annotation) -> dict[str, str]:
    """An annotation as a row of a table."""
    form = dict.fromkeys(FIELDS, "")
    for each in annotation.result or ():
        if each.from_name in form:
            chosen = each.value.get("choices") or each.value.get("text") or []
            form[each.from_name] = "\n".join(map(str, chosen if isinstance(chosen, list) else [chosen]))
    # Choosing none hides the further mechanisms, but Label Studio still exports those that were ticked.
    return form | {"further": ""} if form["primary"] == NO_MECHANISM else form


def _names(annotator: str | Mapping[int, str] | None, users: Sequence[int]) -> dict[int, str]:
    ids = ", ".join(map(str, users))
    if isinstance(annotator, str) and len(users) > 1:
        raise InputError(
            f"The export has the answers of users {ids}. Name each, as in --annotator {users[0]}=NAME, or "
            "leave out --annotator."
        )
    names = {users[0]: annotator} if isinstance(annotator, str) else dict(annotator or {})
    if not names.keys() <= set(users):
        raise InputError(f"User {min(names.keys() - set(users))} has no answer in the export. It has {ids}.")
    return {user: checked_name(name) for user, name in names.items()}


def _known_in(folder: Path) -> _Known:
    if not store.holds_run(folder):
        return _Known()
    with store.reading(folder) as run:
        return msgspec.convert(run.meta(_KEY, {}), _Known)


def _plan_for(user: int, name: str | None, made: set[str], source: Run, home: Path, alone: bool) -> _Plan:
    """A user keeps the run that an earlier export gave them, so that nobody counts twice."""
    earlier = {folder: _known_in(folder) for folder in folders_of_runs(home)}
    folder = next((at for at, known in earlier.items() if known.user == user and made & {*known.tasks}), None)
    if folder:
        if name not in (None, stored := open_run(folder).configuration.model):
            raise InputError(
                f"User {user}'s answers are in {folder}, as {stored}'s. To rename them, delete that folder."
            )
        name = stored
    else:
        folder = folder_for(home, PersonRole.HUMAN, name or f"user-{user}", alone)
        if name is None and store.holds_run(folder):
            raise InputError(
                f"{folder} holds the answers of a user {user} in another project, who may be somebody else. "
                f"Say who this one is, with --annotator {user}=NAME."
            )
    seed = source.configuration.sampling["seed"]
    run = PersonalRun(name or f"user-{user}", PersonRole.HUMAN, seed, source.taxonomy, source.parts, folder)
    run.check_taxonomy()
    run.check_sample(source)
    known = _known_in(folder)
    return _Plan(run, _Known(user, sorted({*known.tasks, *made}), known.answered))


def _compare(
    plan: _Plan, given: Mapping[str, _Given], turns: Mapping[str, ledger.Showing], overwrite: bool
) -> list[BadCell]:
    """Fill in a plan, and return its clashes. A later answer in Label Studio replaces an earlier one."""
    stored, elsewhere, clashes = {}, set[store.Key](), []
    if ledger.holds_review(plan.run.folder):
        with ledger.reading(plan.run.folder) as book:
            stored = {showing.key: showing.answer for showing in book.turns() if showing.answer}
            elsewhere = {key for key, source in book.last_sources().items() if source != _SOURCE}
    for code, new in given.items():
        key, taken = turns[code].key, plan.known.answered.get(code)
        if stored.get(key) == new.answer:
            plan.counts["unchanged"] += 1
        elif key in stored and not overwrite and taken and _UNDATED < new.at <= taken:
            plan.counts["outdated"] += 1
        elif key in elsewhere and not overwrite:
            clashes.append(BadCell(new.task.id, "", "primary", difference(stored[key], new.answer)))
        else:
            plan.counts["replaced" if key in stored else "added"] += 1
            plan.changes[key] = new.answer
        plan.known.answered[code] = new.at if key in plan.changes else max(new.at, taken or new.at)
    return clashes


def _notes(left_out: Counter[str]) -> list[str]:
    reasons = {
        "skipped": "only skipped the task",
        "superseded": "the same user later gave again",
        "predicted": "may not be blind, since the task has a model's prediction",
        "shared": "may not be blind, having been copied from another user or edited by one",
        "outdated": "the run has a later answer for. --overwrite goes back to this export's",
    }
    return [
        f"Left out {counted(left_out[key], 'annotation')} that {why}."
        for key, why in reasons.items()
        if left_out[key]
    ]
