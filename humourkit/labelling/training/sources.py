"""What a labeller learns from, in one form: public corpora, a user's labelled tables, and runs."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any

from humourkit.corpora import (
    Corpus,
    FileOptions,
    LabelKind,
    Storage,
    Table,
    as_selection,
    load,
    load_parts,
    pool,
)
from humourkit.corpora.public.manifest import Yardstick, yardsticks
from humourkit.errors import InputError
from humourkit.labelling.answers import PUNS
from humourkit.labelling.labellers.scope import LearntRows
from humourkit.labelling.runs.raters import folders_of_runs
from humourkit.labelling.runs.records import Run
from humourkit.labelling.runs.team import open_labels
from humourkit.labelling.training.tables import (
    OWN_CLASSES,
    Truth,
    categories_in,
    label_sets,
    models_behind,
    names_a_category,
    taxonomy_of_classes,
    unread_flags,
)
from humourkit.labelling.trust.references import mapping_for
from humourkit.prompts import Taxonomy, load_taxonomy


@dataclass(frozen=True)
class LabelSource:
    """Some texts, and for each of the source's own labels whether each text has it, or None if unknown."""

    name: str
    texts: Sequence[str]
    truth: Mapping[str, Truth]
    mapping: Mapping[str, tuple[str, ...]]
    """The categories that answer to each label. A label with none still helps to learn the others."""
    credit: str = ""
    pun_words: Sequence[Sequence[str]] = ()
    """For each text, the words that carry its pun and what they sound like, where the source says."""
    corpus: Corpus[LabelKind] | None = None
    """The public corpus that it is, row for row. Any other source's texts are kept with the labeller."""
    yardstick: Yardstick | None = None
    parents: Sequence[str] = ()
    """In a synthetic source, the real text that each one was made from."""
    inherited: LearntRows = field(default_factory=LearntRows)
    """What the labeller of a run had itself learnt from."""
    files: Sequence[Path] = ()
    by_model: bool = False
    """Whether a model or the rules gave the labels. People's overrule those."""
    notes: Sequence[str] = ()

    @cached_property
    def labelled(self) -> list[int]:
        """The places of the rows that have a text, and say something of some label."""
        said = (any(value is not None for value in row) for row in zip(*self.truth.values(), strict=True))
        return [at for at, known in enumerate(said) if known and self.texts[at].strip()]


Loaded = Run | tuple[Corpus[LabelKind], str | None]


def load_sources(given: Sequence[Any], options: FileOptions, storage: Storage | None) -> list[Loaded]:
    """Return each source as a run, or as a corpus with the name of its manifest's mapping if it has one.

    People's runs come last, as one, so that a ruling settles its dispute and is not one more vote.
    """
    loaded: list[Loaded] = []
    people: list[Run] = []
    for source in given:
        if _names_runs(source):
            run = open_labels(source)
            (people if run.configuration.by_person else loaded).append(run)
        elif (
            isinstance(source, str) and not Path(source).is_file() and (tasks := list(_mapped_tasks(source)))
        ):
            loaded += [(load(name, storage=storage), key) for key, name in tasks]
        elif isinstance(source, str | Path):
            table = pool(load_parts(source, options=options, storage=storage, whole=True).parts)
            # A label column that was named is the only one that counts, but who gave it still matters.
            makers = {name: cells for name, cells in table.table.columns.items() if name == "labelled_by"}
            loaded.append((replace(table, table=Table(makers)) if options.label_column else table, None))
        else:
            loaded.append((pool(as_selection(source).parts), None))
    return [*loaded, open_labels(people)] if people else loaded


def _names_runs(source: Any) -> bool:
    """A folder of runs may be named after the corpus that they label, and the name means the corpus."""
    if not isinstance(source, str | Path):
        return isinstance(source, Run)
    found = folders_of_runs(Path(source))
    return found == [Path(source)] or (bool(found) and not any(_mapped_tasks(str(source))))


def _mapped_tasks(name: str) -> Iterator[tuple[str, str]]:
    """The labelled tasks that a public name stands for: `cmhl/train` is `cmhl/skills/train`."""
    corpus, _, rest = name.strip("/").partition("/")
    for key, yardstick in yardsticks().items():
        if f"{yardstick.task}/".startswith(f"{name.strip('/')}/"):
            yield key, yardstick.task
        elif name.startswith(f"{yardstick.task}/"):
            yield key, name
        elif yardstick.view and yardstick.task.startswith(f"{corpus}/") and rest in ("train", "test"):
            yield key, f"{yardstick.task}/{rest}"


def taxonomy_for(loaded: Sequence[Loaded], given: Taxonomy | Path | str | None, classes: bool) -> Taxonomy:
    """Return the taxonomy to learn: the one given, a run's, ours, or one made of the sources' own classes.

    The last is so with `classes`, and where no label of any source names a category.
    """
    runs = [each for each in loaded if isinstance(each, Run)]
    taxonomy = load_taxonomy(runs[0].taxonomy if given is None and runs else given)
    for run in runs:
        if difference := taxonomy.difference(run.taxonomy):
            raise InputError(f"{run.folder} was labelled under another taxonomy ({difference}).")
    tables = [each for each in loaded if not isinstance(each, Run)]
    if classes and (runs or given is not None):
        raise InputError(
            "--classes learns a table's own labels, so it goes with neither a run nor --taxonomy."
        )
    if not classes and (
        runs or given or any(key or names_a_category(table, taxonomy) for table, key in tables)
    ):
        return taxonomy
    return taxonomy_of_classes(table for table, _ in tables)


def source_of(loaded: Loaded, taxonomy: Taxonomy) -> LabelSource:
    """Return a loaded run or corpus with its labels mapped onto a taxonomy."""
    if isinstance(loaded, Run):
        return _from_run(loaded)
    corpus, key = loaded
    is_public = bool(corpus.source and corpus.source.repository)
    name = corpus.name if is_public else Path(corpus.name).name
    credit = corpus.source.citation if corpus.source else f"{name}: a user's labels"
    plain = LabelSource(
        name, corpus.texts, {}, {}, credit, corpus=corpus if is_public else None, files=corpus.files
    )
    if key is None or taxonomy.name == OWN_CLASSES:
        found, makers = categories_in(corpus, taxonomy), models_behind(corpus)
        plain = (
            replace(plain, credit=f"{name}: labelled by {', '.join(makers)}", by_model=True)
            if makers
            else plain
        )
        as_named = {category: (category,) for category in found}
        return replace(plain, truth=found, mapping=as_named, notes=unread_flags(corpus, taxonomy))
    yardstick, sets, mapping = yardsticks()[key], label_sets(corpus), mapping_for(key, taxonomy)
    truth = {label: [label in own if own else None for own in sets] for label in yardstick.categories}
    if yardstick.no_pun:
        for other in (name for name in PUNS if name in taxonomy.ids and (name,) not in mapping.values()):
            truth[other], mapping[other] = (
                [False if own == {yardstick.no_pun} else None for own in sets],
                (other,),
            )
    columns = [corpus.table.columns[name] for name in yardstick.pun_words]
    words = [
        [w for cell in row if cell for w in ([cell] if isinstance(cell, str) else cell)]
        for row in zip(*columns, strict=True)
    ]
    return replace(plain, truth=truth, mapping=mapping, pun_words=words, yardstick=yardstick)


def _from_run(run: Run) -> LabelSource:
    rows = [(each.row.text, each.answer) for each in run.rows() if each.answer and not each.answer.unsure]
    truth = {
        name: [None if name in a.unknown else name in a.labels for _, a in rows] for name in run.taxonomy.ids
    }
    made, name = run.configuration, run.folder.resolve().name
    return LabelSource(
        name,
        texts=[text for text, _ in rows],
        truth=truth,
        mapping={category: (category,) for category in truth},
        credit=f"{name}: {made.made_by} ({made.labelled_by})",
        inherited=run.learnt,
        by_model=not made.by_person,
        files=run.files,
    )
