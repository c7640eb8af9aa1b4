"""How far labels change between models, between people, and from one sample to the next."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from enum import StrEnum
from heapq import nlargest
from itertools import combinations

import numpy as np

from humourkit.corpora import Row, Storage
from humourkit.defaults import RESAMPLES
from humourkit.errors import InputError
from humourkit.labelling.answers import (
    NO_MECHANISM,
    PRIMARY,
    Answer,
    disagreement,
    never_assessed,
    unassessed_by_any,
)
from humourkit.labelling.runs.raters import (
    Coverage,
    Rater,
    Runs,
    common_texts,
    families_by_text,
    joint_signature,
    learnt_among,
    raters_of,
)
from humourkit.labelling.runs.team import open_labels
from humourkit.prompts import Taxonomy
from humourkit.results import result
from humourkit.signature import sign
from humourkit.stats import Agreement, agreement_among
from humourkit.stats.agreement import UNSETTLED
from humourkit.text import normaliser_name

_LEAST_STABLE = 20


class Between(StrEnum):
    """Who is compared with whom."""

    SAMPLES = "samples"
    """One model's samples, or one person's answers to the rows that came round again."""
    MODELS = "models"
    PEOPLE = "people"
    MODEL_AND_PEOPLE = "model-and-people"
    NOT_BLIND = "not-blind"
    """One side saw the other runs' answers."""


@dataclass(frozen=True)
class Confusion:
    """Two primary mechanisms that raters gave to one text."""

    a: str
    b: str
    count: int
    """The pairs of raters, over all rows, who gave these two primary mechanisms."""


@dataclass(frozen=True)
class Comparison:
    """How far some raters agree, on the texts that they all answered."""

    name: str
    between: Between
    runs: tuple[str, ...]
    raters: int
    rows: int
    """The distinct texts that every rater answered."""
    left_out: int
    """The distinct texts that only some answered."""
    learnt: int
    """The texts left out beside people, because a labeller learnt from them or from a copy."""
    families: int
    primary: Agreement
    labels: Mapping[str, Agreement]
    """The agreement on whether each category is present, for those that all the raters assessed."""
    not_assessed: Mapping[str, int]
    """For a category or the primary mechanism, the texts left out because a rater did not assess it."""
    confusions: tuple[Confusion, ...]
    """Commonest first. Where `a` is `b`, the pairs that agree."""


@dataclass(frozen=True)
class UnstableRow:
    """A row on which the answers differ."""

    row: Row
    disagreement: float
    answers: Mapping[str, tuple[str, ...]]
    """For each run, each sample's labels, the primary mechanism first."""


@result
class Stability:
    """Every comparison that some runs allow, and the rows on which they differ most."""

    taxonomy: str
    runs: tuple[Coverage, ...]
    common_rows: int
    comparisons: tuple[Comparison, ...]
    not_compared: tuple[str, ...]
    """Comparisons that have no row in common."""
    least_stable: tuple[UnstableRow, ...]
    signature: str


class NothingToCompareError(InputError):
    """No text has two answers."""


@dataclass(frozen=True)
class _Panel:
    name: str
    between: Between
    runs: Sequence[Rater]
    answers: Mapping[str, Sequence[Answer]]
    """For each text that they all answered, each rater's answer."""
    learnt: int = 0


def measure_stability(
    runs: Runs, *, resamples: int = RESAMPLES, seed: int = 0, storage: Storage | None = None
) -> Stability:
    """Compare each run's samples, and the runs with each other. A run's consensus stands for its samples.

    Args:
        runs: One run or several, open or as folders.
        resamples: How many bootstrap resamples the intervals rest on.
        seed: Seeds those resamples.
        storage: Where public corpora are kept, to find the rows that a labeller learnt from.

    Returns:
        Agreement, kappa and alpha for each comparison.

    >>> from humourkit.labelling import plan_run, run_labelling
    >>> twice = run_labelling(plan_run("demo", "rules", samples=2)).folder
    >>> measure_stability(twice, resamples=50).comparisons[0].primary.pairwise.value
    1.0
    """
    return stability_of(raters_of(runs), resamples, seed, storage)


def stability_of(raters: Sequence[Rater], resamples: int, seed: int, storage: Storage | None) -> Stability:
    """Return `measure_stability` for raters that are already read, or raise NothingToCompareError."""
    panels, taxonomy = [_less_learnt(panel, storage) for panel in _panels(raters)], raters[0].run.taxonomy
    if not panels:
        # Only a chat model answers differently when it is asked again.
        again = ", or label with --samples 3" * (raters[0].run.configuration.labeller == "model")
        raise NothingToCompareError(
            f"{raters[0].run.folder} has no row with two answers, so there is nothing to compare. "
            f"Name a second run{again}."
        )
    texts = list(dict.fromkeys(text for panel in panels for text in panel.answers))
    if not texts:
        raise NothingToCompareError(
            "These runs have no labelled text in common. Use one corpus, --limit and --seed."
        )
    family = families_by_text(texts)
    return Stability(
        taxonomy=taxonomy.title,
        runs=tuple(rater.coverage for rater in raters),
        common_rows=len(common_texts(raters)),
        comparisons=tuple(_compare(p, taxonomy, family, resamples, seed) for p in panels if p.answers),
        not_compared=tuple(panel.name for panel in panels if not panel.answers),
        least_stable=_least_stable(raters, texts),
        signature=sign(
            runs=joint_signature(raters),
            taxonomy=taxonomy.title,
            normaliser=normaliser_name(),
            resamples=resamples,
            seed=seed,
        ),
    )


def _panels(raters: Sequence[Rater]) -> Iterator[_Panel]:
    models = [rater for rater in raters if not rater.run.configuration.by_person]
    people = [rater for rater in raters if rater.run.configuration.by_person and rater.blind]
    for pair in combinations(raters, 2):
        humans = sum(rater.run.configuration.by_person for rater in pair)
        between = (Between.MODELS, Between.MODEL_AND_PEOPLE, Between.PEOPLE)[humans]
        blind = all(rater.blind for rater in pair)
        yield _across(
            " and ".join(rater.name for rater in pair), between if blind else Between.NOT_BLIND, pair
        )
    for group, between in ((models, Between.MODELS), (people, Between.PEOPLE)):
        if len(group) > 2:
            yield _across(f"all {len(group)} {between}", between, group)
    team = [rater for rater in raters if rater.run.configuration.by_person]
    for model in models if people and len(team) > 1 else ():
        theirs = open_labels([rater.run for rater in team], scoring=model.run).verdicts
        answers = {text: (model.answer(text), theirs[text].answer) for text in model.rows if text in theirs}
        name = f"{model.name} and the people's consensus"
        yield _Panel(name, Between.MODEL_AND_PEOPLE, [model, *team], answers)
    for rater in raters:
        if (samples := rater.samples) > 1:
            repeats = "asked twice" if rater.run.configuration.by_person else f"{samples} samples"
            whole = {text: row.answers for text, row in rater.rows.items() if len(row.answers) == samples}
            yield _Panel(f"{rater.name}, {repeats}", Between.SAMPLES, [rater], whole)


def _less_learnt(panel: _Panel, storage: Storage | None) -> _Panel:
    """Agreement with people is a score, so it leaves out what a labeller learnt from."""
    if not any(rater.run.configuration.by_person for rater in panel.runs):
        return panel
    learnt = {text for rater in panel.runs for text in learnt_among(panel.answers, rater.run, storage)}
    return replace(
        panel, answers={t: own for t, own in panel.answers.items() if t not in learnt}, learnt=len(learnt)
    )


def _across(name: str, between: Between, raters: Sequence[Rater]) -> _Panel:
    answers = {text: [rater.answer(text) for rater in raters] for text in common_texts(raters)}
    return _Panel(name, between, raters, answers)


def agreements_on(
    names: Sequence[str], rows: Sequence[Sequence[Answer]], groups: Sequence[int], resamples: int, seed: int
) -> tuple[dict[str, Agreement], Counter[str]]:
    """Return the raters' agreement on `PRIMARY` and each named category, and the rows not assessed.

    Each of `rows` holds every rater's answer to one text, and `groups` gives its joke family.
    """
    chosen = np.unique([[answer.primary for answer in row] for row in rows], return_inverse=True)[1]
    primary = chosen.reshape(len(rows), -1)
    codings = {PRIMARY: primary} | {name: np.zeros_like(primary) for name in names}
    unseen, spare = Counter[str](), np.zeros_like(primary)
    for at, row in enumerate(rows):
        for rater, answer in enumerate(row):
            for name in answer.labels:
                codings.get(name, spare)[at, rater] = 1
            for name in answer.unsettled:
                codings.get(name, spare)[at, rater] = UNSETTLED
        for name in unassessed_by_any(row):
            codings.get(name, spare)[at] = UNSETTLED
            unseen[name] += 1
    found = zip(codings, agreement_among(list(codings.values()), groups, resamples, seed), strict=True)
    return {name: replace(each, unsettled=each.unsettled - unseen[name]) for name, each in found}, unseen


def _compare(
    panel: _Panel, taxonomy: Taxonomy, family: Mapping[str, int], resamples: int, seed: int
) -> Comparison:
    rows, groups = list(panel.answers.values()), [family[text] for text in panel.answers]
    unassessed = {name for answers in zip(*rows, strict=True) for name in never_assessed(answers, taxonomy)}
    found, unseen = agreements_on(
        [n for n in taxonomy.ids if n not in unassessed], rows, groups, resamples, seed
    )
    names = [*taxonomy.ids, NO_MECHANISM]
    number = {name: at for at, name in enumerate(names)}
    pairs = Counter(
        pair
        for row in rows
        if PRIMARY not in unassessed_by_any(row) and not any(PRIMARY in a.unsettled for a in row)
        for pair in combinations(sorted(number[answer.primary] for answer in row), 2)
    )
    return Comparison(
        name=panel.name,
        between=panel.between,
        runs=tuple(rater.name for rater in panel.runs),
        raters=len(rows[0]),
        rows=len(rows),
        left_out=len({text for rater in panel.runs for text in rater.rows}) - len(rows) - panel.learnt,
        learnt=panel.learnt,
        families=len(set(groups)),
        primary=found.pop(PRIMARY),
        labels=found,
        not_assessed={name: unseen[name] for name in (PRIMARY, *taxonomy.ids) if unseen[name]},
        confusions=tuple(
            Confusion(names[a], names[b], pairs[a, b]) for a, b in sorted(pairs, key=lambda p: (-pairs[p], p))
        ),
    )


def _least_stable(raters: Sequence[Rater], texts: Sequence[str]) -> tuple[UnstableRow, ...]:
    def spread(text: str) -> tuple[float, int]:
        answers = [answer for rater in raters if text in rater.rows for answer in rater.rows[text].answers]
        return disagreement(answers), len(answers)

    unstable = []
    for text in nlargest(_LEAST_STABLE, texts, key=spread):
        rows = {rater.name: rater.rows[text] for rater in raters if text in rater.rows}
        answers = {
            name: tuple(" ".join((a.primary, *a.further, *a.bonuses)) for a in row.answers)
            for name, row in rows.items()
        }
        unstable.append(UnstableRow(next(iter(rows.values())).row, spread(text)[0], answers))
    return tuple(row for row in unstable if row.disagreement)
