"""Several runs side by side, matched by text, so that a file's path or order does not matter."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from rapidfuzz.distance import Levenshtein

from humourkit.audit import ALL_KINDS, families_of
from humourkit.audit.copies import NO_MATCH, Copies, corpus_of
from humourkit.corpora import Storage
from humourkit.defaults import NEAR_THRESHOLD
from humourkit.errors import CorpusUnavailableError, InputError
from humourkit.labelling.answers import Answer
from humourkit.labelling.labellers import PersonRole
from humourkit.labelling.labellers.scope import LearntRows, LearntRowsUnknownError
from humourkit.labelling.runs import store
from humourkit.labelling.runs.draws import favoured_by
from humourkit.labelling.runs.records import LabelledRow, Run, as_run, open_run, read_together
from humourkit.results import result
from humourkit.signature import digest
from humourkit.text import normalise_all

Runs = Run | Path | str | Sequence[Run | Path | str]


@result
class Coverage:
    """A run that took part in a result, and how much of it was answered."""

    name: str
    folder: Path
    labelled_by: str
    made_by: str
    samples: int
    texts: int
    """The distinct texts that have an answer."""
    left_out: int
    """The distinct texts that failed or are pending."""
    signature: str
    by_uncertainty: str | None = None
    """Whose uncertainty its rows were drawn by, if anybody's."""


@dataclass(frozen=True)
class Rater:
    """A run with its answers in memory, by text, to compare with others."""

    name: str
    run: Run
    rows: Mapping[str, LabelledRow]
    """For each distinct text that has an answer, its first row."""
    unanswered: frozenset[str]

    def answer(self, text: str) -> Answer:
        """Return the consensus for one of the texts in `rows`."""
        answer = self.rows[text].answer
        assert answer is not None
        return answer

    @property
    def samples(self) -> int:
        """The most answers that any text has."""
        return max((len(row.answers) for row in self.rows.values()), default=0)

    @property
    def blind(self) -> bool:
        """Whether it answered without seeing other runs' answers."""
        return self.run.configuration.labeller != PersonRole.ADJUDICATOR

    @property
    def coverage(self) -> Coverage:
        """Its name, credit and counts, for a result."""
        run, made = self.run, self.run.configuration
        sizes = self.samples, len(self.rows), len(self.unanswered)
        return Coverage(
            self.name, run.folder, made.labelled_by, made.made_by, *sizes, run.signature, favoured_by(run)
        )


def several(runs: Runs) -> Sequence[Run | Path | str]:
    """Return one run or several as a sequence."""
    return [runs] if isinstance(runs, Run | Path | str) else runs


def folders_of_runs(folder: Path) -> list[Path]:
    """Return a run's folder, or the runs directly inside any other folder. There may be none."""
    if (folder / store.FILE).is_file():
        return [folder]
    return sorted(file.parent for file in folder.glob(f"*/{store.FILE}"))


def runs_named(named: Run | Path | str) -> list[Run]:
    """Open the stored runs that a run, a team or a folder of runs stands for."""
    if isinstance(named, Run):
        return [as_run(member) for member in named.members]
    if (inside := folders_of_runs(Path(named))) in ([], [Path(named)]):
        return [open_run(named)]
    try:
        return list(map(open_run, inside))
    except InputError as error:
        raise InputError(f"{named} is not a labelling run, and one in it cannot be read. {error}") from None


def open_runs(runs: Runs) -> list[Run]:
    """Open one run or several to compare, or raise InputError if one repeats or their taxonomies differ."""
    opened = [run for named in several(runs) for run in runs_named(named)]
    if not opened:
        raise InputError("Name at least one run.")
    for at, run in enumerate(opened):
        if any(run.folder.samefile(other.folder) for other in opened[:at]):
            raise InputError(f"{run.folder} is named twice, and would agree with itself.")
        people = (other for other in opened[:at] if other.configuration == run.configuration)
        if run.configuration.labeller == PersonRole.HUMAN and (
            twin := next((other for other in people if other.signature == run.signature), None)
        ):
            raise InputError(
                f"{run.folder} is a copy of {twin.folder}, so one person would count twice. Name only one."
            )
        if difference := opened[0].taxonomy.difference(run.taxonomy):
            raise InputError(
                f"{opened[0].folder} and {run.folder} were labelled under different taxonomies "
                f"({difference}), so their labels cannot be compared."
            )
    return read_together(opened)


def raters_of(runs: Runs) -> list[Rater]:
    """Return the runs as raters: models, then people, then adjudicators, whatever the order given."""
    opened = sorted(open_runs(runs), key=_place)
    names = [_short_name(run) for run in opened]
    shared = {name for name, count in Counter(names).items() if count > 1}
    return [
        rater_of(run, f"{name} ({run.folder})" if name in shared else name)
        for name, run in zip(names, opened, strict=True)
    ]


def rater_of(run: Run, name: str | None = None) -> Rater:
    """Read a run or a team into memory, under `name` or else its labeller's."""
    rows: dict[str, LabelledRow] = {}
    for row in run.rows():
        if len(row.answers) > len(rows.setdefault(row.row.text, row).answers):
            rows[row.row.text] = row
    answered = {text: row for text, row in rows.items() if row.answer}
    return Rater(name or _short_name(run), run, answered, frozenset(rows.keys() - answered.keys()))


def _place(run: Run) -> tuple[object, ...]:
    made = run.configuration
    return (
        made.by_person,
        made.labeller == PersonRole.ADJUDICATOR,
        _short_name(run),
        run.signature,
        run.folder,
    )


def _short_name(run: Run) -> str:
    name = run.configuration.model
    if not run.configuration.by_person:
        return name.rstrip("/").rpartition("/")[2]
    return name if run.configuration.labeller == PersonRole.HUMAN else f"{name}, not blind"


def common_texts(raters: Sequence[Rater]) -> list[str]:
    """Return the texts that every rater answered."""
    return [text for text in raters[0].rows if all(text in rater.rows for rater in raters[1:])]


def retyped(texts: Iterable[str], known: Collection[str]) -> dict[str, str]:
    """Return the `known` text that each of `texts` is but for its spacing, punctuation, case or script.

    One that is known as it stands, or not at all, is left out.

    >>> retyped(["A pun. ", "A joke!", "Neither"], {"A pun!", "A joke!"})
    {'A pun. ': 'A pun!'}
    """
    if not (strange := sorted(text for text in set(texts) if text not in known)):
        return {}
    spellings, every = defaultdict(list), sorted(known)
    for text, form in zip(every, normalise_all(every), strict=True):
        spellings[form].append(text)
    return {
        text: min(spellings[form], key=partial(Levenshtein.distance, text))
        for text, form in zip(strange, normalise_all(strange), strict=True)
        if form and form in spellings
    }


def families_by_text(texts: Iterable[str]) -> dict[str, int]:
    """Return each text's joke family, numbered the same way whatever the order of `texts`."""
    distinct = sorted(set(texts))
    return dict(zip(distinct, families_of(distinct).tolist(), strict=True)) if distinct else {}


def family_lots(family: Mapping[str, int], purpose: str) -> dict[int, int]:
    """Return a random number for each family, drawn by its content, so that the same rows split alike."""
    lots: dict[int, int] = {}
    for text, number in family.items():
        lot = int(digest(f"{purpose} {text}"), 16)
        lots[number] = min(lot, lots.get(number, lot))
    return lots


def copies_among(texts: Sequence[str], others: Sequence[str]) -> set[str]:
    """Return those of `texts` that are one of `others`, or a copy of one, of any kind."""
    if not texts or not others:
        return set()
    ours, theirs = corpus_of(texts), corpus_of(others)
    copies = Copies([ours, theirs], NEAR_THRESHOLD, ALL_KINDS, between=([ours], [theirs]))
    kinds = copies.closest(copies.rows_of(ours), copies.rows_of(theirs)).kind
    return {text for text, kind in zip(texts, kinds, strict=True) if kind != NO_MATCH} | {*texts} & {*others}


def learnt_among(texts: Iterable[str], run: Run, storage: Storage | None) -> set[str]:
    """Return those of `texts` that a run's labeller learnt from, or that are copies of such texts."""
    if (learnt := run.learnt) == LearntRows() or not (texts := sorted(set(texts))):
        return set()
    try:
        return copies_among(texts, learnt.texts(storage))
    except CorpusUnavailableError as error:
        raise LearntRowsUnknownError(
            f"{run.configuration.model} is never scored on rows that it learnt from, and finding those "
            f"needs the corpora that it learnt from. {error}"
        ) from None


def joint_signature(runs: Sequence[Run | Rater]) -> str:
    """Return a digest of the runs' own signatures, whatever their order."""
    signatures = (each.signature if isinstance(each, Run) else each.run.signature for each in runs)
    return digest(" ".join(sorted(signatures)))[:12]
