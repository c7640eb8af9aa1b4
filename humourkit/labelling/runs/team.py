"""Several people's runs, with any adjudication, read as one set of labels."""

import os
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any, overload

from humourkit.corpora.corpus import joint_fingerprint
from humourkit.errors import InputError
from humourkit.labelling.answers import PRIMARY, Answer, disagreement, majority_of
from humourkit.labelling.labellers import Configuration, PersonRole
from humourkit.labelling.labellers.scope import CategoryScope, LearntRows
from humourkit.labelling.runs.raters import Runs, joint_signature, open_runs, retyped, runs_named, several
from humourkit.labelling.runs.records import LabelledRow, Record, Run, RunPart, as_run
from humourkit.prompts import Taxonomy
from humourkit.results import result
from humourkit.signature import digest


@dataclass(frozen=True)
class FinalLabel:
    """A team's label for one text, and what it rests on."""

    answer: Answer
    votes: tuple[Answer, ...]
    """The blind answer of each person who gave one. A ruling that was imported may come with none."""
    labelled_by: str
    """Whose votes or rulings decided it."""


@result
class Team(Run):
    """People's runs as one run, from `open_labels`. It has each text that any of them was asked.

    A text's label is its ruling if one counts, and otherwise the vote of those who answered it.
    Each person has one vote, and an answer marked unsure counts only where nobody was sure.
    """

    annotators: tuple[Run, ...] = ()
    """The blind runs, each as it is stored. They say how the rows were drawn."""
    adjudications: tuple[Run, ...] = ()
    scoring: tuple[Run, ...] = ()
    """The runs that these labels are to score or correct."""

    @property
    def members(self) -> tuple[Run, ...]:
        """The annotators' runs, and then the adjudications."""
        return (*self.annotators, *self.adjudications)

    @cached_property
    def signature(self) -> str:
        """Who labelled, and a digest of every member's answers and of the rulings that were set aside."""
        aside = sorted(self._settled[1])
        return self.configuration.signature(
            joint_fingerprint([part.fingerprint for part in self.parts]),
            self.taxonomy.title,
            answers=digest(repr([joint_signature(self.members), aside]))[:12],
        )

    @property
    def files(self) -> list[Path]:
        """Every member's `files`."""
        return [file for member in self.members for file in member.files]

    @property
    def learnt(self) -> LearntRows:
        """People learn from no rows."""
        return LearntRows()

    @property
    def imported(self) -> bool:
        """Whether any member was imported from a table."""
        return any(member.imported for member in self.members)

    @property
    def scope(self) -> tuple[CategoryScope, ...]:
        """People's runs say nothing of their scope."""
        return ()

    @property
    def set_aside(self) -> int:
        """How many texts have a ruling that was made in sight of one of `scoring`, and so does not count."""
        return len(self._settled[1])

    @property
    def verdicts(self) -> dict[str, FinalLabel]:
        """The label of each text that has one."""
        return self._settled[0]

    @cached_property
    def _held(self) -> list[tuple[Run, list[LabelledRow]]]:
        """Each member's rows. A text from a table is spelt as in the runs that it is to score."""
        held = [(run, list(run.rows())) for run in self.members]
        known = {each.row.text for run in self.scoring for each in run.rows()} if self.imported else set()
        for rows in (rows for run, rows in held if known and run.imported):
            own = {each.row.text for each in rows}
            spelt = {old: new for old, new in retyped(own, known).items() if new not in own}
            for at, each in enumerate(rows):
                rows[at] = replace(each, row=replace(each.row, text=spelt.get(each.row.text, each.row.text)))
        return held

    @cached_property
    def _settled(self) -> tuple[dict[str, FinalLabel], set[str]]:
        from humourkit.labelling.review.sight import texts_ruled_in_sight  # It opens runs in turn.

        blind = len(self.annotators)
        votes, rulings = map(_by_text_and_person, (self._held[:blind], self._held[blind:]))
        # What a person saw in one adjudication, they have still seen in another.
        swayed: dict[str, set[str]] = defaultdict(set)
        for run, rows in self._held[blind:] if self.scoring else ():
            seen = texts_ruled_in_sight(run, self.scoring)
            swayed[run.configuration.labelled_by] |= {e.row.text for e in rows} if run.imported else seen
        verdicts, aside = {}, set()
        for text in votes | rulings:
            given = votes.get(text, {})
            own = tuple(given.values())
            ruled = {} if is_unanimous(own) else rulings.get(text, {})
            counted = {by: ruling for by, ruling in ruled.items() if text not in swayed[by]}
            aside.update([text] if len(counted) < len(ruled) else [])
            # Rows that only an adjudicator labelled were picked for being hard, and would skew a score.
            if given or (counted and not self.scoring):
                deciding = _the_sure(counted or given)
                answer = _vote(list(deciding.values()), self.taxonomy)
                verdicts[text] = FinalLabel(answer, own, " + ".join(deciding))
        return verdicts, aside

    def rows(self) -> Iterator[LabelledRow]:
        """Yield each row, with each person's blind answer and the team's label."""
        parts = {part.fingerprint: (at, part.name) for at, part in enumerate(self.parts)}
        rows, met, blind = {}, set[str](), len(self.annotators)
        # A text goes by its row in a corpus with grades, if any annotator has it there.
        graded_first = sorted(self._held[:blind], key=lambda held: not any(e.row.label for e in held[1]))
        for place, (run, own) in enumerate([*graded_first, *self._held[blind:]]):
            places = {part.name: parts[part.fingerprint] for part in run.parts}
            new = [e for e in own if e.row.text not in met and (place < blind or e.row.text in self.verdicts)]
            met.update(each.row.text for each in new)
            for each in new:
                at, name = places[each.row.part]
                rows[at, each.row.number] = replace(each.row, part=name), each.label_kind
        for _, (row, kind) in sorted(rows.items()):
            if verdict := self.verdicts.get(row.text):
                yield LabelledRow(row, kind, verdict.votes or (verdict.answer,), verdict.answer)
            else:
                yield LabelledRow(row, kind, (), None)

    def records(self) -> Iterator[Record]:
        """Yield one record for each row, with the team's label."""
        return (Record(each.row, each.label_kind, 1, each.answer, None) for each in self.rows())

    def columns(self) -> list[str]:
        """Return the names of the export's columns: those of a person's run, `votes` and `unsettled`."""
        return [*super().columns(), "votes", "unsettled"]

    def cells(self, record: Record) -> list[Any]:
        """Return a record's cells, under `columns`."""
        *cells, everyone, taxonomy, signature = super().cells(record)
        if not (verdict := self.verdicts.get(record.row.text)):
            return [*cells, everyone, taxonomy, signature, 0, None]
        return [*cells, verdict.labelled_by, taxonomy, signature, len(verdict.votes), tied_in(verdict.answer)]


@overload
def open_labels(runs: Runs, *, scoring: Runs) -> Team: ...
@overload
def open_labels(runs: Runs) -> Run: ...
def open_labels(runs: Runs, *, scoring: Runs | None = None) -> Run:
    """Open one run as it is, or several people's runs, with any adjudication, as one `Team`.

    Args:
        runs: A run, a folder that holds people's runs, or a list of either.
        scoring: The run or runs that these labels are to score or correct. The result is then always a
            `Team`, in which no ruling counts that was made in sight of that labeller's answer, from
            whichever of its runs. A folder then stands only for the people's runs in it.

    >>> from humourkit.labelling.review import prepare_review
    >>> for name in ("first", "second"):
    ...     review = prepare_review("demo", name, sample=20, out=f"people/{name}")
    >>> team = open_labels("people")
    >>> len(team.members), len(list(team.rows()))
    (2, 20)
    """
    named = several(runs)
    if scoring is None and len(named) == 1:
        inside = runs_named(named[0])
        if isinstance(named[0], Run) or not any(run.configuration.by_person for run in inside):
            return as_run(named[0])
        if len(inside) == 1:
            return inside[0]
    scored = open_runs(scoring) if scoring is not None else []
    wanted = [run for each in named for run in (_people_in(each, scored) if scored else runs_named(each))]
    members = sorted(open_runs([*wanted, *scored])[: len(wanted)], key=_place)
    annotators = tuple(run for run in members if run.configuration.labeller == PersonRole.HUMAN)
    adjudications = tuple(run for run in members if run.configuration.labeller == PersonRole.ADJUDICATOR)
    _check(members, annotators, bool(scored))
    sides = annotators, adjudications
    names = [", ".join(dict.fromkeys(run.configuration.model for run in side)) for side in sides]
    return Team(
        folder=_folder_of(members),
        configuration=Configuration(
            ", settled by ".join(filter(None, names)),
            *("", annotators[0].configuration.schema, {}, PersonRole.HUMAN),
        ),
        taxonomy=annotators[0].taxonomy,
        parts=_parts_of([*annotators, *adjudications]),
        annotators=annotators,
        adjudications=adjudications,
        scoring=tuple(scored),
    )


def is_unanimous(votes: Sequence[Answer]) -> bool:
    """Return whether several votes all agree. No ruling overrules them: it was made on other answers."""
    return len(votes) > 1 and not disagreement(votes) and not any(vote.unsettled for vote in votes)


def tied_in(answer: Answer) -> str:
    """Return what the votes left tied, as an export's `unsettled` column gives it."""
    return " ".join("primary" if name == PRIMARY else name for name in answer.unsettled)


def _people_in(named: Run | Path | str, scored: Sequence[Run]) -> list[Run]:
    """A folder may hold the models' runs too, and the very run that is scored."""
    inside = runs_named(named)
    people = [run for run in inside if run.configuration.by_person]
    others = [run for run in people if not any(run.folder.samefile(each.folder) for each in scored)]
    return others or inside


def _check(members: Sequence[Run], annotators: Sequence[Run], scoring: bool) -> None:
    if not members:
        raise InputError("Name at least one person's run.")
    for run in members:
        if not run.configuration.by_person:
            so = "it says nothing about accuracy" if scoring else "it cannot join people's labels as one set"
            raise InputError(
                f"{run.folder} was labelled by {run.configuration.model}, not by a person, so {so}. "
                "Name only people's runs. `label stability` compares models."
            )
    if not annotators:
        raise InputError(
            f"{members[0].folder} was labelled with other answers in view, so by itself it never counts "
            "towards accuracy. If it settles disputes, name the annotators' runs with it."
        )


def _place(run: Run) -> tuple[str, str, Path]:
    return run.configuration.labelled_by, run.signature, run.folder


def _folder_of(members: Sequence[Run]) -> Path:
    """The nearest folder that holds them all, for messages."""
    try:
        return Path(os.path.commonpath([run.folder for run in members]))
    except ValueError:  # Some are named from the root, or lie on another drive.
        return members[0].folder.parent


def _parts_of(runs: Sequence[Run]) -> tuple[RunPart, ...]:
    parts: dict[str, RunPart] = {}
    for part in (part for run in runs for part in run.parts):
        # Two runs may hold different versions of one file.
        taken = any(each.name == part.name for each in parts.values())
        name = f"{part.name}@{part.fingerprint}" if taken else part.name
        parts.setdefault(part.fingerprint, replace(part, name=name, samples=1))
    return tuple(parts.values())


def _by_text_and_person(held: Sequence[tuple[Run, Sequence[LabelledRow]]]) -> dict[str, dict[str, Answer]]:
    """A person who answered a text in two of the runs still has one vote on it."""
    given: dict[str, dict[str, dict[int, Answer]]] = defaultdict(lambda: defaultdict(dict))
    for at, (run, rows) in enumerate(held):
        for each in rows:
            if each.answer:
                given[each.row.text][run.configuration.labelled_by][at] = each.answer
    return {
        text: {by: _vote(list(own.values()), held[0][0].taxonomy) for by, own in people.items()}
        for text, people in given.items()
    }


def _the_sure(answers: dict[str, Answer]) -> dict[str, Answer]:
    return {by: answer for by, answer in answers.items() if not answer.unsure} or answers


def _vote(answers: Sequence[Answer], taxonomy: Taxonomy) -> Answer:
    notes = "\n".join(answer.note for answer in answers if answer.note)
    return replace(majority_of(answers, taxonomy), unsure=all(each.unsure for each in answers), note=notes)
