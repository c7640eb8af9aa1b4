"""Which rows are scored, and which the model was trained on."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from humourkit.audit.copies import AnyCorpus
from humourkit.corpora import Corpora, FileOptions, Missing, Storage, as_selection, pool, tasks_of
from humourkit.corpora.builder import split_in
from humourkit.corpora.loader import is_public
from humourkit.corpora.public.manifest import part_specs
from humourkit.corpora.table import listed
from humourkit.errors import CorpusUnavailableError, InputError


@dataclass(frozen=True)
class Benchmark:
    """The `test` rows, the `training` parts, and those of the task's own training parts that are missing."""

    test: AnyCorpus
    training: tuple[AnyCorpus, ...]
    missing: tuple[Missing, ...]


def open_benchmark(
    corpus: Corpora, train: Corpora | None, options: FileOptions, storage: Storage
) -> Benchmark:
    """Return a task's test split, or else its dev split or its only part, with `train` or its own."""

    def parts_named(names: Corpora) -> tuple[AnyCorpus, ...]:
        own = FileOptions() if _all_public(names) else options
        return as_selection(names, options=own, storage=storage, whole=True).parts

    # An encoding or a sheet may be meant for the predictions, and the rest for whichever side is a file.
    for_public = (
        replace(options, encoding=None, sheet=None) if train is None or _all_public(train) else FileOptions()
    )
    selection = as_selection(corpus, options=for_public if _all_public(corpus) else options, storage=storage)
    tasks = tasks_of(selection.parts)
    if len(tasks) > 1:
        raise InputError(
            f"One task is scored at a time. Name one of {listed(task[0].task for task in tasks)}."
        )
    if absent := [part for part in selection.missing if part.name == f"{tasks[0][0].task}/test"]:
        raise CorpusUnavailableError(f"{absent[0].name}: {absent[0].reason}")
    held_out = ([part for part in selection.parts if part.split == split] for split in ("test", "dev"))
    scored = next(filter(None, held_out), selection.parts)
    if len({part.split for part in scored}) > 1:
        raise InputError(f"None of {listed(part.name for part in scored)} is called test or dev. Rename one.")
    test = pool(scored)
    if not any(test.labels):
        raise InputError(
            f"{test.name} has no labels to score against. Name their column with --label-column."
        )
    if train is not None:
        training = parts_named(train)
        if same := [part for part in training if any(_is_same(part, each) for each in scored)]:
            raise InputError(
                f"--train covers {same[0].name}, which is being scored. Name only the training rows."
            )
        return Benchmark(test, training, ())
    training = tuple(part for part in selection.parts if part.split == "train" and part not in scored)
    if training or test.split == "train" or not (names := _own_training(scored[0])):
        return Benchmark(test, training, ())
    try:
        return Benchmark(test, parts_named(names), ())
    except CorpusUnavailableError as error:
        return Benchmark(test, (), (Missing(str(names[0]), str(error).removeprefix(f"{names[0]}: ")),))


def _all_public(names: Corpora) -> bool:
    each = names if isinstance(names, list | tuple) else [names]
    return all(isinstance(name, str) and is_public(name) for name in each)


def _is_same(a: AnyCorpus, b: AnyCorpus) -> bool:
    return a is b or (bool(a.files and b.files) and a.texts == b.texts and a.files[0].samefile(b.files[0]))


def _own_training(part: AnyCorpus) -> Sequence[str | Path]:
    """The names of the training split that goes with a part that was named by itself."""
    if is_public(part.name):
        return [spec.name for spec in part_specs() if spec.task == part.task and spec.split == "train"]
    if part.task.startswith("hf:"):
        return [f"{part.task}:train"]
    if "*" not in part.task or not part.files:
        return []
    file = part.files[0]
    if split_in(file.name)[0]:
        return _beside(file)
    return [folder / file.name for folder in _beside(file.parent) if (folder / file.name).is_file()]


def _beside(path: Path) -> list[Path]:
    """The paths whose names differ from this one's only in saying train."""
    wanted = "train", split_in(path.name)[1]
    return [other for other in sorted(path.parent.iterdir()) if split_in(other.name) == wanted]
