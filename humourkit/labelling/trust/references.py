"""People's labels to score a run against: those of public corpora, and people's own runs."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from humourkit.audit import ALL_KINDS
from humourkit.audit.copies import NO_MATCH, Copies, corpus_of
from humourkit.corpora import Row, Storage, load
from humourkit.corpora.loader import is_public
from humourkit.defaults import NEAR_THRESHOLD
from humourkit.errors import InputError
from humourkit.labelling.answers import Answer
from humourkit.labelling.consensus import majority_of, unsettled
from humourkit.labelling.runs.raters import Rater
from humourkit.labelling.runs.records import Run

CONTROLS = {
    "ccl2019": "CCL2019",
    "ccl2018": "CCL2018 反转",
}
_REVERSAL = "3"
HumanLabels = Mapping[str, Mapping[str, Sequence[str]]]


@dataclass(frozen=True)
class Reference:
    source: str
    """`chinesepun`, `ccl2018`, `cmhl` or `people`."""
    label: str
    """In the source's own words."""
    categories: tuple[str, ...]
    """A row is flagged if it has any of these."""
    control: str | None
    truth: Mapping[str, bool] = field(repr=False)
    """For each text, whether people gave it the label."""
    unsettled: int = 0
    """The texts that are not in `truth`, because people's votes on the label tie."""


def public_references(
    run: Run, mapping: HumanLabels, controls: Sequence[str], storage: Storage | None
) -> Iterator[Reference]:
    if unknown := [name for name in controls if name not in CONTROLS]:
        raise InputError(f"There is no control {unknown[0]!r}. The controls are {' and '.join(CONTROLS)}.")
    rows = [labelled.row for labelled in run.rows() if labelled.answer]
    public = {part.name for part in run.parts if is_public(part.name)}
    puns, types, skills, jokes = (
        [row for row in rows if f"{row.part}/".startswith(name) and row.part in public]
        for name in ("chinesepun/", "ccl2018/type/", "cmhl/", "ccl2019/")
    )
    if puns:
        candidates = {"ccl2019": jokes, "ccl2018": [row for row in types if row.label == _REVERSAL]}
        clean = {name: _less_puns(candidates[name], storage) for name in CONTROLS if name in controls}
        yield from _pun_references(puns, clean, mapping.get("chinesepun", {}))
    yield from _each_against_the_rest("ccl2018", [(row.text, row.label or "") for row in types], mapping)
    if skills:
        corpus, texts = load("cmhl/skills", storage=storage), {row.text for row in skills}
        labels = [
            (t, label or "") for t, label in zip(corpus.texts, corpus.labels, strict=True) if t in texts
        ]
        yield from _each_against_the_rest("cmhl", labels, mapping)


def _less_puns(rows: Sequence[Row], storage: Storage | None) -> list[str]:
    """Every ChinesePun text counts, whether or not the run has it."""
    if not rows:
        return []
    control, puns = corpus_of([row.text for row in rows]), load("chinesepun", storage=storage)
    copies = Copies([control, puns], NEAR_THRESHOLD, ALL_KINDS, between=([control], [puns]))
    kinds = copies.closest(copies.rows_of(control), copies.rows_of(puns)).kind
    return [text for text, kind in zip(control.texts, kinds, strict=True) if kind == NO_MATCH]


def _pun_references(
    puns: Sequence[Row], controls: Mapping[str, Sequence[str]], mapping: Mapping[str, Sequence[str]]
) -> Iterator[Reference]:
    """With no control in the run, recall can still be measured."""
    for control in [name for name, texts in controls.items() if texts] or [""]:
        negatives = dict.fromkeys(controls.get(control, ()), False)
        for label, categories in mapping.items():
            if positives := {row.text: True for row in puns if row.label == label}:
                yield Reference(
                    "chinesepun", label, tuple(categories), control or None, negatives | positives
                )


def _each_against_the_rest(
    source: str, labels: Sequence[tuple[str, str]], mapping: HumanLabels
) -> Iterator[Reference]:
    """A text that occurs twice has the labels of both rows."""
    given: dict[str, set[str]] = {}
    for text, label in labels:
        given.setdefault(text, set()).update(label.split("+"))
    for label, categories in mapping.get(source, {}).items() if given else ():
        yield Reference(source, label, tuple(categories), None, {t: label in own for t, own in given.items()})


def peoples_answers(people: Sequence[Rater], model: Rater) -> tuple[dict[str, Answer], int]:
    """Their consensus on the model's texts, and how many texts are left out because all were unsure."""
    for rater in people:
        if not rater.run.configuration.by_person:
            raise InputError(
                f"{rater.run.folder} was labelled by {rater.name}, not by a person, so it says nothing about "
                "accuracy. `label stability` compares models."
            )
        if not rater.blind:
            raise InputError(
                f"{rater.run.folder} was labelled with other runs' answers in view, so it never counts "
                "towards accuracy."
            )
    answers, unsure = {}, 0
    for text in model.rows:
        given = [answer for rater in people if text in rater.rows and (answer := rater.rows[text].answer)]
        if sure := [answer for answer in given if not answer.unsure]:
            answers[text] = majority_of(sure, model.run.taxonomy)
        unsure += bool(given) and not sure
    return answers, unsure


def peoples_references(answers: Mapping[str, Answer], run: Run) -> Iterator[Reference]:
    for category in run.taxonomy.categories if answers else ():
        truth = {
            text: category.id in answer.labels
            for text, answer in answers.items()
            if category.id not in unsettled(answer)
        }
        yield Reference("people", category.id, (category.id,), None, truth, len(answers) - len(truth))
