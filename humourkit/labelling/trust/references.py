"""People's labels to score a run against: those of public corpora, and people's own runs."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from humourkit.corpora import Row, Storage, load
from humourkit.corpora.public.manifest import Yardstick, controls, part_specs, yardsticks
from humourkit.errors import InputError
from humourkit.labelling.answers import Answer
from humourkit.labelling.runs.draws import draws_of
from humourkit.labelling.runs.raters import Rater, copies_among
from humourkit.labelling.runs.records import Run
from humourkit.labelling.runs.store import text_hash
from humourkit.labelling.runs.team import Team
from humourkit.prompts import Taxonomy

PEOPLE = "people"


@dataclass(frozen=True)
class Reference:
    """One label that people gave or withheld on some texts, and the categories that answer to it."""

    source: str
    """A public corpus's name, or `people`."""
    label: str
    """The label in the source's own words."""
    categories: tuple[str, ...]
    """A row is flagged if it has any of these."""
    control: str | None
    """The corpus that supplies the negatives, where the source has none."""
    truth: Mapping[str, bool] = field(repr=False)
    """For each text, whether people gave it the label."""
    unsettled: int = 0
    """The texts that are not in `truth`, because people's votes on the label tie."""
    against: str = field(default="", repr=False)
    """The source and label, or the control, as a report names them."""
    positives_only: bool = field(default=False, repr=False)


def mapping_for(corpus: str, taxonomy: Taxonomy) -> dict[str, tuple[str, ...]]:
    """Return a taxonomy's ids for each label of a public corpus: its own table, or else the manifest's."""
    mapping = taxonomy.human_labels.get(corpus, yardsticks()[corpus].categories)
    ours = {label: tuple(name for name in names if name in taxonomy.ids) for label, names in mapping.items()}
    return {label: names for label, names in ours.items() if names}


def public_references(
    run: Run, taxonomy: Taxonomy, chosen: Sequence[str] | None, storage: Storage | None
) -> Iterator[Reference]:
    """Yield a reference for each label of a public corpus in `run` that maps onto `taxonomy`.

    `chosen` names the controls to use, or is None for all of them.
    """
    if unknown := [name for name in chosen or () if name not in controls()]:
        raise InputError(f"There is no control {unknown[0]!r}. The controls are {' and '.join(controls())}.")
    public = {spec.name for spec in part_specs()}
    rows = [labelled.row for labelled in run.rows() if labelled.answer and labelled.row.part in public]
    for name, yardstick in sorted(yardsticks().items(), key=lambda item: not item[1].positives_only):
        mapping, given = mapping_for(name, taxonomy), _labels_by_text(yardstick, rows, storage)
        negatives = _controls(yardstick, rows, chosen, storage) if given and yardstick.positives_only else {}
        for control, texts in negatives.items() or [(None, [])]:
            for label, categories in mapping.items() if given else ():
                truth = {text: label in own for text, own in given.items()}
                against = f"{yardstick.title} {yardstick.names.get(label, label)}"
                if yardstick.positives_only:
                    if not any(truth.values()):
                        continue
                    truth = dict.fromkeys(texts, False) | {text: True for text in truth if truth[text]}
                    against = f"control {controls()[control].title}" if control else "no control"
                yield Reference(name, label, categories, control, truth, 0, against, yardstick.positives_only)


def _under(name: str, rows: Sequence[Row]) -> list[Row]:
    return [row for row in rows if f"{row.part}/".startswith(f"{name}/")]


def _labels_by_text(
    yardstick: Yardstick, rows: Sequence[Row], storage: Storage | None
) -> dict[str, set[str]]:
    """A text that occurs twice has the labels of both rows."""
    labels = [(row.text, row.label) for row in _under(yardstick.task, rows)]
    # A view's labels are not those that the run stored with the same rows.
    if yardstick.view and (texts := {row.text for row in _under(yardstick.task.split("/")[0], rows)}):
        corpus = load(yardstick.task, storage=storage)
        labels = [pair for pair in zip(corpus.texts, corpus.labels, strict=True) if pair[0] in texts]
    given: dict[str, set[str]] = {}
    for text, label in labels:
        if label:
            given.setdefault(text, set()).update(label.split("+"))
    return given


def _controls(
    yardstick: Yardstick, rows: Sequence[Row], chosen: Sequence[str] | None, storage: Storage | None
) -> dict[str, list[str]]:
    """Each control's texts in the run, less every copy of a positive, whether or not the run has that one."""
    clean = {}
    for name, control in controls().items():
        texts = [row.text for row in _under(control.rows, rows) if control.label in (None, row.label)]
        if texts and (chosen is None or name in chosen):
            copies = copies_among(texts, load(yardstick.task, storage=storage).texts)
            clean[name] = [text for text in texts if text not in copies]
    return {name: texts for name, texts in clean.items() if texts}


def peoples_answers(people: Team, model: Rater) -> tuple[dict[str, Answer], int, int]:
    """Return people's labels for a model's texts, and how many are left out as unsure, and by thinning.

    A draw by uncertainty favours hard rows, so it would understate accuracy unless it were thinned.
    """
    draws, shared = draws_of(people), [text for text in model.rows if text in people.verdicts]
    surplus = {name for draw in draws for name in draw.tickets}.difference(*(d.even_part() for d in draws))
    given = {text: people.verdicts[text].answer for text in shared if text_hash(text) not in surplus}
    sure = {text: answer for text, answer in given.items() if not answer.unsure}
    return sure, len(given) - len(sure), len(shared) - len(given)


def peoples_references(answers: Mapping[str, Answer], taxonomy: Taxonomy) -> Iterator[Reference]:
    """Yield a reference for each category, from people's answers by text."""
    for name in taxonomy.ids if answers else ():
        truth = {text: name in a.labels for text, a in answers.items() if name not in a.unknown}
        yield Reference(PEOPLE, name, (name,), None, truth, len(answers) - len(truth))
